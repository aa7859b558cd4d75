-- Switches writers to an empty segment, once the current one is large enough to free or is locked by a reader such as pg_dump.
-- If other transactions have locked the segments, it switches them to a part of the parent table.
CREATE OR REPLACE FUNCTION rowpost._rotate_segments(q rowpost._queue) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    pointer constant regclass := '_pointer_' || q.id;
    number constant bigint := pg_sequence_last_value(pointer);
    seal constant _seal := (SELECT s FROM _seal s WHERE queue_id = q.id);
    present record;
    locked oid[];
    read oid[];
    is_due boolean;
    next_slot integer;
BEGIN
    SELECT * INTO present FROM _segments(q, 'pending') WHERE is_current;
    -- A restore can leave the pointer at something that isn't open.
    IF present.is_sealed THEN
        UPDATE _seal SET sealed_slots = array_remove(sealed_slots, present.slot) WHERE queue_id = q.id;
        RETURN true;
    ELSIF NOT _is_open(seal, number) THEN
        PERFORM _open_part(q, number, 0);
        RETURN true;
    ELSIF present.slot IS NOT NULL AND present.bytes = 0 THEN
        RETURN false;
    END IF;

    SELECT coalesce(array_agg(b.relation), '{}'), coalesce(array_agg(b.relation) FILTER (WHERE b.mode = 'AccessShareLock'), '{}') INTO locked, read
    FROM _blockers(ARRAY(SELECT relation FROM _segments(q, 'pending')), 86400000) b; -- Workers lock every segment, so ignore them.
    -- A small segment is replaced too, after an hour. The parent table can shrink, by purge.
    is_due := CASE WHEN present.slot IS NULL THEN abs(present.bytes - coalesce(seal.bytes_before_part, 0)) >= 2000000
        ELSE present.bytes >= 2000000 OR present.turned_at <= now() - interval '1 hour'
            OR present.bytes > 200000 AND present.relation = ANY (read) END;
    IF NOT is_due AND present.slot IS NOT NULL THEN
        RETURN false;
    END IF;

    next_slot := (SELECT min(slot) FROM _segments(q, 'pending') WHERE bytes = 0 AND NOT is_sealed AND relation <> ALL (locked));
    IF next_slot IS NOT NULL THEN
        PERFORM setval(pointer, next_slot);
        UPDATE _segment SET turned_at = clock_timestamp() WHERE queue_id = q.id AND kind = 'pending' AND slot IN (next_slot, present.slot);
        RETURN true;
    END IF;

    -- No segment is empty and unlocked. A new part is no use if two segments can take turns once they have drained, if the old
    -- parts haven't drained, or if only a long write has locked the current table and would go on in the part.
    IF NOT is_due OR cardinality(seal.open_parts) >= 4 OR present.relation = ANY (locked) AND present.relation <> ALL (read)
        OR 2 <= (SELECT count(slot) FROM _segments(q, 'pending') WHERE NOT is_sealed AND relation <> ALL (locked)) THEN
        RETURN false;
    END IF;
    IF seal.last_part = ANY (seal.open_parts) THEN
        PERFORM setval(pointer, seal.last_part);
        UPDATE _segment SET turned_at = clock_timestamp() WHERE queue_id = q.id AND kind = 'pending' AND slot = present.slot;
    END IF;
    PERFORM _open_part(q, coalesce(seal.last_part + 1, _first_part()), bytes) FROM _segments(q, 'pending') WHERE slot IS NULL;
    RETURN true;
END $$;
