-- The unique indexes of a table. flaw is the reason why one can't be the key, or NULL.
CREATE OR REPLACE FUNCTION rowpost._unique_keys(source regclass)
RETURNS TABLE (index oid, names text[], is_primary boolean, flaw text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN QUERY
    SELECT i.indexrelid, array_agg(a.attname::text ORDER BY k.place), i.indisprimary, CASE
        WHEN NOT i.indimmediate THEN 'deferrable'
        WHEN NOT bool_and(a.attnotnull) THEN 'nullable'
        WHEN NOT bool_and(o.opcdefault AND o.opcmethod = 403 AND k.coll = a.attcollation) THEN 'unusual' END
    FROM pg_index i
    CROSS JOIN unnest(i.indkey::int2[], i.indclass::oid[], i.indcollation::oid[]) WITH ORDINALITY k (attnum, class, coll, place)
    JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.attnum JOIN pg_opclass o ON o.oid = k.class
    WHERE i.indrelid = source AND i.indisunique AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL
    GROUP BY i.indexrelid, i.indisprimary, i.indimmediate;
END $$;

-- What to pass to capture as "key": the columns of a usable unique index, or NULL if the primary key will do or no index will.
CREATE OR REPLACE FUNCTION rowpost._key_argument(source regclass) RETURNS text[]
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT CASE WHEN NOT is_primary THEN names END FROM _unique_keys(source) WHERE flaw IS NULL ORDER BY is_primary DESC, index LIMIT 1
$$;

-- The columns of the requested key, in its index's order. By default it is the primary key, or else another unique set of NOT NULL columns.
-- An empty result means no key: see R__fn_no_key.sql. A deferrable key is none, since two rows may share it for a while.
CREATE OR REPLACE FUNCTION rowpost._choose_key(source regclass, wanted text[]) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    k record;
BEGIN
    SELECT * INTO k FROM _unique_keys(source)
    WHERE CASE WHEN wanted IS NULL THEN flaw IS NULL ELSE names @> wanted AND names <@ wanted END ORDER BY flaw NULLS FIRST, is_primary DESC, index;
    IF NOT FOUND AND coalesce(wanted, '{}') = '{}' OR k.flaw = 'deferrable' THEN
        RETURN '{}';
    ELSIF NOT FOUND OR k.flaw = 'unusual' THEN
        RAISE invalid_table_definition USING MESSAGE = format('table %s has no plain unique index on exactly %s', source, wanted),
            HINT = 'Create one, with no WHERE, expression, operator class or collation of its own, or name another key.';
    ELSIF k.flaw = 'nullable' THEN
        RAISE invalid_table_definition USING MESSAGE = format('the key %s of table %s allows NULL', k.names, source),
            HINT = 'Make its columns NOT NULL, or name another key.';
    END IF;
    RETURN k.names;
END $$;

-- A key's columns, with the type to compare them as and the schema of that type's operators. Naming both keeps a
-- user's overload, cast or domain check from running as the definer.
CREATE OR REPLACE FUNCTION rowpost._key_columns(c rowpost._capture)
RETURNS TABLE (place integer, name text, type text, operators regnamespace)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF _is_view(c) THEN
        RETURN QUERY SELECT * FROM _view_key_columns(c);
        RETURN;
    END IF;
    RETURN QUERY
    SELECT array_position(c.key_names, a.attname::text), a.attname::text COLLATE "default",
        format_type(CASE t.typtype WHEN 'p' THEN (_base_type(a.atttypid, -1)).type ELSE t.oid END, -1), p.oprnamespace::regnamespace
    FROM pg_index i CROSS JOIN unnest(i.indkey::int2[], i.indclass::oid[]) k (attnum, class)
    JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.attnum
    JOIN pg_opclass o ON o.oid = k.class JOIN pg_type t ON t.oid = o.opcintype
    JOIN pg_amop m ON (m.amopfamily, m.amoplefttype, m.amoprighttype, m.amopstrategy) = (o.opcfamily, t.oid, t.oid, 3)
    JOIN pg_operator p ON p.oid = m.amopopr
    WHERE i.indexrelid = (
        SELECT min(index) FROM _unique_keys(c.source) WHERE flaw IS NULL AND names @> c.key_names AND names <@ c.key_names)
    ORDER BY 1;
    IF NOT FOUND THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('%s is no longer a unique, not-null key of %s', c.key_names, c.source),
            HINT = 'See rowpost.problems for the capture call that fixes it.';
    END IF;
END $$;
