-- Compares a stored capture with its state now (from _followed). Returns each DDL change that altered rows without an event.
CREATE OR REPLACE FUNCTION rowpost._drift(stored rowpost._capture, c rowpost._capture) RETURNS SETOF text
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
        RETURN NEXT 'its key was not unique for a time';
    END IF;
    IF today -> 'view' -> 'outdated' = 'true' AND before -> 'view' -> 'outdated' = 'false' THEN
        RETURN NEXT 'the view or a table beneath it was altered';
    END IF;
    IF before ->> 'since_crash' IS NOT NULL AND before -> 'since_crash' <> today -> 'since_crash' THEN
        RETURN NEXT 'a crash or a failover emptied an unlogged table';
    END IF;
    IF before = today THEN
        RETURN;
    ELSIF before -> 'epoch' <> today -> 'epoch' AND NOT same_tables THEN
        RETURN QUERY SELECT 'a column was added or renamed just before or after a restore' WHERE NOT before -> 'columns' ?& c.known_columns;
        RETURN;
    END IF;

    RETURN QUERY
    SELECT CASE
        WHEN n.key IS NULL THEN format('partition %s was detached or dropped', o.value ->> 'name')
        WHEN o.key IS NULL AND _was_attached(n.key::oid) THEN format('partition %s was attached', n.value ->> 'name')
        WHEN o.value -> 'triggers' <> n.value -> 'triggers' THEN format('a trigger on %s was disabled or changed', n.value ->> 'name')
        -- Until a table is truncated or rewritten, its relfilenode equals its OID.
        ELSE format('partition %s was truncated or rewritten', n.value ->> 'name') END
    FROM jsonb_each(before -> 'members') o FULL JOIN jsonb_each(today -> 'members') n ON n.key = o.key
    WHERE n.key IS NULL OR o.value -> 'triggers' <> n.value -> 'triggers'
        OR n.value ->> 'file' <> '0' AND (o.key IS NULL AND _was_attached(n.key::oid)
            OR n.value -> 'sees_truncate' = 'false' AND n.value ->> 'file' <> coalesce(o.value ->> 'file', n.key));

    RETURN QUERY
    SELECT format('function %s was replaced', key)
    FROM jsonb_each(before -> 'view' -> 'functions') o WHERE o.value <> today -> 'view' -> 'functions' -> key;

    rewritten := EXISTS (
        SELECT FROM jsonb_each(before -> 'members') o WHERE o.value -> 'file' <> today -> 'members' -> o.key -> 'file');
    RETURN QUERY SELECT _column_drift(before, today, c.known_columns, rewritten) WHERE before -> 'epoch' = today -> 'epoch';
    RETURN QUERY
    SELECT format('in %s, %s', n.value ->> 'name', reason)
    FROM jsonb_each(before -> 'view' -> 'tables') o JOIN jsonb_each(today -> 'view' -> 'tables') n USING (key),
        _column_drift(o.value, n.value, ARRAY(
            SELECT name FROM jsonb_object_keys(n.value -> 'columns') name WHERE NOT today -> 'view' -> 'ignored' -> n.key ? name), rewritten) reason;
END $$;

-- The part of _drift that compares two results of _observe_columns, for the columns with these names.
CREATE OR REPLACE FUNCTION rowpost._column_drift(before jsonb, today jsonb, names text[], rewritten boolean) RETURNS SETOF text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    members constant oid[] := ARRAY(SELECT _members((today ->> 'oid')::oid));
BEGIN
    RETURN QUERY
    SELECT format('column %I was %s', n.key, change) FROM jsonb_each(today -> 'columns') n
    LEFT JOIN jsonb_each(before -> 'columns') o ON o.value -> 'attnum' = n.value -> 'attnum'
    CROSS JOIN LATERAL (SELECT CASE
        WHEN o.key IS NULL THEN CASE
            WHEN rewritten OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = ANY (members) AND attname = n.key AND atthasmissing)
                THEN 'added with a default'
            WHEN before -> 'columns' ? n.key THEN 'dropped and added again' END
        WHEN o.key <> n.key THEN 'renamed'
        WHEN rewritten AND o.value -> 'version' <> n.value -> 'version' THEN 'rewritten'
        WHEN o.value -> 'type' <> n.value -> 'type' OR o.value -> 'inside' <> n.value -> 'inside' THEN 'given another type'
        END) changes (change)
    WHERE change IS NOT NULL AND n.key = ANY (names);

    RETURN QUERY
    SELECT 'a value of an enum was renamed'
    WHERE EXISTS (SELECT FROM jsonb_each(before -> 'labels') o WHERE o.value <> today -> 'labels' -> o.key);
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
