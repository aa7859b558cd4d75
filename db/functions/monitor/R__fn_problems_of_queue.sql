-- What keeps a worker from moving a queue's backlog, as a sentence. NULL if starting a worker would help.
CREATE OR REPLACE FUNCTION rowpost._obstacle_to_delivery(q rowpost._queue, is_all_unbuilt boolean) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF pg_is_in_recovery() THEN
        RETURN 'This server is a standby, and workers must connect to its primary.';
    ELSIF is_all_unbuilt AND EXISTS (
            SELECT FROM _views_of(q.id) capture JOIN _capture c ON c.id = capture JOIN _view v ON v.capture_id = c.id
            WHERE v.last_error IS NOT NULL OR NOT EXISTS (SELECT FROM pg_class WHERE oid = (_followed(c)).source)
                OR EXISTS (SELECT FROM _link l WHERE l.capture_id = c.id AND l.last_error IS NOT NULL)) THEN
        RETURN 'It waits for a view that was dropped or can''t be run.';
    END IF;
    RETURN NULL;
END $$;

-- A queue's problems of delivery: a pause, an outage, a backlog, failed or retrying events, and space that can't be freed.
CREATE OR REPLACE FUNCTION rowpost._problems_of_queue(q rowpost._queue)
RETURNS TABLE (severity text, problem text, fix text, next_step text, alternative text)
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET IntervalStyle = 'postgres' AS $$
DECLARE
    n record := _queue_figures(q.id);
    age constant interval := date_trunc('second', n.oldest_pending_age);
    has_consumers constant boolean := _has_consumers(q.id);
    stalled constant boolean := greatest(pg_sequence_last_value(('_moved_' || q.id)::regclass),
        pg_sequence_last_value(('_received_' || q.id)::regclass), 0) < _epoch_seconds() - 30;
    obstacle text;
BEGIN
    IF q.paused THEN
        RETURN QUERY VALUES ('warning', format('the queue is paused, with %s events pending', n.pending),
            format('SELECT rowpost.resume(%L);', q.name), NULL, NULL);
    ELSIF q.outage IS NOT NULL THEN
        RETURN QUERY VALUES ('error',
            format('the sink has had an outage for %s: %s', date_trunc('second', clock_timestamp() - q.outage_since), q.outage),
            q.outage_fix || ';  -- in the target', NULL, NULL);
    ELSIF age > '30 s' AND stalled AND has_consumers THEN
        RETURN QUERY VALUES ('error', format('no consumer receives the backlog of %s events; the oldest has waited %s', n.pending, age), NULL, NULL, NULL);
    ELSIF age > '30 s' AND stalled AND n.applying IS NULL THEN
        obstacle := _obstacle_to_delivery(q, n.pending = n.unbuilt);
        RETURN QUERY VALUES ('error', format('the backlog of %s events is not moving; the oldest has waited %s%s', n.pending, age, '. ' || obstacle),
            CASE WHEN obstacle IS NULL THEN format('rowpost run --queue %s', _shell_word(q.name)) END, NULL, NULL);
    ELSIF age > '10 min' THEN
        RETURN QUERY VALUES ('warning', format('the backlog is %s events, and the oldest has waited %s. %s.', n.pending, age,
            CASE WHEN q.sink_keeps_transactions THEN 'Split the tables among several queues, or raise the rate_limit'
                WHEN has_consumers THEN 'Add consumers, or raise their max_events'
                ELSE 'Add workers or threads, or raise the sink''s concurrency or the rate_limit' END), NULL, NULL, NULL);
    END IF;

    IF has_consumers AND coalesce(pg_sequence_last_value(('_tidied_' || q.id)::regclass), 0) < _epoch_seconds() - 600 THEN
        RETURN QUERY VALUES ('warning', 'nobody maintains the queue, so its tables grow and receive gets slower. Run the fix every few seconds.',
            'CALL rowpost.maintain();', NULL, NULL);
    END IF;

    IF n.awaiting_route > 0 THEN
        RETURN QUERY EXECUTE format($sql$
            SELECT 'warning'::text, format('%%s for a route that is down, the oldest with %%s. %%s.',
                CASE $1 WHEN 1 THEN '1 key waits' ELSE $1 || ' keys wait' END, cause, coalesce(nullif(advice, ''), 'Read the error')), $2,
                NULL::text, NULL::text
            FROM _parked_%s WHERE reason = 'route_down' ORDER BY id LIMIT 1
        $sql$, q.id) USING n.awaiting_route, format(
            'SELECT route, count(*), min(last_error) FROM rowpost.events WHERE queue = %L AND status = ''retrying'' AND reason = ''route_down'' GROUP BY 1;',
            q.name);
    END IF;

    IF n.failed + n.retrying > 0 THEN
        RETURN QUERY SELECT * FROM _problems_of_events(q);
    END IF;

    RETURN QUERY
    WITH old AS (
        SELECT * FROM _segments(q, 'pending') WHERE NOT is_current AND bytes > 0
        UNION ALL
        SELECT * FROM _segments(q, 'history') WHERE NOT is_current AND bytes > 0 AND turned_at <= now() - q.keep_processed
    )
    SELECT 'warning', format('%s keeps %s of old segments from being freed',
            coalesce('the transaction of process ' || b.pid, 'a prepared transaction'), pg_size_pretty(sum(old.bytes))),
        CASE WHEN b.pid IS NULL THEN 'SELECT * FROM pg_prepared_xacts;' ELSE format('SELECT pg_terminate_backend(%s);', b.pid) END, NULL, NULL
    FROM (SELECT DISTINCT relation, pid FROM _blockers(ARRAY(SELECT relation FROM old))) b JOIN old ON old.relation = b.relation
    WHERE NOT EXISTS (SELECT FROM _claims_in_progress() c WHERE c.pid = b.pid)
    GROUP BY b.pid;
END $$;
