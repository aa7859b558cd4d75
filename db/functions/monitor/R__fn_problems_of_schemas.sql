-- The tables that capture_schema has left out, or that were created after it.
CREATE OR REPLACE FUNCTION rowpost._problems_of_schemas(q rowpost._queue) RETURNS TABLE (severity text, problem text, fix text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT 'warning',
        format('the table %s is neither captured nor excepted%s', u.source,
            CASE WHEN NOT keyed THEN '; give it a primary key, or leave it out with the fix' END),
        _capture_schema_fix(q, CASE WHEN keyed THEN u.source END, format('SELECT * FROM rowpost.capture_schema(%L, %L, except_tables => %L);', q.name, s.schema_name,
            ARRAY(SELECT relname::text FROM pg_class WHERE relnamespace = n.oid AND relkind IN ('r', 'p', 'f')
                AND relname = ANY ((s.except_tables || CASE WHEN NOT keyed THEN ARRAY[u.name] END)::name[]) ORDER BY 1)))
    FROM _captured_schema s JOIN pg_namespace n ON n.nspname = s.schema_name,
        _uncaptured(q.id, n.oid, s.except_tables) u JOIN pg_class r ON r.oid = u.source,
        LATERAL (SELECT EXISTS (SELECT FROM _unique_keys(u.source) WHERE flaw IS NULL)
            AND (r.relkind = 'p' OR NOT EXISTS (SELECT FROM pg_inherits WHERE inhparent = r.oid))) k (keyed)
    -- A partitioned table with no key of its own is captured through its partitions.
    WHERE s.queue_id = q.id AND NOT u.excepted AND (r.relkind = 'r' OR keyed)
        AND NOT EXISTS (SELECT FROM _unique_keys(nullif(pg_partition_root(r.oid), u.source)) WHERE flaw IS NULL);
END $$;
