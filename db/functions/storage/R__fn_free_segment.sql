-- Frees one old segment that has no event left. It is truncated, or sealed if a reader has it locked. The parent table is truncated
-- too, but not for the few rows of writers that came just as the pointer moved.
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
        WHERE NOT is_current AND (is_sealed OR bytes > CASE WHEN slot IS NULL THEN 200000 ELSE 0 END) ORDER BY bytes DESC
    LOOP
        -- Dead rows slow claims down, so a larger segment needs a longer wait for the open claims to end.
        wait_ms := least(2000 + old.bytes / 50000, 20000);
        PERFORM set_config('lock_timeout', (wait_ms * 3 / 4)::text, true);
        SELECT count(*) > 0 OR seal_only, count(*) FILTER (WHERE mode <> 'AccessShareLock') > 0 INTO locked, locked_by_writer
        FROM _blockers(ARRAY[old.relation], wait_ms);
        CONTINUE WHEN locked_by_writer OR locked AND (old.is_sealed OR old.slot IS NULL OR old.bytes < 200000);
        IF _has_events(old.relation) THEN
            -- Only a pointer that was set by hand can leave an event where claims don't read.
            UPDATE _seal SET sealed_slots = array_remove(sealed_slots, old.slot) WHERE queue_id = q.id AND old.is_sealed;
            DELETE FROM _seal WHERE queue_id = q.id AND old.slot IS NULL AND open_parts = '{}';
            CONTINUE;
        ELSIF locked THEN
            RETURN _seal_segment(q, old.relation);
        END IF;
        -- This waits for the claims that are open, and new ones wait behind it.
        EXECUTE format('LOCK TABLE ONLY %s', old.relation);
        IF _has_events(old.relation) THEN
            RETURN false;
        END IF;
        EXECUTE format('TRUNCATE ONLY %s', old.relation);
        UPDATE _seal SET sealed_slots = array_remove(sealed_slots, old.slot) WHERE queue_id = q.id AND old.is_sealed;
        RETURN true;
    END LOOP;
    -- Claims read all tables again, once there is nothing to leave out.
    DELETE FROM _seal WHERE queue_id = q.id AND sealed_slots = '{}' AND open_parts = '{}'
        AND (SELECT bytes FROM _segments(q, 'pending') WHERE slot IS NULL) <= 200000;
    RETURN FOUND;
EXCEPTION WHEN lock_not_available THEN
    RETURN false;
END $$;
