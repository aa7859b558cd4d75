-- Functions that run for each captured table are in PL/pgSQL. Before version 18, PostgreSQL plans an SQL function at every call.

-- A table with its partitions at every depth. Unlike pg_partition_tree it takes no lock.
CREATE OR REPLACE FUNCTION rowpost._members(source regclass) RETURNS SETOF regclass
LANGUAGE plpgsql STABLE ROWS 5 SET search_path = pg_catalog, rowpost, pg_temp SET plan_cache_mode = force_generic_plan SET jit = off AS $$
BEGIN
    RETURN QUERY
    WITH RECURSIVE tree (member) AS (
        SELECT oid FROM pg_class WHERE oid = source
        UNION ALL
        SELECT r.oid FROM tree JOIN pg_inherits i ON i.inhparent = member JOIN pg_class r ON r.oid = i.inhrelid AND r.relispartition
    )
    SELECT member::regclass FROM tree;
END $$;

CREATE OR REPLACE FUNCTION rowpost._column_names(source regclass) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = source AND attnum > 0 AND NOT attisdropped ORDER BY attnum);
END $$;

-- A table's schema and name, with no quotes. For a dropped table, the name that it had when it was first captured.
CREATE OR REPLACE FUNCTION rowpost._source_name(c rowpost._capture) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN coalesce(
        (SELECT nspname || '.' || relname FROM pg_class r JOIN pg_namespace n ON n.oid = relnamespace WHERE r.oid = c.source),
        c.schema_name || '.' || c.table_name);
END $$;
