-- The figures of the queues view. Past 512 MB of pending events, their number is estimated from a sample.
CREATE OR REPLACE FUNCTION rowpost._counts(queue_id integer,
    OUT pending bigint, OUT retrying bigint, OUT held bigint, OUT failed bigint, OUT oldest_pending_age interval, OUT bytes bigint)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    q _queue := (SELECT s FROM _queue s WHERE id = queue_id AND _may(id, '{monitor,operator,worker,admin}'));
    share numeric;
    unclaimed bigint;
    oldest timestamptz;
    unbuilt record;
BEGIN
    IF q.id IS NULL THEN
        RETURN;
    END IF;
    SELECT CASE WHEN sum(s.bytes) > 512e6 THEN 128e6 / sum(s.bytes) ELSE 1 END INTO share FROM _segments(q, 'pending') s;
    EXECUTE format($sql$
        SELECT (SELECT count(*) FROM _pending_%1$s %2$s), count(*) FILTER (WHERE status IN ('covered', 'waiting')),
            count(*) FILTER (WHERE status = 'retrying'), count(*) FILTER (WHERE status = 'held'), count(*) FILTER (WHERE status = 'failed'),
            least(min(captured_at) FILTER (WHERE status = 'covered'), (
                SELECT min((SELECT captured_at FROM _pending_%1$s p WHERE p.lane = l.lane AND coalesce(backfill_id, 0) >= 0 ORDER BY id LIMIT 1))
                FROM _lane_%1$s l))
        FROM _parked_%1$s
        $sql$, q.id, CASE WHEN share < 1 THEN format('TABLESAMPLE SYSTEM (%s)', share * 100) END)
        INTO unclaimed, pending, retrying, held, failed, oldest;
    unbuilt := _view_counts(q.id);
    oldest := least(oldest, unbuilt.oldest);
    failed := failed + unbuilt.failed;
    pending := greatest(pending + unbuilt.pending + round(unclaimed / share), (oldest IS NOT NULL)::integer);
    -- A replayed event has waited since its replay began.
    oldest := least(oldest, (SELECT min(started_at) FROM _replay r WHERE r.queue_id = q.id AND pending > 0));
    oldest_pending_age := clock_timestamp() - oldest;
    bytes := (SELECT sum(pg_total_relation_size(t)) FROM _storage(q.id) t);
END $$;
