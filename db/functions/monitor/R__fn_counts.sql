-- The figures of the queues view. Past 512 MB of pending events, their number is estimated from a sample.
CREATE OR REPLACE FUNCTION rowpost._queue_figures(queue_id integer,
    OUT pending bigint, OUT retrying bigint, OUT held bigint, OUT failed bigint, OUT oldest_pending_age interval, OUT bytes bigint,
    OUT views text[], OUT unbuilt bigint, OUT replaying boolean, OUT awaiting_route bigint, OUT leased bigint,
    OUT applying bigint, OUT applied bigint, OUT scheduled bigint)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    q _queue := (SELECT s FROM _queue s WHERE id = queue_id AND _may(id, '{monitor,operator,worker,admin}'));
    share numeric;
    unclaimed bigint;
    oldest timestamptz;
    replay_start timestamptz;
BEGIN
    IF q.id IS NULL THEN
        RETURN;
    END IF;
    SELECT CASE WHEN sum(s.bytes) > 512e6 THEN 128e6 / sum(s.bytes) ELSE 1 END INTO share FROM _segments(q, 'pending') s;
    -- One statement, whose snapshot the STABLE _view_counts shares, so that a document which is built meanwhile is counted once.
    EXECUTE format($sql$
        SELECT (SELECT count(*) FROM _pending_%1$s %2$s), parked.pending + timers.due, timers.later, parked.retrying, parked.held, parked.failed + of_views.failed,
            parked.awaiting_route, parked.leased, of_views.pending,
            least(parked.oldest, of_views.oldest, timers.oldest, (
                SELECT min((SELECT captured_at FROM _pending_%1$s p WHERE p.lane = l.lane ORDER BY id LIMIT 1))
                FROM _lane_%1$s l))
        FROM _view_counts(%1$s) of_views, (
            SELECT count(*) FILTER (WHERE status = 'pending'), count(*) FILTER (WHERE status = 'retrying'),
                count(*) FILTER (WHERE status = 'held'), count(*) FILTER (WHERE status = 'failed'),
                count(*) FILTER (WHERE reason = 'route_down'), count(*) FILTER (WHERE status = 'leased'),
                min(captured_at) FILTER (WHERE status = 'pending' AND NOT replayed)
            FROM _parked_%1$s
        ) parked (pending, retrying, held, failed, awaiting_route, leased, oldest), (
            SELECT count(*) FILTER (WHERE deliver_at <= now()), count(*) FILTER (WHERE deliver_at > now()),
                min(deliver_at) FILTER (WHERE deliver_at <= now())
            FROM _scheduled_%1$s
        ) timers (due, later, oldest)
        $sql$, q.id, CASE WHEN share < 1 THEN format('TABLESAMPLE SYSTEM (%s)', share * 100) END)
        INTO unclaimed, pending, scheduled, retrying, held, failed, awaiting_route, leased, unbuilt, oldest;
    views := ARRAY(SELECT _source_name(c) FROM _capture c JOIN _view ON capture_id = c.id WHERE c.queue_id = q.id AND active ORDER BY 1);
    pending := greatest(pending + unbuilt + round(unclaimed / share), (oldest IS NOT NULL)::integer);

    replay_start := (SELECT min(started_at) FROM _replay r WHERE r.queue_id = q.id);
    replaying := replay_start IS NOT NULL;
    -- A replayed event has waited since its replay began.
    oldest_pending_age := clock_timestamp() - least(oldest, CASE WHEN pending > 0 THEN replay_start END);
    bytes := (SELECT sum(pg_total_relation_size(t)) FROM _storage(q.id) t);
    SELECT c.events, p.events INTO applying, applied FROM _claims_in_progress() p, _cut c
    WHERE p.queue_id = q.id AND c.queue_id = q.id AND NOT c.is_open ORDER BY c.last_id LIMIT 1;
END $$;

-- The claims that go through a cut batch by batch and aren't overdue, with how many of its events each has sent.
-- A claim writes nothing that others can see before its commit, so it adds that number to its application_name.
CREATE OR REPLACE FUNCTION rowpost._claims_in_progress() RETURNS TABLE (pid integer, queue_id bigint, events bigint)
LANGUAGE sql SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT pid, words[1]::bigint, words[3]::bigint
    FROM pg_stat_activity, regexp_match(application_name, '^rowpost claim ([0-9]{1,10}) [0-9]+ ([0-9]{1,15}) ([0-9]{1,15})$') words
    WHERE datname = current_database() AND words[2]::bigint > extract(epoch FROM clock_timestamp()) * 1000
$$;

-- For the backfills view: how many rows have failed and how many are otherwise parked, for each of the queue's backfills that has any.
CREATE OR REPLACE FUNCTION rowpost._backfill_figures(queue_id integer) RETURNS TABLE (backfill_id bigint, failed bigint, waiting bigint)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF _may(queue_id, '{monitor,operator,worker,admin}') THEN
        RETURN QUERY EXECUTE format($sql$
            SELECT backfill_id, count(*) FILTER (WHERE status = 'failed'), count(*) FILTER (WHERE status <> 'failed') FROM (
                SELECT backfill_id, status FROM _parked_%s WHERE status = 'failed' OR NOT replayed
                UNION ALL
                SELECT backfill_id, 'failed' FROM _view_failure WHERE capture_id IN (SELECT _views_of(%1$s))
            ) parked WHERE backfill_id IS NOT NULL GROUP BY 1
            $sql$, queue_id);
    END IF;
END $$;
