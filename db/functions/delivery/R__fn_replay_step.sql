-- For workers and receive: releases up to "chunk" events of a replay, the oldest of lanes that have few released ones left. Returns
-- whether anything moved. A key that has a live event doesn't wait for this: the claim that holds that event releases the key's replayed ones.
--
-- A slow sink needs events of many keys, so all lanes share a small chunk. A large chunk comes from a few lanes, as a large claim does,
-- and other threads work on the rest meanwhile. A consumer's transaction may stay open, so it asks for one_lane.
CREATE OR REPLACE FUNCTION rowpost._replay_step(queue text, chunk integer, one_lane boolean DEFAULT false) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{worker,consumer}');
    per_lane_of_large_chunk constant integer := 2500;
    unreleased constant text := format($sql$
        FROM _parked_%s WHERE lane = number AND next_attempt_at IS NULL AND reason = 'replay' AND key_hash NOT IN (%s)
        ORDER BY next_attempt_at, id$sql$, q.id, _leased_keys_sql(q.id));
    lanes smallint[];
    most_lanes integer;
    per_lane integer;
    changed bigint;
BEGIN
    IF q.paused OR NOT EXISTS (SELECT FROM _replay WHERE queue_id = q.id) THEN
        RETURN false;
    END IF;
    EXECUTE format('SELECT ARRAY(SELECT number FROM generate_series(0, $1 - 1) number, LATERAL (SELECT id %s LIMIT 1) oldest ORDER BY id)', unreleased)
        INTO lanes USING q.lanes;
    IF lanes = '{}' THEN
        -- One statement, so that a replay which commits meanwhile is seen with its events or not at all.
        -- An open transaction of a consumer may have deleted the row already.
        EXECUTE format($sql$
            DELETE FROM _replay WHERE ctid = ANY (ARRAY(SELECT ctid FROM _replay WHERE queue_id = %1$s FOR UPDATE SKIP LOCKED))
                AND NOT EXISTS (SELECT FROM _parked_%1$s WHERE lane = ANY ($1) AND replayed AND status = 'pending')
            $sql$, q.id) USING ARRAY(SELECT generate_series(0, q.lanes - 1)::smallint);
        GET DIAGNOSTICS changed = ROW_COUNT;
        RETURN changed > 0;
    END IF;

    most_lanes := least(cardinality(lanes), CASE WHEN one_lane THEN 1 ELSE nullif(chunk / per_lane_of_large_chunk, 0) END);
    per_lane := ceil(chunk::numeric / most_lanes);
    EXECUTE format($sql$
        SELECT ARRAY(SELECT number FROM unnest($1) number WHERE $2 > (
            SELECT count(*) FILTER (WHERE replayed) FROM (
                SELECT replayed FROM _parked_%s WHERE lane = number AND next_attempt_at <= now() ORDER BY next_attempt_at LIMIT 4 * $2) due))
        $sql$, q.id) INTO lanes USING lanes, least(per_lane, 100);
    EXECUTE format($sql$
        UPDATE _parked_%s SET reason = 'released', next_attempt_at = statement_timestamp()
        WHERE ctid = ANY (ARRAY(SELECT place FROM unnest($1) number, LATERAL (SELECT ctid %s LIMIT $2) oldest (place) LIMIT $3))
        $sql$, q.id, unreleased) USING _try_lock_lanes(q.id, lanes, most_lanes), per_lane, chunk;
    GET DIAGNOSTICS changed = ROW_COUNT;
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
