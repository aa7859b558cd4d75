-- Refuses a view or a key that can't be captured.
CREATE OR REPLACE FUNCTION rowpost._check_view(source regclass, key text[]) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    wrong text;
    key_type regtype;
BEGIN
    IF NOT EXISTS (SELECT FROM pg_class WHERE oid = source AND relkind = 'v' AND relpersistence <> 't') THEN
        RAISE wrong_object_type USING MESSAGE = format('capture_view needs a permanent, plain view, and %s is not one', coalesce(source::text, 'NULL')),
            HINT = 'rowpost.capture takes a table.';
    ELSIF (cardinality(key) BETWEEN 1 AND 32 AND cardinality(key) = cardinality(_sorted(key))) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'key must name 1 to 32 different columns of the view, which identify a row';
    END IF;
    PERFORM _check_range_entries(source);
    PERFORM _check_columns('view', source, key);
    SELECT attname INTO wrong FROM pg_attribute CROSS JOIN _base_type(atttypid, -1) b JOIN pg_type t ON t.oid = b.type
    WHERE attrelid = source AND attname = ANY (key) AND typarray = 0;
    IF FOUND THEN
        RAISE invalid_parameter_value USING MESSAGE = format('column %I of %s is an array, and can''t be part of a view''s key', wrong, source),
            HINT = 'Cast it to text in the view.';
    END IF;
    FOR wrong, key_type IN
        SELECT attname, t.oid FROM pg_attribute CROSS JOIN _base_type(atttypid, -1) b JOIN pg_type t ON t.oid = b.type
        WHERE attrelid = source AND attname = ANY (key) AND has_schema_privilege(typnamespace, 'USAGE')
    LOOP
        BEGIN
            EXECUTE format('SELECT NULL::%s ORDER BY 1', key_type);
        EXCEPTION WHEN undefined_function THEN
            RAISE invalid_parameter_value USING MESSAGE = format('column %I of %s can''t be sorted, and can''t be part of a view''s key', wrong, source),
                HINT = 'Cast it to text in the view.';
        END;
    END LOOP;
END $$;

-- Refuses a view with a kind of FROM item that isn't listed here, since it may read tables that would get no trigger. A release of
-- PostgreSQL may renumber the kinds, so each is known by its number together with its first field.
CREATE OR REPLACE FUNCTION rowpost._check_range_entries(source regclass) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    known constant text[] := '{0 :relid,1 :subquery,2 :jointype,3 :functions,4 :tablefunc,5 :values_lists,6 :ctename,9 :groupexprs}';
    wrong record;
BEGIN
    SELECT relation, matched[2] AS kind INTO wrong
    FROM _view_relations(source), regexp_matches(tree, ' :rtekind (([0-9]+) [^ ]*)', 'g') matched WHERE matched[1] <> ALL (known);
    IF FOUND THEN
        RAISE feature_not_supported USING
            MESSAGE = format('view %s has a kind of FROM item that Rowpost doesn''t know (range entry kind %s)', wrong.relation, wrong.kind),
            HINT = 'A view may read tables, views, subqueries, joins, functions, XMLTABLE, JSON_TABLE, VALUES and WITH queries.';
    END IF;
END $$;

-- Refuses a view that nobody can read whole, because it reads its tables as an owner who can't.
CREATE OR REPLACE FUNCTION rowpost._check_view_owners(source regclass) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    r record;
BEGIN
    FOR r IN
        SELECT v.relation AS view, o.oid::regrole AS owner, t.oid::regclass AS relation, has_any_column_privilege(o.oid, t.oid, 'SELECT') AS may_read,
            t.relrowsecurity AND NOT (o.rolsuper OR o.rolbypassrls) AND (t.relforcerowsecurity OR NOT pg_has_role(o.oid, t.relowner, 'USAGE')) AS hidden
        FROM _view_relations(source) v JOIN pg_class own ON own.oid = v.relation JOIN pg_roles o ON o.oid = own.relowner
        CROSS JOIN regexp_matches(v.tree, ' :rtekind 0 :relid ([0-9]+) ', 'g') matched JOIN pg_class t ON t.oid = matched[1]::oid AND t.oid <> own.oid
        WHERE NOT EXISTS (SELECT FROM pg_options_to_table(own.reloptions) WHERE CASE option_name WHEN 'security_invoker' THEN option_value::boolean END)
    LOOP
        IF NOT r.may_read THEN
            RAISE insufficient_privilege USING MESSAGE = format('role %s owns view %s, but may not read %s', r.owner, r.view, r.relation),
                HINT = format('Run GRANT SELECT ON %s TO %s.', r.relation, r.owner);
        ELSIF r.hidden THEN
            RAISE insufficient_privilege USING
                MESSAGE = format('row-level security hides rows of %s from role %s, which owns view %s', r.relation, r.owner, r.view),
                HINT = 'Give the view an owner to whom it doesn''t apply.';
        END IF;
    END LOOP;
END $$;

-- Refuses a relation beneath a view whose changes triggers can't see.
CREATE OR REPLACE FUNCTION rowpost._check_base_table(source regclass, base_table regclass) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    r constant pg_class := (SELECT c FROM pg_class c WHERE oid = base_table);
    flaw constant text := CASE
        WHEN r.relkind = 'm' THEN 'is a materialized view'
        WHEN r.relkind = 'f' THEN 'is a foreign table'
        WHEN r.relkind NOT IN ('r', 'p') THEN 'is not a table'
        WHEN r.relpersistence = 't' OR r.oid < 16384 OR r.relnamespace = 'rowpost'::regnamespace THEN 'is a temporary, system or Rowpost table'
        WHEN EXISTS (SELECT FROM _descendants(base_table) m JOIN pg_class ON oid = m WHERE relkind = 'f') THEN 'has a foreign table as a partition or a child' END;
BEGIN
    IF flaw IS NOT NULL THEN
        RAISE wrong_object_type USING MESSAGE = format('view %s depends on %s, which %s, so no trigger sees all its changes', source, base_table, flaw),
            HINT = 'Write the view over the tables that store the rows.';
    END IF;
END $$;

-- The text of a call of capture_view, for a hint or a fix.
CREATE OR REPLACE FUNCTION rowpost._capture_view_call(queue text, source text, key text[], links jsonb, replace boolean) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT format('SELECT rowpost.capture_view(%s);', concat_ws(', ', quote_literal(queue), quote_literal(source), 'key => ' || quote_literal(key),
        'links => ' || quote_literal(links::text), CASE WHEN replace THEN 'replace => true' END))
$$;

-- A view's links: those that are given for these tables, and derived ones for all others. Refuses if one is in doubt.
CREATE OR REPLACE FUNCTION rowpost._plan_links(queue text, source regclass, key text[], tables regclass[], queries text[], replace boolean)
RETURNS rowpost._link[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    all_tables constant regclass[] := ARRAY(SELECT base_table FROM _view_tables(source) UNION SELECT unnest(tables));
    links _link[];
    doubts text;
    proposal jsonb;
BEGIN
    PERFORM _check_base_table(source, t) FROM unnest(all_tables) t;
    IF all_tables = '{}' THEN
        RAISE invalid_parameter_value USING MESSAGE = format('view %s reads no table', source), HINT = 'links can name the tables that its functions read.';
    ELSIF cardinality(tables) > (SELECT count(DISTINCT t) FROM unnest(tables) t) THEN
        RAISE invalid_parameter_value USING MESSAGE = 'links names a table twice', HINT = 'Join its queries with UNION.';
    END IF;

    WITH given AS (
        -- A query can't use a column or a table without its name, unless it has * or NATURAL.
        SELECT base_table, query, _sorted(ARRAY(
                SELECT attname::text FROM pg_attribute WHERE attrelid = base_table AND attnum > 0 AND NOT attisdropped AND attgenerated <> 'v'
                    AND (query ~* '[*]|natural' OR _mentions(query, attname)))) AS columns,
            ARRAY(SELECT oid::regclass FROM pg_class WHERE oid = ANY (all_tables) AND _mentions(query, relname)) AS joins, NULL AS doubt
        FROM unnest(tables, queries) g (base_table, query)
    ), planned AS (
        SELECT *, false AS derived FROM given
        UNION ALL
        SELECT *, true FROM _derive_links(source, key) WHERE base_table <> ALL (tables)
    )
    SELECT array_agg((NULL, NULL, base_table, query, derived, columns, joins, '{}', NULL)::_link ORDER BY base_table),
        string_agg(base_table::text || ': ' || doubt, '; ' ORDER BY base_table),
        jsonb_object_agg(base_table, coalesce(query, format('SELECT %s FROM changed JOIN ...',
            (SELECT string_agg(quote_ident(name), ', ') FROM unnest(key) name)))) FILTER (WHERE doubt IS NOT NULL OR NOT derived)
    INTO links, doubts, proposal FROM planned;
    IF doubts IS NOT NULL THEN
        RAISE invalid_table_definition USING
            MESSAGE = format('capture_view can''t be sure which rows of %s a change affects, for %s', source, doubts),
            DETAIL = 'A link gives the view''s keys for the old and new rows in "changed". Too many keys are harmless; too few leave documents stale.',
            HINT = 'Check and complete this call: ' || _capture_view_call(queue, source::text, key, proposal, replace);
    END IF;
    RETURN links;
END $$;

-- Whether a query has this name as a word.
CREATE OR REPLACE FUNCTION rowpost._mentions(query text, name text) RETURNS boolean
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT lower(replace(query, '"', '') COLLATE "C")
        ~ concat('(^|[^a-z0-9_])', regexp_replace(lower(replace(name, '"', '') COLLATE "C"), '([!-/:-@[-^`{-~])', E'\\\\\\1', 'g'), '($|[^a-z0-9_])')
$$;
