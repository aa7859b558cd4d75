-- A table with its partitions at every depth. Unlike pg_partition_tree it takes no lock.
CREATE OR REPLACE FUNCTION rowpost._members(source regclass) RETURNS SETOF regclass
LANGUAGE sql STABLE ROWS 5 SET search_path = pg_catalog, rowpost, pg_temp AS $$
    WITH RECURSIVE tree (member) AS (
        SELECT oid FROM pg_class WHERE oid = source
        UNION ALL
        SELECT r.oid FROM tree JOIN pg_inherits i ON i.inhparent = member JOIN pg_class r ON r.oid = i.inhrelid AND r.relispartition
    )
    SELECT member::regclass FROM tree
$$;

CREATE OR REPLACE FUNCTION rowpost._column_names(source regclass) RETURNS text[]
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = source AND attnum > 0 AND NOT attisdropped ORDER BY attnum)
$$;

-- A table's schema and name, with no quotes. For a dropped table, the name that it had when it was first captured.
CREATE OR REPLACE FUNCTION rowpost._source_name(c rowpost._capture) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT coalesce(
        (SELECT nspname || '.' || relname FROM pg_class r JOIN pg_namespace n ON n.oid = relnamespace WHERE r.oid = c.source),
        c.schema_name || '.' || c.table_name)
$$;
