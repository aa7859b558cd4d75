-- Frees one old segment that has no event left. It is truncated, or sealed if a reader has it locked. An extra segment (number 4
-- or higher) that is no longer needed is dropped.
--
-- pg_dump lists tables and triggers from its snapshot, and locks the tables later. If a table goes in between, the dump fails. If a
-- trigger goes, its restore fails. So neither is dropped while a dump is connected.
CREATE OR REPLACE FUNCTION rowpost._free_segment(q rowpost._queue) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '1500ms' AS $$
DECLARE
    old record;
    locked boolean;
    locked_by_writer boolean;
    wait_ms bigint;
    seal_only constant boolean := _has_parallel_dump();
BEGIN
    FOR old IN
        SELECT * FROM _segments(q, 'pending')
        WHERE NOT is_current AND (bytes > 0 AND NOT is_sealed OR _dump_sessions() = 0 AND (
            is_sealed OR slot > 3 AND turned_at < now() - interval '5 minutes' AND _unsealed_segments(q.id) = '{}'))
        ORDER BY bytes DESC
    LOOP
        -- Dead rows slow claims down, so a larger segment needs a longer wait for the open claims to end.
        wait_ms := least(2000 + old.bytes / 50000, 20000);
        PERFORM set_config('lock_timeout', (wait_ms * 3 / 4)::text, true);
        SELECT count(*) > 0 OR seal_only, count(*) FILTER (WHERE mode <> 'AccessShareLock') > 0 INTO locked, locked_by_writer
        FROM _blockers(ARRAY[old.relation], wait_ms);
        CONTINUE WHEN locked_by_writer OR locked AND (old.is_sealed OR old.bytes < 200000);
        CONTINUE WHEN _has_events(old.relation);
        IF locked THEN
            RETURN _seal_segment(q, old.relation);
        ELSIF old.bytes = 0 THEN
            PERFORM FROM _queue WHERE id = q.id FOR NO KEY UPDATE NOWAIT;
        END IF;
        -- This waits for the claims that are open, and new ones wait behind it.
        EXECUTE format('LOCK TABLE %s', old.relation);
        IF _has_events(old.relation) THEN
            RETURN false;
        ELSIF old.is_sealed THEN
            EXECUTE format('TRUNCATE %1$s; DROP TRIGGER seal ON %1$s', old.relation);
        ELSIF old.bytes > 0 THEN
            EXECUTE format('TRUNCATE %s', old.relation);
            RETURN true;
        ELSE
            -- No writer is about to insert here: this segment has not been current for minutes.
            DELETE FROM _segment WHERE queue_id = q.id AND kind = 'pending' AND slot = old.slot;
            PERFORM _generate_writers(q);
            EXECUTE format('DROP TABLE %s', old.relation);
        END IF;
        -- A dump may have connected during the wait for the lock. The error undoes the drop.
        PERFORM pg_stat_clear_snapshot();
        IF _dump_sessions() > 0 THEN
            RAISE lock_not_available;
        END IF;
        RETURN true;
    END LOOP;
    RETURN false;
EXCEPTION WHEN lock_not_available THEN
    RETURN false;
END $$;
