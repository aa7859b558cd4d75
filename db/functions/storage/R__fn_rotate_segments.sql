-- Switches writers to an empty segment, once the current one is large enough to free or is locked by a reader such as pg_dump.
CREATE OR REPLACE FUNCTION rowpost._rotate_segments(q rowpost._queue) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    present record;
    locked oid[];
    read oid[];
    next_slot integer;
BEGIN
    SELECT * INTO present FROM _segments(q, 'pending') WHERE is_current;
    -- A restore can leave the pointer at a sealed segment.
    IF present.bytes = 0 AND NOT present.is_sealed THEN
        RETURN false;
    END IF;
    SELECT coalesce(array_agg(b.relation), '{}'), array_agg(b.relation) FILTER (WHERE b.mode = 'AccessShareLock') INTO locked, read
    FROM _blockers(ARRAY(SELECT relation FROM _segments(q, 'pending')), 86400000) b; -- Workers lock every segment, so ignore them.
    -- A small segment is replaced too, after an hour.
    IF present.bytes < 2000000 AND present.turned_at > now() - interval '1 hour' AND NOT present.is_sealed
        AND NOT (present.bytes > 200000 AND present.relation = ANY (coalesce(read, '{}'))) THEN
        RETURN false;
    END IF;

    next_slot := (SELECT min(slot) FROM _segments(q, 'pending') WHERE bytes = 0 AND NOT is_sealed AND relation <> ALL (locked));
    IF next_slot IS NOT NULL THEN
        PERFORM setval('_pointer_' || q.id, next_slot);
        UPDATE _segment SET turned_at = clock_timestamp()
        WHERE queue_id = q.id AND kind = 'pending' AND slot IN (next_slot, present.slot);
        RETURN true;
    END IF;

    -- No segment is empty and unlocked. Full ones will drain, so a new one is created only if fewer than two are unlocked. During
    -- a dump a sealed one is never emptied, so it doesn't count once the current one has 64 MB.
    next_slot := (SELECT min(n) FROM generate_series(1, 32) n WHERE n NOT IN (SELECT slot FROM _segments(q, 'pending')));
    IF next_slot IS NULL OR 2 <= (
        SELECT count(*) FROM _segments(q, 'pending')
        WHERE relation <> ALL (locked) AND NOT (is_sealed AND present.bytes > 64e6 AND _dump_sessions() > 0)) THEN
        RETURN false;
    END IF;
    PERFORM _lock_installation();
    PERFORM FROM _queue WHERE id = q.id FOR NO KEY UPDATE;
    PERFORM _create_segment(q.id, next_slot);
    PERFORM _generate_writers(q);
    RETURN true;
END $$;
