-- A queue's list of the producers that may write to its destination: see sink/kafka/ProducerRegistry.java. A claim locks the row
-- of its producer in _active_producer before it sends anything. A producer is retired, for good, once that row:
--   * is gone, because its worker gave up on it, or because a crash of the server emptied the unlogged table;
--   * was locked by a claim that ended without a commit;
--   * shows no lock at all, because VACUUM FREEZE or a restore has erased how the last claim ended;
--   * is two hours old. Its worker stops using it after one, so this only removes the producers of workers that have stopped.
CREATE OR REPLACE FUNCTION rowpost._retired_producers(queue text) RETURNS SETOF uuid
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q _queue := _queue_for(queue, '{worker}');
BEGIN
    RETURN QUERY
    SELECT p.id FROM _producer p
    WHERE p.queue_id = q.id AND NOT EXISTS (
        SELECT FROM _active_producer a
        WHERE a.id = p.id AND a.xmax <> '0' AND NOT _was_abandoned(a.xmax) AND a.registered_at > now() - interval '2 hours');
END $$;

CREATE OR REPLACE FUNCTION rowpost._register_producer(queue text, producer uuid) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    INSERT INTO _producer SELECT producer, id FROM _queue_for(queue, '{worker}');
    INSERT INTO _active_producer (id) VALUES (producer);
    PERFORM FROM _active_producer WHERE id = producer FOR UPDATE;
    -- Nobody could fence a producer whose row a crash has undone, so this commit waits for the disk.
    SET LOCAL synchronous_commit TO DEFAULT;
    PERFORM set_config('synchronous_commit', 'local', true) WHERE current_setting('synchronous_commit') = 'off';
END $$;

-- Returns whether the producer may send for this claim.
CREATE OR REPLACE FUNCTION rowpost._lock_producer(queue text, producer uuid) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q _queue := _queue_for(queue, '{worker}');
BEGIN
    PERFORM FROM _active_producer a JOIN _producer p USING (id)
    WHERE a.id = producer AND p.queue_id = q.id AND a.registered_at > now() - interval '1 hour'
        AND a.id NOT IN (SELECT _retired_producers(queue))
    FOR UPDATE OF a SKIP LOCKED;
    RETURN FOUND;
END $$;

CREATE OR REPLACE FUNCTION rowpost._retire_producer(queue text, producer uuid) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q _queue := _queue_for(queue, '{worker}');
BEGIN
    DELETE FROM _active_producer a USING _producer p WHERE a.id = producer AND p.id = a.id AND p.queue_id = q.id;
END $$;

-- For producers that are fenced. Several claims may have fenced the same one, and none waits for another.
CREATE OR REPLACE FUNCTION rowpost._remove_producers(queue text, producers uuid[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q _queue := _queue_for(queue, '{worker}');
BEGIN
    DELETE FROM _producer
    WHERE id = ANY (ARRAY(SELECT id FROM _producer WHERE id = ANY (producers) AND queue_id = q.id FOR UPDATE SKIP LOCKED));
END $$;
