-- For workers and receive: releases the oldest events of a replay, unless as many are released already. Returns whether anything moved.
-- A key that has a live event doesn't wait for this: the claim that holds that event releases the key's replayed ones.
-- A consumer's transaction may stay open, so it asks for one_lane: that of the oldest event.
CREATE OR REPLACE FUNCTION rowpost._replay_step(queue text, chunk integer, one_lane boolean DEFAULT false) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off AS $$
DECLARE
    q _queue := _queue_for(queue, '{worker,consumer}');
    lanes smallint[] := ARRAY(SELECT generate_series(0, q.lanes - 1));
    changed bigint;
BEGIN
    IF q.paused OR NOT EXISTS (SELECT FROM _replay WHERE queue_id = q.id) THEN
        RETURN false;
    ELSIF NOT pg_try_advisory_xact_lock('_replay_step'::regproc::oid::bigint << 31 | q.id) THEN
        RETURN false;
    END IF;
    EXECUTE format($sql$
        SELECT count(*) FILTER (WHERE replayed) FROM (
            SELECT replayed FROM _parked_%s WHERE lane = ANY ($2) AND next_attempt_at <= now() ORDER BY lane, next_attempt_at LIMIT 4 * $1) due
        $sql$, q.id) INTO changed USING chunk, lanes;
    IF changed >= chunk THEN
        RETURN false;
    ELSIF one_lane THEN
        EXECUTE format($sql$SELECT ARRAY(SELECT lane FROM _parked_%s WHERE reason = 'replay' AND key_hash NOT IN (%s) ORDER BY id LIMIT 1)$sql$,
            q.id, _leased_keys_sql(q.id)) INTO lanes;
    END IF;
    EXECUTE format($sql$
        UPDATE _parked_%1$s SET reason = 'released', next_attempt_at = statement_timestamp() WHERE id = ANY (ARRAY(
            SELECT id FROM _parked_%1$s WHERE reason = 'replay' AND lane + 0 = ANY ($1) AND key_hash NOT IN (%2$s) ORDER BY id LIMIT $2))
        $sql$, q.id, _leased_keys_sql(q.id)) USING _try_lock_lanes(q.id, lanes), chunk;
    GET DIAGNOSTICS changed = ROW_COUNT;
    IF changed = 0 THEN
        -- One statement, so that a replay which commits meanwhile is seen with its events or not at all.
        EXECUTE format($sql$
            DELETE FROM _replay WHERE queue_id = %1$s AND NOT EXISTS (SELECT FROM _parked_%1$s WHERE replayed AND status = 'pending')
            $sql$, q.id);
        GET DIAGNOSTICS changed = ROW_COUNT;
    END IF;
    RETURN changed > 0;
END $$;

-- For rowpost replay: how many replayed events are still to be sent, and how many are parked after a failure or behind one.
CREATE OR REPLACE FUNCTION rowpost._replay_progress(queue text, OUT pending bigint, OUT parked bigint)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
BEGIN
    EXECUTE format($sql$
        SELECT count(*) FILTER (WHERE NOT is_stopped), count(*) FILTER (WHERE is_stopped) FROM (
            SELECT replayed, status <> 'pending' AND bool_or(status IN ('retrying', 'failed') AND reason <> 'sink_busy')
                OVER (PARTITION BY key_hash ORDER BY id)
            FROM _parked_%s
        ) events (replayed, is_stopped) WHERE replayed
    $sql$, (_queue_for(queue, '{operator,admin}')).id) INTO pending, parked;
END $$;
