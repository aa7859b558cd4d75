-- Two things leave no trace in the catalog: a partition that is created and dropped between two looks, and a TRUNCATE in the
-- transaction that created the partition, which empties its file in place. So the row trigger of a partitioned table notes a session's
-- first write to a partition that it doesn't know. If that partition or that row is gone, the copy may have extra rows.

-- The trigger's part, on lines of its own with this indent. It is empty for a table that has no partitions.
CREATE OR REPLACE FUNCTION rowpost._note_new_partition_sql(c rowpost._capture, relation regclass, indent integer) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_class WHERE oid = relation AND relkind = 'p') THEN
        RETURN '';
    END IF;
    -- Looking a key up in jsonb is a binary search.
    RETURN replace(format($code$
IF NOT %L::jsonb ? TG_RELID::text THEN
    IF TG_OP <> 'DELETE' AND strpos(concat(current_setting('rowpost.noted_%s', true)), concat('(', TG_RELID, ')')) = 0 THEN
        PERFORM _note_new_partition(%2$s, TG_RELID, NEW.ctid, NEW.xmin, NEW.cmin);
    END IF;
END IF;$code$, (SELECT jsonb_object_agg(member, true) FROM jsonb_object_keys(c.observed -> 'members') member), c.id), E'\n', E'\n' || repeat(' ', indent));
END $$;

-- The setting lasts for the session, and a rollback undoes it with the row.
CREATE OR REPLACE FUNCTION rowpost._note_new_partition(capture integer, member oid, place tid, writer xid, command cid) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    setting constant text := 'rowpost.noted_' || capture;
BEGIN
    INSERT INTO _new_partition VALUES (capture, member, member::regclass::text,
        EXISTS (SELECT FROM pg_type WHERE oid = (SELECT reltype FROM pg_class WHERE oid = member) AND age(xmin) <= 0), place, writer::text, command::text);
    PERFORM set_config(setting, concat(right(current_setting(setting, true), 10000), '(', member, ')'), false);
END $$;

-- Turns a capture's notes into causes. A row that is left of the noted statement shows that no TRUNCATE came after it.
CREATE OR REPLACE FUNCTION rowpost._inspect_partitions(c rowpost._capture) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off AS $$
DECLARE
    note _new_partition;
    kept boolean;
BEGIN
    FOR note IN
        WITH taken AS (DELETE FROM _new_partition WHERE capture_id = c.id RETURNING *)
        SELECT DISTINCT ON (partition) * FROM taken ORDER BY partition, is_creator DESC, age(row_xmin::xid) DESC
    LOOP
        IF note.partition NOT IN (SELECT _watched_tables(c)) THEN
            PERFORM _suspect(c.id, format('partition %s was detached or dropped', note.name));
            PERFORM _leave_out(c.queue_id, note.partition, 'detached') WHERE NOT _is_view(c);
        ELSIF EXISTS (
            SELECT FROM pg_inherits WHERE inhrelid = note.partition
                AND (age(xmin) < age(note.row_xmin::xid) OR xmin::text = note.row_xmin AND cmin::text::bigint > note.row_cmin::bigint)) THEN
            PERFORM _suspect(c.id, format('partition %s was detached for a time', note.name));
        ELSIF note.is_creator THEN
            BEGIN
                EXECUTE format('SELECT EXISTS (SELECT FROM %s WHERE tableoid = $1 AND ctid >= $2 AND ctid < $3 AND xmin = $4 AND cmin = $5)',
                    (SELECT coalesce(min(a::text), note.partition::regclass::text) FROM (
                        SELECT a FROM pg_partition_ancestors(note.partition) a WHERE has_table_privilege(a, 'SELECT') LIMIT 1) readable))
                INTO kept USING note.partition, note.row_place, format('(%s,0)', (note.row_place::text::point)[0] + 16)::tid,
                    note.row_xmin::xid, note.row_cmin::cid;
            EXCEPTION WHEN insufficient_privilege THEN
                kept := false;
            END;
            PERFORM _suspect(c.id, format('partition %s may have been truncated in the transaction that created it', note.name)) WHERE NOT kept;
        END IF;
    END LOOP;
    RETURN NULL;
END $$;
