-- Removes the replayed events that are still to be sent. A key that has had part of the replay would be left at an old value, so
-- its newest delivered event is sent once more.
CREATE OR REPLACE FUNCTION rowpost.cancel_replay(queue text) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off SET enable_nestloop = off
SET lock_timeout = '60s' AS $$
DECLARE
    q _queue := _queue_for(queue, '{operator,admin}');
    last_events bigint[];
    hashes bigint[];
    copied bigint;
    any_replayed boolean;
BEGIN
    PERFORM _require_read_committed('cancel_replay', 'to see what the workers have delivered');
    PERFORM pg_advisory_xact_lock('_replay'::regclass::oid::bigint << 31 | q.id);
    EXECUTE format('SELECT EXISTS (SELECT FROM _parked_%s WHERE replayed)', q.id) INTO any_replayed;
    IF NOT any_replayed AND NOT EXISTS (SELECT FROM _replay WHERE queue_id = q.id) THEN
        RETURN 0;
    END IF;
    EXECUTE format('LOCK TABLE _lane_%s IN EXCLUSIVE MODE', q.id);
    PERFORM _lock_lanes_of(q.id, NULL);
    last_events := _last_replayed_events(q);

    -- A leased event holds its key until the answer comes.
    EXECUTE format($sql$
        WITH removed AS (DELETE FROM _parked_%s WHERE replayed AND id NOT IN (SELECT unnest($1)) AND status <> 'leased' RETURNING key_hash)
        SELECT ARRAY(TABLE removed)
        $sql$, q.id) INTO hashes USING last_events;
    -- A key with a newer event that is leased ends at that one.
    EXECUTE _copy_for_replay_sql(q, format($sql$
        FROM _history_%1$s h WHERE id IN (SELECT unnest($1)) AND outcome = 'p'
            AND NOT EXISTS (SELECT FROM _parked_%1$s p WHERE p.key_hash = h.key_hash AND p.id > h.id AND status = 'leased')
        $sql$, q.id)) USING last_events;
    GET DIAGNOSTICS copied = ROW_COUNT;
    INSERT INTO _replay (queue_id) SELECT q.id WHERE copied > 0;
    UPDATE _replay SET cancelled = true WHERE queue_id = q.id;
    PERFORM _release(q.id, ARRAY(SELECT DISTINCT unnest(hashes)), 100), _restore_probes(q.id);
    RETURN cardinality(hashes);
END $$;

COMMENT ON FUNCTION rowpost.cancel_replay IS
    'Ends a queue''s replay, and returns how many events it won''t send. A key that has had part of it gets its newest event again.';

-- The ids to send so that each key which the replay has set back, or may have, ends at its newest delivered event.
CREATE OR REPLACE FUNCTION rowpost._last_replayed_events(q rowpost._queue) RETURNS bigint[]
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET work_mem = '64MB' AS $$
DECLARE
    ids bigint[];
BEGIN
    -- An event that has been released may have been sent by a worker that crashed. History may have lost the start of an old replay.
    -- What an earlier cancel has left is needed.
    EXECUTE format($sql$
        WITH unsent AS (
            SELECT key_hash, max(id) AS newest, bool_or(reason <> 'replay') OR $2 AS may_be_sent
            FROM _parked_%1$s WHERE replayed GROUP BY key_hash
        ), delivered AS (
            SELECT key_hash, max(id) AS newest, (array_agg(id ORDER BY processed_at DESC, id DESC))[1] AS last,
                bool_or(replayed AND processed_at >= $1) AS was_replayed
            FROM _history_%1$s WHERE outcome = 'p' GROUP BY key_hash
        )
        SELECT ARRAY(
            SELECT id FROM unsent FULL JOIN delivered USING (key_hash), LATERAL (VALUES (unsent.newest), (delivered.newest)) newest (id)
            WHERE (may_be_sent OR was_replayed AND last < id) AND id >= coalesce(delivered.newest, id))
        $sql$, q.id) INTO ids USING (SELECT min(started_at) FROM _replay WHERE queue_id = q.id),
        EXISTS (SELECT FROM _replay WHERE queue_id = q.id AND (cancelled OR started_at < now() - q.keep_processed));
    RETURN ids;
END $$;
