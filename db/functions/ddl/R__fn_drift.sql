-- Compares a stored capture with its state now (from _followed). Returns each DDL change that made no event, with the narrowest
-- scope that covers it: see _suspect. Whatever changes a value beneath a view may also remove one of the view's rows.
CREATE OR REPLACE FUNCTION rowpost._drift(stored rowpost._capture, c rowpost._capture) RETURNS TABLE (reason text, scope text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    before constant jsonb := stored.observed;
    today constant jsonb := c.observed;
    -- A view that was created again has a new epoch, but its tables keep theirs.
    same_tables constant boolean := jsonb_path_query_array(before, '$.view.tables.*.epoch') = jsonb_path_query_array(today, '$.view.tables.*.epoch')
        AND _is_view(c);
    rewritten boolean;
BEGIN
    IF c.key_lost AND NOT stored.key_lost THEN
        RETURN QUERY VALUES ('its key was not unique for a time', 'extra_rows');
    END IF;
    IF today -> 'view' -> 'outdated' = 'true' AND before -> 'view' -> 'outdated' = 'false' THEN
        RETURN QUERY VALUES ('the view or a table beneath it was altered', 'extra_rows');
    END IF;
    IF before ->> 'since_crash' IS NOT NULL AND before -> 'since_crash' <> today -> 'since_crash' THEN
        RETURN QUERY VALUES ('a crash or a failover emptied an unlogged table', 'extra_rows');
    END IF;
    IF before -> 'epoch' = today -> 'epoch' AND NOT stored.constraints <@ c.constraints THEN
        RETURN QUERY VALUES ('a constraint or a unique index was dropped', 'schema');
    END IF;
    IF before = today THEN
        RETURN;
    ELSIF before -> 'epoch' <> today -> 'epoch' AND NOT same_tables THEN
        RETURN QUERY SELECT 'a column was added or renamed just before or after a restore', 'rows' WHERE NOT before -> 'columns' ?& c.known_columns;
        RETURN;
    END IF;

    RETURN QUERY
    SELECT format(d.reason, coalesce(n.value, o.value) ->> 'name'), CASE WHEN _is_view(c) THEN 'extra_rows' ELSE d.scope END
    FROM jsonb_each(before -> 'members') o FULL JOIN jsonb_each(today -> 'members') n ON n.key = o.key, LATERAL (
        SELECT * FROM (VALUES
            (1, n.key IS NULL, 'partition %s was detached or dropped', 'extra_rows'),
            (2, o.value -> 'triggers' <> n.value -> 'triggers', 'a trigger on %s was disabled or changed', 'extra_rows'),
            (3, o.key IS NULL AND n.value ->> 'file' <> '0' AND _was_attached(n.key::oid), 'partition %s was attached', 'rows'),
            -- Until a table is truncated or rewritten, its relfilenode equals its OID.
            (4, n.value -> 'sees_truncate' = 'false' AND n.value ->> 'file' NOT IN ('0', coalesce(o.value ->> 'file', n.key)),
                'partition %s was truncated or rewritten', 'extra_rows'),
            (5, o.key IS NULL AND NOT _is_view(c), 'partition %s was created', 'schema')
        ) changes (place, applies, reason, scope) WHERE applies ORDER BY place LIMIT 1) d;

    RETURN QUERY
    SELECT format('function %s was replaced', key), 'extra_rows'
    FROM jsonb_each(before -> 'view' -> 'functions') o WHERE o.value <> today -> 'view' -> 'functions' -> key;

    rewritten := EXISTS (
        SELECT FROM jsonb_each(before -> 'members') o WHERE o.value -> 'file' <> today -> 'members' -> o.key -> 'file');
    RETURN QUERY
    SELECT d.reason, CASE
        WHEN d.scope = 'schema' AND NOT (d.changes_fields AND _is_new_to_copy(stored, today, d.name)) THEN 'schema'
        WHEN d.name = ANY (c.key_names) OR _is_view(c) THEN 'extra_rows' ELSE 'rows' END
    FROM _column_drift(before, today, rewritten) d WHERE d.name = ANY (c.known_columns) AND before -> 'epoch' = today -> 'epoch';
    RETURN QUERY
    SELECT format('column %I was dropped', name), 'schema' FROM unnest(_without(stored.known_columns, c.known_columns)) name
    WHERE before -> 'epoch' = today -> 'epoch'
        AND NOT jsonb_path_query_array(today, '$.columns.*.attnum') @> (before -> 'columns' -> name -> 'attnum');
    RETURN QUERY
    SELECT format('in %s, %s', n.value ->> 'name', d.reason), 'extra_rows'
    FROM jsonb_each(before -> 'view' -> 'tables') o JOIN jsonb_each(today -> 'view' -> 'tables') n USING (key),
        _column_drift(o.value, n.value, rewritten) d
    WHERE (d.scope <> 'schema' OR d.changes_fields) AND NOT today -> 'view' -> 'ignored' -> n.key ? d.name;
END $$;

-- Whether a partition was created as a separate table, attached later, and has had rows. ATTACH updates every column's row in
-- pg_attribute, while CREATE ... PARTITION OF writes those rows in the same command as the system columns' rows.
CREATE OR REPLACE FUNCTION rowpost._was_attached(partition oid) RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT NOT EXISTS (
        SELECT FROM pg_attribute own JOIN pg_attribute system ON system.attrelid = own.attrelid AND system.attnum = -1
        WHERE own.attrelid = partition AND own.attnum > 0 AND NOT own.attisdropped AND own.xmin = system.xmin AND own.cmin = system.cmin)
        AND pg_relation_size(partition) > 0
$$;
