-- How the trigger finds the current state of a key that a nested statement may have changed. Under SERIALIZABLE, an index
-- look-up or a table scan takes a predicate lock, which can make the application's transaction fail. Reading by ctid a
-- row version that the transaction wrote itself takes none.

-- Under SERIALIZABLE, the trigger calls this for each row that gets a key. It stores the ctid in one of 64 settings of the
-- transaction, newest first. The file's number is part of the entry, because a ctid means nothing after a table rewrite.
-- This runs in the trigger, with its search_path.
CREATE OR REPLACE FUNCTION rowpost._remember_key(hash bigint, relation oid, version tid) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    setting constant text := 'rowpost.new_keys_' || (hash & 63)::text;
    entries constant text := coalesce(current_setting(setting, true), '');
BEGIN
    RETURN CASE WHEN octet_length(entries) <= 32000
        THEN set_config(setting, format(';%s=%s%s', hash # pg_relation_filenode(relation)::bigint, version, entries), true) END;
END $$;

-- The ctids that _remember_key has for the key in an image, or NULL if its setting is full and may lack some.
CREATE OR REPLACE FUNCTION rowpost._remembered(c rowpost._capture, relation regclass, image rowpost._image) RETURNS tid[]
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    hash constant bigint := _hash(c, image);
    entries constant text := coalesce(current_setting('rowpost.new_keys_' || (hash & 63), true), '');
BEGIN
    RETURN CASE WHEN octet_length(entries) <= 32000 THEN ARRAY(
        SELECT split_part(rest, ';', 1)::tid
        FROM string_to_table(entries, format(';%s=', hash # pg_relation_filenode(relation)::bigint)) rest WHERE rest LIKE '(%'
        -- Unequal keys share a hash only if a column isn't 'exact'. Otherwise the newest entry is enough.
        LIMIT CASE WHEN 'exact' = ALL (c.key_kinds) THEN 1 END) END;
END $$;

-- The current row with this image's key, if this transaction wrote it and it passes the filter. With a version (a ctid),
-- only that row counts. Returns fallback if the table can't be read.
CREATE OR REPLACE FUNCTION rowpost._own_row(
    c rowpost._capture, relation regclass, version tid, image rowpost._image, fallback rowpost._image) RETURNS rowpost._image
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off
SET enable_seqscan = off SET enable_tidscan = on SET jit = off AS $$
DECLARE
    is_current boolean;
    versions tid[];
    condition text;
    found_row _image;
BEGIN
    IF version IS NOT NULL THEN
        EXECUTE format('SELECT true FROM %s WHERE new.ctid = $1 AND new.tableoid = $2',
            _table_sql(CASE WHEN has_table_privilege(relation, 'SELECT') THEN relation ELSE c.source END))
            INTO is_current USING version, relation;
        IF is_current THEN
            RETURN image;
        END IF;
        versions := ARRAY[version];
    ELSIF current_setting('transaction_isolation') = 'serializable' THEN
        versions := _remembered(c, relation, image);
        IF versions = '{}' THEN
            RETURN NULL;
        END IF;
    END IF;

    -- _filter_sql only needs to know that there is a filter. Reading the catalog takes no predicate lock; _capture would.
    c.filter := (SELECT min('') FROM pg_trigger WHERE tgrelid = c.source AND tgfoid = to_regproc('_capture_' || c.id) AND tgqual IS NOT NULL);
    condition := _compare_sql(c, '=', ARRAY(SELECT image -> name FROM unnest(c.key_names) name)) || ' AND ' || _filter_sql(c);
    IF versions IS NOT NULL AND _can_read(relation) THEN
        -- currtid2 follows a row's updates to its latest version. The CASE keeps the planner from using the key's index.
        EXECUTE format('SELECT %s FROM %s WHERE new.ctid = ANY ($1) AND CASE WHEN %s THEN true END', _image_sql(c), _table_sql(relation), condition)
            INTO found_row USING ARRAY(SELECT currtid2(relation::text, v) FROM unnest(versions) v);
    ELSE
        EXECUTE format('SELECT %s FROM %s WHERE %s AND age(new.xmin) <= 0', _image_sql(c), _table_sql(c.source), condition) INTO found_row;
    END IF;
    -- An equal key with other text has events of its own.
    RETURN CASE WHEN (found_row & c.key_names) = (image & c.key_names) OR fallback IS NULL THEN found_row END;
EXCEPTION WHEN syntax_error_or_access_rule_violation OR object_not_in_prerequisite_state OR data_exception THEN
    RETURN fallback;
END $$;
