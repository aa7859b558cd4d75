-- A queue's problems of delivery: a pause, an outage, a backlog, failed or retrying events, and space that can't be freed.
CREATE OR REPLACE FUNCTION rowpost._problems_of_queue(q rowpost._queue) RETURNS TABLE (severity text, problem text, fix text)
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET IntervalStyle = 'postgres' AS $$
DECLARE
    n record := _queue_counts(q.id);
    age constant interval := date_trunc('second', n.oldest_pending_age);
    cause record;
    stalled constant boolean := coalesce(pg_sequence_last_value(('_moved_' || q.id)::regclass), 0) < extract(epoch FROM clock_timestamp()) - 30;
BEGIN
    IF q.paused THEN
        RETURN QUERY VALUES ('warning', format('the queue is paused, with %s events pending', n.pending),
            format('SELECT rowpost.resume(%L);', q.name));
    ELSIF q.outage IS NOT NULL THEN
        RETURN QUERY VALUES ('error',
            format('the sink has had an outage for %s: %s', date_trunc('second', clock_timestamp() - q.outage_since), q.outage),
            -- A sink's message may end with the statement that the target needs. One of 1,000 characters was cut.
            coalesce(CASE WHEN length(q.outage) < 1000 THEN rtrim(substring(q.outage, 'run there: (.*)'), ';') || ';  -- in the target' END,
                'rowpost doctor'));
    ELSIF age > '30 s' AND stalled THEN
        RETURN QUERY VALUES ('error', format('the backlog of %s events is not moving; the oldest has waited %s', n.pending, age),
            format('rowpost run --queue %s', _shell_word(q.name)));
    ELSIF age > '10 min' THEN
        RETURN QUERY VALUES ('warning', format('the backlog is %s events, and the oldest has waited %s. Add workers or threads, or raise '
            'the sink''s concurrency or the rate_limit.', n.pending, age), NULL);
    END IF;

    IF n.awaiting_route > 0 THEN
        RETURN QUERY EXECUTE format($sql$
            SELECT 'warning'::text, format('%%s for a route that is down, the oldest with %%s. %%s.',
                    CASE keys WHEN 1 THEN '1 key waits' ELSE keys || ' keys wait' END, cause, advice), $1
            FROM (
                SELECT count(*) OVER () AS keys, last_error FROM _parked_%s
                WHERE status = 'retrying' AND starts_with(last_error, 'its route is down: ') ORDER BY id LIMIT 1
            ) oldest, _failure_cause(regexp_replace(last_error, '^its route is down: (https?://\S+ answered )?', ''))
        $sql$, q.id) USING format('SELECT id, key, last_error FROM rowpost.events WHERE queue = %L AND status = ''retrying'' LIMIT 20;', q.name);
    END IF;
    -- The postgres sink names the constraint that keeps a row waiting, and a statement that ends the wait, with no row data.
    FOR cause IN EXECUTE format($sql$
        SELECT last_error, count(*) AS events FROM _parked_%s
        WHERE awaits_row AND status IN ('retrying', 'failed') AND strpos(last_error, ' run there: ') > 0 GROUP BY last_error
        HAVING bool_or(status = 'failed') OR NOT $1 AND bool_or(attempts > 2 OR captured_at < now() - interval '5 min')
        ORDER BY events DESC, last_error LIMIT 20
        $sql$, q.id) USING _is_backfilling(q.id)
    LOOP
        RETURN QUERY VALUES ('error',
            format('the copy can''t take %s: %s run the fix', CASE cause.events WHEN 1 THEN '1 event' ELSE cause.events || ' events' END,
                split_part(cause.last_error, ' run there: ', 1)),
            format('%s;  -- in the target; then in the source: SELECT rowpost.requeue(%L);',
                substr(cause.last_error, strpos(cause.last_error, ' run there: ') + 12), q.name));
    END LOOP;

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
        CASE WHEN b.pid IS NULL THEN 'SELECT * FROM pg_prepared_xacts;' ELSE format('SELECT pg_terminate_backend(%s);', b.pid) END
    FROM (SELECT DISTINCT relation, pid FROM _blockers(ARRAY(SELECT relation FROM old))) b JOIN old ON old.relation = b.relation
    GROUP BY b.pid;
END $$;
