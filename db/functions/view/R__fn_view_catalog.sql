-- What the catalog says about a view. None of these functions takes a lock.

CREATE OR REPLACE FUNCTION rowpost._is_view(c rowpost._capture) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN coalesce((c).observed OPERATOR(pg_catalog.?) 'view', false);

-- A view and every relation that it reads, also through other views. Each view comes with its stored query. pg_depend won't do
-- here, because it leaves out system tables.
CREATE OR REPLACE FUNCTION rowpost._view_relations(source regclass) RETURNS TABLE (relation regclass, rule oid, tree text)
LANGUAGE sql STABLE ROWS 10 SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
    WITH RECURSIVE reached (relation) AS (
        SELECT source::oid
        UNION
        SELECT matched[1]::oid FROM reached JOIN pg_class r ON r.oid = relation AND relkind = 'v'
        JOIN pg_rewrite ON ev_class = relation AND ev_type = '1', regexp_matches(ev_action::text, ' :rtekind 0 :relid ([0-9]+) ', 'g') matched
    )
    SELECT relation::regclass, w.oid, w.ev_action::text
    FROM reached JOIN pg_class r ON r.oid = relation LEFT JOIN pg_rewrite w ON ev_class = relation AND ev_type = '1' AND relkind = 'v'
$$;

-- The tables beneath a view, with the columns that it uses. pg_depend doesn't record the use of a whole row, of a table or of a
-- named join, nor the columns behind a virtual one. A system column such as xmin changes with any other.
CREATE OR REPLACE FUNCTION rowpost._view_tables(source regclass) RETURNS TABLE (base_table regclass, used text[])
LANGUAGE sql STABLE ROWS 10 SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
    WITH relations AS (SELECT * FROM _view_relations(source))
    SELECT t.relation, CASE
        WHEN named.needs_all OR EXISTS (
            SELECT FROM relations v WHERE strpos(v.tree, format(' :varattno 0 :vartype %s ', r.reltype)) > 0
                OR strpos(v.tree, ' :varattno 0 :vartype 2249 ') > 0 AND v.tree ~ ' :quals .* :alias [{]ALIAS [^{}]*[}] :rtindex ')
            THEN _sorted(_column_names(t.relation))
        ELSE _sorted(coalesce(named.names, '{}')) END
    FROM relations t JOIN pg_class r ON r.oid = t.relation, LATERAL (
        SELECT array_agg(attname::text) AS names, bool_or(attgenerated = 'v' OR attnum < 0 AND attname <> 'tableoid') AS needs_all
        FROM pg_depend JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
        WHERE classid = 'pg_rewrite'::regclass AND objid = ANY (ARRAY(SELECT rule FROM relations))
            AND refclassid = 'pg_class'::regclass AND refobjid = t.relation
    ) named
    WHERE t.rule IS NULL
$$;

-- The functions in a view whose result can change while its tables don't. may_read is true for those that aren't built in.
CREATE OR REPLACE FUNCTION rowpost._view_functions(source regclass) RETURNS TABLE (name text, may_read boolean)
LANGUAGE sql STABLE ROWS 10 SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
    SELECT p.oid::regprocedure::text, p.oid >= 16384
    FROM _view_relations(source), regexp_matches(tree, ' :(?:funcid|opfuncid) ([0-9]+) ', 'g') matched JOIN pg_proc p ON p.oid = matched[1]::oid
    WHERE provolatile = 'v' OR provolatile = 's'
        AND (p.oid >= 16384 OR proname IN ('now', 'transaction_timestamp', 'statement_timestamp', 'current_setting')
            OR proname = 'age' AND pronargs = 1)
    UNION
    SELECT 'CURRENT_DATE, CURRENT_TIMESTAMP, CURRENT_USER or the like', false FROM _view_relations(source) WHERE strpos(tree, '{SQLVALUEFUNCTION ') > 0
$$;

-- The functions and aggregates that a view calls and that aren't built in, with those that the catalog shows them to call.
CREATE OR REPLACE FUNCTION rowpost._called_functions(source regclass) RETURNS SETOF oid
LANGUAGE sql STABLE ROWS 2 SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
    WITH RECURSIVE reached (class, id) AS (
        SELECT 'pg_rewrite'::regclass::oid, rule FROM _view_relations(source) WHERE rule IS NOT NULL
        UNION
        SELECT refclassid, refobjid FROM reached JOIN pg_depend ON classid = class AND objid = id
        WHERE refclassid IN ('pg_proc'::regclass, 'pg_operator'::regclass)
    )
    SELECT id FROM reached WHERE class = 'pg_proc'::regclass AND id >= 16384
$$;

-- A parsed query without its positions in the statement's text.
CREATE OR REPLACE FUNCTION rowpost._without_positions(tree text) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT regexp_replace(tree, ' :[a-z_]*(location|stmt_len|_start|_end) -?[0-9]+', '', 'g')
$$;

-- A quick test of whether a view, one beneath it or one of their functions has been written to since it was last observed.
CREATE OR REPLACE FUNCTION rowpost._view_was_altered(c rowpost._capture) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    versions constant jsonb := c.observed -> 'view' -> 'versions';
BEGIN
    RETURN EXISTS (SELECT FROM jsonb_each_text(versions -> 'rules') WHERE value <> (SELECT xmin::text FROM pg_rewrite WHERE oid = key::oid))
        OR EXISTS (SELECT FROM jsonb_each_text(versions -> 'functions') WHERE value <> (SELECT xmin::text FROM pg_proc WHERE oid = key::oid));
END $$;

-- A hash of all that a link names in its table and those that it joins. While it is the same, the link still runs.
CREATE OR REPLACE FUNCTION rowpost._link_names(l rowpost._link) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET quote_all_identifiers = off AS $$
    SELECT md5(string_agg(name, ' ' ORDER BY name)) FROM (
        SELECT concat_ws(' ', t, attname) COLLATE "C" FROM unnest(l.joins || l.base_table) t
        LEFT JOIN pg_attribute ON attrelid = t AND attnum > 0 AND NOT attisdropped AND _mentions(l.query, attname)
    ) names (name)
$$;

-- The tables that have a capture's triggers, with their partitions, and beneath a view their inheritance children.
CREATE OR REPLACE FUNCTION rowpost._watched_tables(c rowpost._capture) RETURNS SETOF regclass
LANGUAGE plpgsql STABLE ROWS 5 SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF EXISTS (SELECT FROM pg_class WHERE oid = c.source AND relkind = 'v') THEN
        RETURN QUERY SELECT DISTINCT m FROM _link l, _descendants(l.base_table) m WHERE l.capture_id = c.id;
    ELSE
        RETURN QUERY SELECT * FROM _members(c.source);
    END IF;
END $$;

-- A view's part of _observe:
--   query     a hash of the view's parsed query, and of those beneath it
--   names     a hash of the names of the tables and columns that it uses
--   functions a hash of each function that it calls
--   versions  the xmins of those queries and functions, for _view_was_altered
--   links     for each link that isn't derived, its table's name and _link_names at the last capture_view
--   outdated  true from a change of query or names until the next capture_view
--   ignored   for each link, the columns whose updates can't change a document
--   numbers   for each link, the attnum of each of its columns, under the name that the link has for it
--   tables    for each link, _observe_columns of its table
CREATE OR REPLACE FUNCTION rowpost._observe_view(c rowpost._capture, epoch jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    before constant jsonb := c.observed -> 'view';
    may_read constant boolean := EXISTS (SELECT FROM _view_functions(c.source) f WHERE f.may_read);
    called constant oid[] := ARRAY(SELECT _called_functions(c.source));
    today jsonb;
BEGIN
    SELECT jsonb_build_object(
        'query', (SELECT md5(string_agg(_without_positions(tree), '' ORDER BY relation)) FROM _view_relations(c.source)),
        'functions', (
            SELECT coalesce(jsonb_object_agg(oid::regprocedure, md5((prosrc, _without_positions(prosqlbody::text), proconfig, proisstrict)::text)), '{}')
            FROM pg_proc WHERE oid = ANY (called)),
        'versions', jsonb_build_object(
            'rules', (SELECT jsonb_object_agg(rule, w.xmin::text) FROM _view_relations(c.source) JOIN pg_rewrite w ON w.oid = rule),
            'functions', (SELECT coalesce(jsonb_object_agg(oid, xmin::text), '{}') FROM pg_proc WHERE oid = ANY (called))),
        'links', coalesce(before -> 'links', (
            SELECT coalesce(jsonb_object_agg(s.id, jsonb_build_object('schema', nspname, 'table', relname, 'names', _link_names(s))), '{}')
            FROM _link s JOIN pg_class r ON r.oid = base_table JOIN pg_namespace n ON n.oid = relnamespace WHERE capture_id = c.id AND NOT derived)),
        'names', md5(string_agg(concat(base_table, t.used, l.columns <@ _column_names(base_table)), '' ORDER BY base_table::text COLLATE "C")),
        -- A function may read any column of a table whose link was given.
        'ignored', jsonb_object_agg(l.id, ARRAY(
            SELECT name FROM unnest(_column_names(base_table)) name
            WHERE t.used IS NOT NULL AND (l.derived OR NOT may_read) AND name <> ALL (t.used || l.columns))) FILTER (WHERE l.id IS NOT NULL),
        'tables', jsonb_object_agg(l.id, _observe_columns(jsonb_populate_record(c, jsonb_build_object('source', base_table::oid))))
            FILTER (WHERE l.id IS NOT NULL),
        'numbers', jsonb_object_agg(l.id, (
            SELECT coalesce(jsonb_object_agg(name,
                coalesce(to_jsonb(attnum), CASE WHEN c.observed -> 'epoch' = epoch THEN before -> 'numbers' -> l.id::text -> name END)), '{}')
            FROM unnest(l.columns) name LEFT JOIN pg_attribute ON attrelid = base_table AND attname = name)) FILTER (WHERE l.id IS NOT NULL))
    INTO today FROM _view_tables(c.source) t FULL JOIN (SELECT * FROM _link WHERE capture_id = c.id) l USING (base_table);
    RETURN today || jsonb_build_object('outdated', coalesce(before -> 'outdated' = 'true' OR before -> 'names' <> today -> 'names'
        OR c.observed -> 'epoch' = epoch AND before -> 'query' <> today -> 'query', false));
END $$;

-- The views of a queue whose changes are still to be delivered. Those of a dropped view wait for the next capture_view.
CREATE OR REPLACE FUNCTION rowpost._views_of(queue_id integer) RETURNS SETOF integer
LANGUAGE plpgsql STABLE ROWS 2 SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT c.id FROM _view v JOIN _capture c ON c.id = v.capture_id
    WHERE c.queue_id = _views_of.queue_id AND (c.active OR EXISTS (SELECT FROM pg_class WHERE oid = c.source));
END $$;
