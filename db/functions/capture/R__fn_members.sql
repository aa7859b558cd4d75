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

-- The same with inheritance children: all tables that a query of this one reads, but for temporary ones.
CREATE OR REPLACE FUNCTION rowpost._descendants(source regclass) RETURNS SETOF regclass
LANGUAGE plpgsql STABLE ROWS 5 SET search_path = pg_catalog, rowpost, pg_temp SET plan_cache_mode = force_generic_plan SET jit = off AS $$
BEGIN
    RETURN QUERY
    WITH RECURSIVE tree (member) AS (
        SELECT oid FROM pg_class WHERE oid = source
        UNION
        SELECT r.oid FROM tree JOIN pg_inherits i ON i.inhparent = member JOIN pg_class r ON r.oid = i.inhrelid AND r.relpersistence <> 't'
    )
    SELECT member::regclass FROM tree;
END $$;

-- The table or view with this name. Unlike to_regclass, it needs no right on the schema.
CREATE OR REPLACE FUNCTION rowpost._named(schema_name text, table_name text) RETURNS regclass
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN (SELECT oid FROM pg_class WHERE relname = table_name::name AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = schema_name::name));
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
