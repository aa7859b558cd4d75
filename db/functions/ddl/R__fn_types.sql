-- The base type of a domain, through any number of levels. Any other type is returned as it is.
CREATE OR REPLACE FUNCTION rowpost._base_type(INOUT type oid, INOUT modifier integer)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    WHILE (SELECT typtype = 'd' FROM pg_type WHERE oid = type) LOOP
        SELECT typbasetype, typtypmod INTO type, modifier FROM pg_type WHERE oid = type;
    END LOOP;
END $$;

-- The type to use for the same values in a database that doesn't have the domain or enum.
CREATE OR REPLACE FUNCTION rowpost._portable_type(type oid, modifier integer) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN (
        SELECT CASE
            WHEN t.typtype = 'e' THEN 'text'
            WHEN t.typoutput <> 'array_out'::regproc THEN format_type(t.oid, b.modifier)
            WHEN _portable_type(t.typelem, b.modifier) LIKE '%[]' THEN 'text[]'
            ELSE _portable_type(t.typelem, b.modifier) || '[]' END
        FROM _base_type(type, modifier) b JOIN pg_type t ON t.oid = b.type);
END $$;

-- What a worker needs to know of a type to turn its text into JSON.
CREATE OR REPLACE FUNCTION rowpost._describe_type(type oid) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    t pg_type;
BEGIN
    SELECT * INTO t FROM pg_type WHERE oid = (SELECT b.type FROM _base_type(type, -1) b);
    IF t.typoutput = 'array_out'::regproc THEN
        RETURN jsonb_build_object('array', _describe_type(t.typelem),
            'delimiter', (SELECT typdelim::text FROM pg_type WHERE oid = t.typelem));
    ELSIF t.typtype = 'c' THEN
        RETURN jsonb_build_object('fields', ARRAY(
            SELECT jsonb_build_object('name', attname, 'type', _describe_type(atttypid))
            FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped ORDER BY attnum));
    END IF;
    RETURN jsonb_build_object('name', CASE WHEN t.typnamespace = 'pg_catalog'::regnamespace THEN t.typname ELSE 'other' END);
END $$;

-- The transactions that last changed a table's name, its columns, or the fields of composite types at any depth in them.
CREATE OR REPLACE FUNCTION rowpost._type_versions(source regclass) RETURNS SETOF xid
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET plan_cache_mode = force_generic_plan SET jit = off AS $$
BEGIN
    RETURN QUERY
    WITH RECURSIVE parts (type, version) AS (
        SELECT t.oid, t.xmin FROM pg_type t WHERE t.oid = (SELECT reltype FROM pg_class WHERE oid = source)
        UNION ALL
        SELECT inside.* FROM parts p, LATERAL (SELECT * FROM pg_type WHERE oid = p.type OFFSET 0) t, LATERAL (
            SELECT atttypid, a.xmin FROM pg_attribute a WHERE attrelid = t.typrelid AND attnum > 0
            UNION ALL
            SELECT greatest(t.typelem, t.typbasetype), NULL WHERE t.typrelid = 0
        ) inside
        WHERE p.type >= 16384
    )
    SELECT version FROM parts WHERE version IS NOT NULL;
END $$;

-- The fields of the composite types at any depth in a type, each as its type's OID and its number.
CREATE OR REPLACE FUNCTION rowpost._type_fields(type oid) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    t constant pg_type := (SELECT s FROM pg_type s WHERE oid = type AND oid >= 16384);
BEGIN
    IF t.oid IS NULL THEN
        RETURN '{}';
    END IF;
    RETURN _type_fields(greatest(t.typelem, t.typbasetype)) || ARRAY(
        SELECT unnest(concat(t.oid, '.', attnum) || _type_fields(atttypid))
        FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped ORDER BY attnum);
END $$;

-- The values of an enum, or of the enum in an array or a domain.
CREATE OR REPLACE FUNCTION rowpost._enum_values(type oid) RETURNS SETOF pg_catalog.pg_enum
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF type >= 16384 THEN
        RETURN QUERY SELECT e.* FROM pg_type t JOIN pg_enum e ON enumtypid IN (t.oid, t.typelem, t.typbasetype) WHERE t.oid = type;
    END IF;
END $$;
