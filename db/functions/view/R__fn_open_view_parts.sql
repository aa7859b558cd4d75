-- While an old snapshot is open, vacuum can't remove the changes and stale keys that steps have deleted, and a scan would have to
-- step over them all. So each row has the number of a part, which leads its table's index, and steps scan only a view's open parts.
-- Writers use the part that the view's sequence points at. The janitor opens new parts, and closes old ones once they are empty.
--
-- A closed part stays empty. A writer takes its part's advisory lock in shared mode, and then checks that the sequence still points
-- there. The janitor checks that a part is empty while it has that lock in exclusive mode. Neither waits for the lock.

CREATE OR REPLACE FUNCTION rowpost._view_pointer(capture integer) RETURNS regclass
LANGUAGE sql STABLE
RETURN pg_catalog.concat('rowpost._view_pointer_', capture)::regclass;

CREATE OR REPLACE FUNCTION rowpost._current_view_part(pointer regclass) RETURNS bigint
LANGUAGE sql
RETURN coalesce(pg_catalog.pg_sequence_last_value(pointer), 1);

-- The parts that may have rows of a view. After a restore the sequence may be ahead of _open_view_part, so it counts too.
CREATE OR REPLACE FUNCTION rowpost._open_view_parts(capture integer) RETURNS bigint[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN ARRAY(SELECT part FROM _open_view_part WHERE capture_id = capture UNION SELECT _current_view_part(_view_pointer(capture)) ORDER BY 1);
END $$;

-- A view's changes, and its batches of stale keys. These two are inlined into the queries that call them.
CREATE OR REPLACE FUNCTION rowpost._changes_of(capture integer) RETURNS TABLE (id bigint, captured_at timestamptz)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT id, captured_at FROM ONLY rowpost._change WHERE link_id = ANY (ARRAY(SELECT id FROM rowpost._link WHERE capture_id = capture))
    UNION ALL
    SELECT id, captured_at FROM rowpost._change_in_part
    WHERE part = ANY ((SELECT rowpost._open_view_parts(capture))::bigint[]) AND link_id = ANY (ARRAY(SELECT id FROM rowpost._link WHERE capture_id = capture));
END;

CREATE OR REPLACE FUNCTION rowpost._stale_of(capture integer)
RETURNS TABLE (id bigint, captured_at timestamptz, backfill_id bigint, size integer, is_bulk boolean, keys text[])
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT id, captured_at, backfill_id, size, is_bulk, keys FROM rowpost._stale
    WHERE part = ANY ((SELECT rowpost._open_view_parts(capture))::bigint[]) AND capture_id = capture;
END;

-- The part into which this transaction may insert a view's rows. Parts share eight locks, so a long write doesn't collect more.
-- The key is hashed, because an application's own locks often have an id and a small number as theirs.
-- Only Rowpost's functions call it, so it sets no search_path, which would slow each write.
CREATE OR REPLACE FUNCTION rowpost._lock_view_part(pointer regclass) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    part bigint;
BEGIN
    LOOP
        part := _current_view_part(pointer);
        IF pg_try_advisory_xact_lock_shared(pointer::integer, hashint8(part % 8)) AND part = _current_view_part(pointer) THEN
            RETURN part;
        END IF;
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION rowpost._is_empty_view_part(capture integer, number bigint) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
BEGIN
    RETURN NOT EXISTS (SELECT FROM _link l WHERE l.capture_id = capture AND _has_changes(l.id, ARRAY[number]))
        AND NOT EXISTS (SELECT FROM _stale WHERE part = number AND capture_id = capture);
END $$;

-- One step of the janitor for a view, in READ COMMITTED. It opens a part after each 5,000 ids, if one of the eight locks is free.
-- The next step points the sequence at it, so a snapshot that sees a row also sees that its part is open. Returns whether to go on.
CREATE OR REPLACE FUNCTION rowpost._tidy_view_parts(capture integer) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    last_id constant bigint := coalesce(pg_sequence_last_value('_event_id'), 0);
    pointer constant regclass := _view_pointer(capture);
    present bigint := _current_view_part(pointer);
    parts constant bigint[] := _open_view_parts(capture);
    old bigint;
BEGIN
    INSERT INTO _open_view_part VALUES (capture, present, last_id) ON CONFLICT DO NOTHING;
    IF FOUND THEN
        RETURN true;
    ELSIF present < ANY (parts) THEN
        present := setval(pointer, parts[cardinality(parts)]);
    END IF;
    FOREACH old IN ARRAY parts LOOP
        CONTINUE WHEN old % 8 = present % 8;
        CONTINUE WHEN NOT pg_try_advisory_xact_lock(pointer::integer, hashint8(old % 8));
        CONTINUE WHEN NOT _is_empty_view_part(capture, old);
        DELETE FROM _open_view_part WHERE capture_id = capture AND part = old;
    END LOOP;
    INSERT INTO _open_view_part
    SELECT capture, next, last_id FROM generate_series(present + 1, present + 7) next
    WHERE abs(last_id - (SELECT ids_at_opening FROM _open_view_part WHERE capture_id = capture AND part = present)) >= 5000
        AND next % 8 NOT IN (SELECT part % 8 FROM _open_view_part WHERE capture_id = capture)
    ORDER BY next LIMIT 1;
    RETURN FOUND;
END $$;

-- For _tidy, which lets one janitor at a time work on a queue.
CREATE OR REPLACE FUNCTION rowpost._tidy_views(q rowpost._queue) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN (SELECT coalesce(bool_or(_tidy_view_parts(capture)), false) FROM _views_of(q.id) capture);
END $$;

CREATE OR REPLACE FUNCTION rowpost._drop_view_pointer() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    EXECUTE format('DROP SEQUENCE %s', _view_pointer(OLD.capture_id));
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER drop_pointer AFTER DELETE ON rowpost._view FOR EACH ROW EXECUTE FUNCTION rowpost._drop_view_pointer();
