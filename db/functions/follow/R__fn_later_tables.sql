CREATE OR REPLACE FUNCTION rowpost._is_system_schema(name text) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN name OPERATOR(pg_catalog.~) '^(pg_.*|information_schema|rowpost|rowpost_target)$';

-- Whether a call of capture_schema is for the schema with this name.
CREATE OR REPLACE FUNCTION rowpost._covers(s rowpost._captured_schema, name text) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN CASE WHEN s.is_prefix THEN starts_with(name, left(s.schema_name, -1)) AND NOT _is_system_schema(name) ELSE name = s.schema_name END;
END $$;

-- The call of capture_schema that decides for a schema: its own, or else the one with the longest prefix.
CREATE OR REPLACE FUNCTION rowpost._call_for(q rowpost._queue, name text) RETURNS rowpost._captured_schema
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN (SELECT s FROM _captured_schema s WHERE queue_id = q.id AND _covers(s, name) ORDER BY is_prefix, length(schema_name) DESC LIMIT 1);
END $$;

CREATE OR REPLACE FUNCTION rowpost._is_captured(q rowpost._queue, relation regclass) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN EXISTS (SELECT FROM _capture WHERE queue_id = q.id AND source = relation AND active);
END $$;

-- Those of these tables that a queue doesn't capture, by themselves or as partitions. Parents come before their partitions.
CREATE OR REPLACE FUNCTION rowpost._uncaptured(q rowpost._queue, tables oid[]) RETURNS TABLE (source regclass, left_out text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
BEGIN
    RETURN QUERY
    WITH lines AS MATERIALIZED (
        SELECT t, ARRAY(SELECT t UNION SELECT pg_partition_ancestors(t)::oid) AS line FROM unnest(tables) t
    ), listed AS MATERIALIZED (SELECT * FROM _left_out_tables(q))
    SELECT t::regclass, (SELECT why FROM listed l WHERE l.source = ANY (line) ORDER BY why = 'excepted' DESC, why LIMIT 1)
    FROM lines
    WHERE NOT EXISTS (SELECT FROM _capture c WHERE c.queue_id = q.id AND c.source = ANY (line::regclass[]) AND c.active)
        -- An extension fills its own tables.
        AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = t AND deptype = 'e')
    ORDER BY cardinality(line), (SELECT (relnamespace, relname) FROM pg_class WHERE oid = t);
END $$;

-- The tables in a queue's captured schemas that are neither captured nor left out, and take no other's place. With a table, only that one.
CREATE OR REPLACE FUNCTION rowpost._later_tables(q rowpost._queue, wanted regclass)
RETURNS TABLE (source regclass, follow boolean, captured_by text, keyed boolean, original text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    namespaces constant oid[] := ARRAY(SELECT n.oid FROM _captured_schema s, pg_namespace n WHERE s.queue_id = q.id AND _covers(s, nspname));
    tables oid[];
BEGIN
    IF wanted IS NOT NULL THEN
        tables := ARRAY(SELECT oid FROM pg_class WHERE oid = wanted AND relnamespace = ANY (namespaces) AND relkind IN ('r', 'p'));
    ELSIF namespaces <> '{}' THEN
        tables := ARRAY(
            WITH captured AS MATERIALIZED (SELECT c.source::oid FROM _capture c WHERE queue_id = q.id AND active AND c.source IS NOT NULL)
            SELECT oid FROM pg_class WHERE relnamespace = ANY (namespaces) AND relkind IN ('r', 'p') AND oid NOT IN (TABLE captured)
                AND (NOT relispartition OR pg_partition_root(oid)::oid NOT IN (TABLE captured)));
    END IF;
    IF tables <> '{}' THEN
        RETURN QUERY
        SELECT u.source, s.follow, s.captured_by, k.keyed, _original_of(q, u.source)
        FROM _uncaptured(q, tables) u JOIN pg_class r ON r.oid = u.source JOIN pg_namespace n ON n.oid = relnamespace, _call_for(q, nspname) s,
            LATERAL (SELECT EXISTS (SELECT FROM _unique_keys(u.source) WHERE flaw IS NULL)) k (keyed)
        -- A partitioned table with no key of its own is captured through its partitions.
        WHERE u.left_out IS NULL AND (r.relkind = 'r' OR k.keyed) AND u.source NOT IN (SELECT relation FROM _replacements(q, NULL))
            AND NOT EXISTS (SELECT FROM pg_partition_ancestors(r.oid) a, _unique_keys(a) WHERE a <> r.oid AND flaw IS NULL);
    END IF;
END $$;
