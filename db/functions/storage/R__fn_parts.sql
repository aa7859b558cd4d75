-- While a reader such as pg_dump has locked every segment, writers use the parent table. Its rows are grouped in numbered "parts",
-- which stand in for segments: the pointer names the current one, claims read the open ones through an index, and the janitor seals
-- those that are empty. So no table is created, and however long the dump takes, a claim meets only a few megabytes of dead rows.
-- R__fn_seal_segment.sql has the rules. In place of a table lock, a part has an advisory lock.

-- Segments have the numbers below this one.
CREATE OR REPLACE FUNCTION rowpost._first_part() RETURNS bigint LANGUAGE sql IMMUTABLE RETURN 100;

-- The part for this transaction's next rows in the parent table. It is NULL if there is none, and claims always read such rows.
-- Only Rowpost's functions call it, so it sets no search_path, which would cost a writer more than all the rest.
CREATE OR REPLACE FUNCTION rowpost._current_part(pointer regclass) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    part constant bigint := pg_sequence_last_value(pointer);
BEGIN
    RETURN CASE WHEN part >= _first_part() AND pg_try_advisory_xact_lock_shared(pointer::integer, hashint8(part))
        THEN CASE pg_sequence_last_value(pointer) WHEN part THEN part END END;
END $$;

-- Has claims read this part. It may become current once this has committed.
CREATE OR REPLACE FUNCTION rowpost._open_part(q rowpost._queue, part bigint, parent_bytes bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    PERFORM _begin_seals(q);
    UPDATE _seal SET open_parts = array_remove(open_parts, part) || part, last_part = greatest(last_part, part), bytes_before_part = parent_bytes
    WHERE queue_id = q.id;
END $$;

-- Seals one old part that has no event left, and no writer. Call it in READ COMMITTED.
CREATE OR REPLACE FUNCTION rowpost._seal_part(q rowpost._queue) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    pointer constant regclass := '_pointer_' || q.id;
    present constant bigint := pg_sequence_last_value(pointer);
    old bigint;
    any_event boolean;
BEGIN
    -- While writers use a part, the last one is kept open to be their next.
    FOR old IN
        SELECT part FROM _seal, unnest(open_parts) part
        WHERE queue_id = q.id AND part IS DISTINCT FROM present AND (part = last_part AND present >= _first_part()) IS NOT TRUE
    LOOP
        CONTINUE WHEN NOT pg_try_advisory_xact_lock(pointer::integer, hashint8(old));
        EXECUTE format('SELECT true FROM ONLY _pending_%s WHERE part = $1 ORDER BY abs(lane) DESC, id DESC LIMIT 1', q.id) INTO any_event USING old;
        CONTINUE WHEN any_event;
        UPDATE _seal SET open_parts = array_remove(open_parts, old) WHERE queue_id = q.id;
        RETURN true;
    END LOOP;
    RETURN false;
END $$;
