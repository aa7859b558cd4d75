-- For workers: makes the oldest waiting events of a replay pending, and returns whether anything moved. Replayed events have low ids,
-- so they go before live ones. The two therefore take turns: a step waits until few replayed events are pending, and no live one
-- that was captured before the last step.
CREATE OR REPLACE FUNCTION rowpost._replay_step(queue text, chunk integer) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off AS $$
DECLARE
    q _queue := _queue_for(queue, '{worker}');
    last_step timestamptz;
    must_wait boolean;
    lanes smallint[];
    ids bigint[];
    ended bigint;
BEGIN
    IF q.paused OR NOT EXISTS (SELECT FROM _replay WHERE queue_id = q.id) THEN
        RETURN false;
    END IF;
    IF NOT pg_try_advisory_xact_lock('_replay_step'::regproc::oid::bigint << 31 | q.id) THEN
        RETURN false;
    ELSIF NOT _add_answered_requests(q) THEN
        RETURN false;
    END IF;
    SELECT max(fed_at) INTO last_step FROM _replay WHERE queue_id = q.id;
    EXECUTE format($sql$
        SELECT (SELECT count(*) FROM (SELECT backfill_id FROM _pending_%1$s LIMIT 4 * $1) few WHERE backfill_id < 0) >= $1 OR EXISTS (
            SELECT FROM generate_series(0, %2$s - 1) l WHERE $2 > (
                SELECT captured_at FROM _pending_%1$s WHERE lane = l AND coalesce(backfill_id, 0) >= 0 ORDER BY id LIMIT 1))
    $sql$, q.id, q.lanes) INTO must_wait USING chunk, last_step;
    IF must_wait THEN
        RETURN false;
    END IF;
    lanes := _try_lock_lanes(q.id, ARRAY(SELECT generate_series(0, q.lanes - 1)::smallint));
    EXECUTE format($sql$
        SELECT array_agg(id) FROM (
            SELECT id, sum(size) OVER (ORDER BY id) - size AS bytes_before FROM (
                SELECT id, size FROM _parked_%s WHERE status = 'waiting' AND lane + 0 = ANY ($1) ORDER BY id LIMIT $2
            ) oldest
        ) sized WHERE bytes_before < 32e6
    $sql$, q.id) INTO ids USING lanes, chunk;
    IF ids IS NOT NULL THEN
        UPDATE _replay SET fed_at = clock_timestamp() WHERE queue_id = q.id;
        RETURN cardinality(_unpark(q.id, ids, false)) > 0;
    END IF;
    -- One statement, so that a replay which commits meanwhile is seen with its events or not at all.
    EXECUTE format($sql$
        DELETE FROM _replay WHERE queue_id = %1$s
            AND NOT EXISTS (SELECT FROM _pending_%1$s WHERE backfill_id < 0)
            AND NOT EXISTS (SELECT FROM _parked_%1$s WHERE status = 'waiting')
    $sql$, q.id);
    GET DIAGNOSTICS ended = ROW_COUNT;
    RETURN ended > 0;
END $$;

-- Adds the events of a replay's open requests to it, once they are delivered. Returns false while one is still open.
CREATE OR REPLACE FUNCTION rowpost._add_answered_requests(q rowpost._queue) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    ids constant bigint[] := ARRAY(SELECT unnest(open_requests) FROM _replay WHERE queue_id = q.id);
    is_open boolean;
BEGIN
    IF ids = '{}' THEN
        RETURN true;
    END IF;
    EXECUTE format($sql$
        SELECT EXISTS (SELECT FROM _parked_%1$s WHERE id = ANY ($1) AND status = 'retrying' AND last_error IS NULL)
            OR EXISTS (SELECT FROM generate_series(0, %2$s - 1) l JOIN _pending_%1$s ON lane = l AND id = ANY ($1))
        $sql$, q.id, q.lanes) INTO is_open USING ids;
    IF NOT is_open THEN
        EXECUTE _copy_for_replay_sql(q, format('FROM _history_%s WHERE id = ANY ($1) AND outcome = ''p''', q.id)) USING ids;
        UPDATE _replay SET open_requests = NULL WHERE queue_id = q.id AND open_requests <@ ids;
    END IF;
    RETURN NOT is_open;
END $$;

-- For rowpost replay: how many replayed events are still pending, and how many are parked after a failure or behind one.
CREATE OR REPLACE FUNCTION rowpost._replay_progress(queue text, OUT pending bigint, OUT parked bigint)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
BEGIN
    -- A retrying event with no error is only waiting for a slow request.
    EXECUTE format($sql$
        SELECT (SELECT count(*) FROM _pending_%1$s WHERE backfill_id < 0) + count(*) FILTER (WHERE goes_on), count(*) FILTER (WHERE NOT goes_on)
        FROM (
            SELECT status = 'waiting' OR status = 'retrying' AND last_error IS NULL OR status = 'held' AND NOT EXISTS (
                SELECT FROM _parked_%1$s f WHERE f.key_hash = p.key_hash AND f.id < p.id AND f.status <> 'held' AND f.last_error IS NOT NULL)
            FROM _parked_%1$s p WHERE backfill_id < 0
        ) replayed (goes_on)
    $sql$, (_queue_for(queue, '{operator,admin}')).id) INTO pending, parked;
END $$;
