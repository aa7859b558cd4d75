-- A table's OIDs and xmins can be compared with earlier ones only while this is the same. A restore or pg_upgrade changes it.
CREATE OR REPLACE FUNCTION rowpost._epoch(source regclass) RETURNS text
LANGUAGE sql STABLE
RETURN pg_catalog.concat_ws(' ', source::oid, 'rowpost._capture'::regclass::oid, pg_catalog.current_setting('server_version_num')::integer / 10000);

-- A captured table's name and columns in the catalog now.
CREATE OR REPLACE FUNCTION rowpost._observe_columns(c rowpost._capture) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET plan_cache_mode = force_generic_plan SET jit = off AS $$
BEGIN
    RETURN jsonb_build_object(
        'oid', c.source::oid,
        'epoch', _epoch(c.source),
        'name', _source_name(c),
        'owner', (SELECT relowner FROM pg_class WHERE oid = c.source),
        'columns', (
            SELECT coalesce(jsonb_object_agg(attname, jsonb_strip_nulls(to_jsonb(a) - 'attname')), '{}') FROM (
                SELECT attname, attnum, row_number() OVER (ORDER BY attnum) AS place, xmin::text AS version, atttypid AS type,
                    CASE WHEN atttypid >= 16384 THEN md5(_describe_type(atttypid)::text) END AS inside,
                    CASE WHEN atttypid >= 16384 THEN nullif(_type_fields(atttypid), '{}') END AS fields,
                    nullif(attcollation, 0) AS coll
                FROM pg_attribute WHERE attrelid = c.source AND attnum > 0 AND NOT attisdropped
            ) a),
        'labels', (
            SELECT coalesce(jsonb_object_agg(e.oid, e.enumlabel), '{}')
            FROM pg_attribute a, _enum_values(a.atttypid) e WHERE a.attrelid = c.source AND a.atttypid >= 16384));
END $$;

-- The same, with the files and triggers of the table and its partitions. _drift compares two of these.
CREATE OR REPLACE FUNCTION rowpost._observe(c rowpost._capture) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    today jsonb := _observe_columns(c);
BEGIN
    IF EXISTS (SELECT FROM pg_class WHERE oid = c.source AND relkind = 'v') THEN
        today := today || jsonb_build_object('view', _observe_view(c, today -> 'epoch'));
    END IF;
    IF EXISTS (SELECT FROM _watched_tables(c) m JOIN pg_class r ON r.oid = m WHERE relpersistence = 'u') AND NOT pg_is_in_recovery() THEN
        today := today || jsonb_build_object('since_crash', (SELECT id FROM _since_crash));
    END IF;
    IF EXISTS (SELECT FROM pg_inherits JOIN pg_class r ON r.oid = inhparent WHERE inhparent = c.source AND relkind = 'r') THEN
        today := today || '{"has_children": true}';
    END IF;
    RETURN today || jsonb_build_object(
        'members', (
            SELECT coalesce(jsonb_object_agg(r.oid, jsonb_build_object(
                'name', m::text, 'file', r.relfilenode, 'sees_truncate', _sees_truncate(c, m),
                'triggers', (
                    SELECT string_agg(t.xmin::text, ' ' ORDER BY t.tgname) FROM pg_trigger t
                    WHERE t.tgrelid = m AND starts_with(t.tgname || '_', '!rowpost_' || c.id || '_')))), '{}')
            FROM _watched_tables(c) m JOIN pg_class r ON r.oid = m));
END $$;

-- A table's constraints by OID, and its unique indexes by name, which REINDEX CONCURRENTLY keeps.
CREATE OR REPLACE FUNCTION rowpost._constraints_of(source regclass) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN ARRAY(
        SELECT oid::text FROM pg_constraint WHERE conrelid = source
        UNION ALL
        SELECT relname::text COLLATE "default" FROM pg_index JOIN pg_class r ON r.oid = indexrelid WHERE indrelid = source AND indisunique AND indisvalid
        ORDER BY 1);
END $$;

-- Returns a capture with its column names and key brought up to today's state of the catalog. It stores nothing.
CREATE OR REPLACE FUNCTION rowpost._follow(c rowpost._capture, today jsonb) RETURNS rowpost._capture
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    present constant text[] := _column_names(c.source);
    before constant jsonb := c.observed;
BEGIN
    IF NOT EXISTS (SELECT FROM pg_class WHERE oid = c.source) THEN
        RETURN c;
    END IF;
    c := _follow_names(c, present, before -> 'oid' <> today -> 'oid');
    c.known_columns := _sent_columns(c, present);
    c.key_lost := _has_key(c) AND NOT _is_view(c) AND NOT (c.key_names <@ c.known_columns
        AND EXISTS (SELECT FROM _unique_keys(c.source) WHERE flaw IS NULL AND names @> c.key_names AND names <@ c.key_names));
    c.observed := today;
    RETURN c;
END $$;

-- The same for a stored capture. It observes a table only if the catalog's hash has changed.
CREATE OR REPLACE FUNCTION rowpost._followed(c rowpost._capture) RETURNS rowpost._capture
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    today constant bigint := (SELECT hash FROM _catalog_hashes(ARRAY[c.id]));
BEGIN
    IF today = c.catalog_hash THEN
        RETURN c;
    ELSIF today IS NOT NULL AND NOT current_setting('transaction_read_only')::boolean THEN
        -- A new hash alone, as after a new unique index, must not make a read-only transaction try to store the capture.
        c.catalog_hash := today;
        c.constraints := _constraints_of(c.source);
    END IF;
    RETURN _follow(c, _observe(c));
END $$;
