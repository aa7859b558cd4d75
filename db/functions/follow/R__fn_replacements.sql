-- Whether workers may take a table for a new version of a captured one: it has the key's columns, and more than half of all.
CREATE OR REPLACE FUNCTION rowpost._can_replace(c rowpost._capture, target regclass) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    present constant text[] := _column_names(target);
BEGIN
    RETURN _is_view(c) OR c.key_names <@ present
        AND (SELECT 2 * count(*) FILTER (WHERE name = ANY (present)) > count(*) FROM jsonb_object_keys(c.observed -> 'columns') name);
END $$;

-- The table or view that has taken the place of a captured one, which was renamed or dropped. It has the name under which the other was
-- first captured, or one that the other had later. A capture that has given its table to another has no source, and only its first name.
-- A table that fails _can_replace is returned only if a person must decide: the copy has its name, or the capture leaves something out.
CREATE OR REPLACE FUNCTION rowpost._replacement(c rowpost._capture) RETURNS regclass
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    named regclass;
    clash regclass;
BEGIN
    IF _named(c.schema_name, c.table_name) = c.source THEN
        RETURN NULL;
    END IF;
    FOR named IN
        SELECT _named(schema_name, table_name) FROM (
            SELECT 0, c.schema_name, c.table_name
            UNION ALL
            SELECT id, shape ->> 'schema', shape ->> 'table' FROM _shape WHERE capture_id = c.id AND c.source IS NOT NULL AND shape -> 'oid' = c.observed -> 'oid'
        ) names (id, schema_name, table_name) GROUP BY schema_name, table_name ORDER BY min(id)
    LOOP
        -- The names that it had after its present one, as in a swap that was undone, don't count.
        EXIT WHEN named = c.source;
        IF EXISTS (SELECT FROM pg_class WHERE oid = named AND CASE WHEN _is_view(c) THEN relkind = 'v' ELSE relkind IN ('r', 'p') END)
            AND NOT EXISTS (
                SELECT FROM _capture o WHERE o.queue_id = c.queue_id AND o.source = named AND o.active
                    AND (_is_view(c) OR _named(o.schema_name, o.table_name) = named)) THEN
            IF _can_replace(c, named) THEN
                RETURN named;
            END IF;
            clash := coalesce(clash, CASE WHEN named = _named(c.schema_name, c.table_name) OR _leaves_out(c) THEN named END);
        END IF;
    END LOOP;
    RETURN clash;
END $$;

-- Those of all of a queue's captures, or of one. In a followed schema, a dropped table's capture has ended. If it left anything
-- out, it waits for a table of its name. Otherwise such a table is a later table like any other, unless it is captured already or
-- fails _can_replace.
CREATE OR REPLACE FUNCTION rowpost._replacements(q rowpost._queue, capture integer) RETURNS TABLE (capture_id integer, relation regclass)
LANGUAGE plpgsql STABLE ROWS 2 SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
BEGIN
    RETURN QUERY
    WITH moved AS MATERIALIZED (
        SELECT c.id FROM _capture c LEFT JOIN pg_class r ON r.oid = c.source LEFT JOIN pg_namespace n ON n.oid = relnamespace
        WHERE c.queue_id = q.id AND (capture IS NULL OR c.id = capture) AND CASE
            WHEN c.active THEN (c.table_name::name, c.schema_name::name) IS DISTINCT FROM (relname, nspname)
            ELSE r.oid IS NULL AND NOT _is_view(c) AND (_call_for(q, c.schema_name)).follow END
    )
    SELECT c.id, named FROM moved JOIN _capture c USING (id), _replacement(c) named
    WHERE named IS NOT NULL AND (c.active OR _leaves_out(c) OR _is_captured(q, named) OR NOT _can_replace(c, named));
END $$;

-- The key that a capture gets on this table: the one that it has, or else the primary key. It is NULL if there is neither, or if that
-- would send a column that is left out. A capture with no key stays so.
CREATE OR REPLACE FUNCTION rowpost._next_key(c rowpost._capture, target regclass) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN CASE WHEN NOT _has_key(c) THEN c.key_names ELSE (
        SELECT names FROM _unique_keys(target), LATERAL (SELECT names @> c.key_names AND names <@ c.key_names) k (is_same)
        WHERE flaw IS NULL AND (is_same OR is_primary) AND names <@ _sent_columns(c, _column_names(target)) ORDER BY is_same DESC LIMIT 1) END;
END $$;

-- The links that were given for a view, for the view target. Each is for the table that now has its table's name, unless the view still
-- reads the former one. in_doubt is whether it names a table or a column that has another name now.
CREATE OR REPLACE FUNCTION rowpost._given_links(c rowpost._capture, target regclass) RETURNS TABLE (base_table regclass, query text, in_doubt boolean)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    read constant regclass[] := ARRAY(SELECT t.base_table FROM _view_tables(target) t);
    given _link[] := '{}';
    l _link;
BEGIN
    FOR l IN SELECT * FROM _link WHERE capture_id = c.id AND NOT derived LOOP
        IF l.base_table <> ALL (read) THEN
            l.base_table := coalesce(_named(c.observed #>> ARRAY['view', 'links', l.id::text, 'schema'],
                c.observed #>> ARRAY['view', 'links', l.id::text, 'table']), l.base_table);
        END IF;
        IF EXISTS (SELECT FROM pg_class WHERE oid = l.base_table) THEN
            given := given || l;
        END IF;
    END LOOP;
    FOREACH l IN ARRAY given LOOP
        l.joins := ARRAY(SELECT oid FROM pg_class WHERE oid = ANY (read || ARRAY(SELECT g.base_table FROM unnest(given) g)) AND _mentions(l.query, relname));
        RETURN QUERY VALUES (l.base_table, l.query, (c.observed #>> ARRAY['view', 'links', l.id::text, 'names'] <> _link_names(l)) IS TRUE);
    END LOOP;
END $$;
