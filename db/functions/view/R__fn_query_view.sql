-- A view and its links are users' code, so they never run in a SECURITY DEFINER function. Definer functions only generate the
-- statements, and the caller runs them. A statement has two levels: _run_view computes rows under the capture's settings, and
-- _query_view turns them into text under those of images. The inner level has a user's search_path, so it qualifies every name.

-- Runs the outer level. $1 has the images of changed rows.
CREATE OR REPLACE FUNCTION rowpost._query_view(statement text, changed rowpost._image[] DEFAULT '{}') RETURNS SETOF record
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off SET jit = off SET random_page_cost = 1.1
SET max_parallel_workers_per_gather = 0 SET work_mem = '64MB' SET standard_conforming_strings = on
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
SET bytea_output = 'hex' SET lc_monetary = 'C' SET array_nulls = on AS $$
BEGIN
    RETURN QUERY EXECUTE statement USING changed;
END $$;

-- Runs the inner level to its end. row_type is a NULL of the result's type.
CREATE OR REPLACE FUNCTION rowpost._run_view(settings jsonb, statement text, changed rowpost._image[], row_type anyelement)
RETURNS SETOF anyelement
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    former constant jsonb := _change_settings(settings);
BEGIN
    RETURN QUERY EXECUTE statement USING changed;
    PERFORM rowpost._change_settings(former);
END $$;

-- For the outer level: a FROM item "new" with the result of an inner statement that returns the view's key columns.
CREATE OR REPLACE FUNCTION rowpost._key_rows_sql(c rowpost._capture, statement text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN (
        SELECT format('_run_view(%L, %L, $1, NULL::record) AS new (%s)', _view_settings(c), statement,
            string_agg(format('%I %s%s', name, type, _collate_sql(attcollation)), ', ' ORDER BY place))
        FROM _view_key_columns(c) JOIN pg_attribute ON attrelid = c.source AND attname = name);
END $$;

CREATE OR REPLACE FUNCTION rowpost._collate_sql(collation_id oid) RETURNS text
LANGUAGE sql STABLE
RETURN ' COLLATE ' OPERATOR(pg_catalog.||) nullif(collation_id, 0)::regcollation::text;

-- A view's key columns, in the form of _key_columns.
CREATE OR REPLACE FUNCTION rowpost._view_key_columns(c rowpost._capture)
RETURNS TABLE (place integer, name text, type text, operators regnamespace)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    IF NOT c.key_names <@ _column_names(c.source) THEN
        RAISE undefined_table USING MESSAGE = format('view %s was dropped, or has lost a column of its key', _source_name(c));
    END IF;
    RETURN QUERY
    SELECT array_position(c.key_names, a.attname::text), a.attname::text COLLATE "default", format_type(t.oid, -1), coalesce((
            SELECT oprnamespace FROM pg_operator WHERE (oprname, oprleft, oprright, oprnamespace) = ('=', t.oid, t.oid, t.typnamespace)),
        'pg_catalog'::regnamespace)::regnamespace
    FROM pg_attribute a CROSS JOIN _base_type(a.atttypid, -1) b JOIN pg_type t ON t.oid = b.type
    WHERE a.attrelid = c.source AND a.attname = ANY (c.key_names) ORDER BY 1;
END $$;

-- The expression for a key's text, from those for its columns' texts: one value's own text, or else an array's.
CREATE OR REPLACE FUNCTION rowpost._key_text_sql(texts text[]) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT format(CASE cardinality(texts) WHEN 1 THEN '(%s) COLLATE "C"' ELSE 'ARRAY[%s]::text COLLATE "C"' END, array_to_string(texts, ', '))
$$;

-- The reverse: the texts of a key's columns.
CREATE OR REPLACE FUNCTION rowpost._key_texts(key_text text, columns integer) RETURNS text[]
LANGUAGE sql STABLE
RETURN CASE WHEN columns OPERATOR(pg_catalog.=) 1 THEN ARRAY[key_text] ELSE key_text::text[] END;

-- The pieces of an outer statement over a view, whose alias is "new". The FROM items whole_rows and key_rows have the rows with
-- these keys, or else those after one key and up to another: no more than "most", and with "skip" those that follow so many in key
-- order. "given" lists the keys as k (c1, c2, ..., key_text, n), and is_given matches one of them.
--
-- Keys are tested with = ANY for each column, because PostgreSQL applies that beneath a GROUP BY, which it doesn't do with a join.
CREATE OR REPLACE FUNCTION rowpost._view_parts(capture integer, keys text[] DEFAULT NULL, after text[] DEFAULT NULL, last text[] DEFAULT NULL,
    skip bigint DEFAULT NULL, most bigint DEFAULT NULL,
    OUT whole_rows text, OUT key_rows text, OUT column_names text[], OUT key_names text[], OUT key_list text, OUT key_texts text,
    OUT key_text text, OUT image text, OUT given text, OUT is_given text)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET array_nulls = on
SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    c constant _capture := _view_to_read(capture);
    has_key text;
    typed_keys text;
    clauses text;
BEGIN
    column_names := c.known_columns;
    key_names := c.key_names;
    image := '(OPERATOR(rowpost.#) new.*)::rowpost._image';
    WITH columns AS (
        SELECT *, format('new.%I::%s OPERATOR(%s.=)', name, type, operators) AS equals, format('pg_catalog.format(''%%s'', new.%I)', name) AS own_text,
            CASE cardinality(c.key_names) WHEN 1 THEN keys ELSE ARRAY(SELECT (k::text[])[place] FROM unnest(keys) k) END AS texts
        FROM _view_key_columns(c)
    )
    SELECT string_agg(format('new.%I', name), ', '), string_agg(format('new.%I::%s', name, type), ', '),
        format('ARRAY[%s]', string_agg(own_text, ', ')), _key_text_sql(array_agg(own_text)),
        string_agg(CASE cardinality(keys) WHEN 1 THEN format('%s %L::%s', equals, texts[1], type)
            ELSE format('%s ANY (%L::%s[])', equals, texts, type) END, ' AND '),
        format('ROWS FROM (%s, pg_catalog.unnest(%L::text[])) WITH ORDINALITY k (%s, key_text, n)',
            string_agg(format('pg_catalog.unnest(%L::text[])', texts), ', '), keys, string_agg('c' || place, ', ')),
        string_agg(format('%s k.c%s::%s', equals, place, type), ' AND ')
    INTO key_list, typed_keys, key_texts, key_text, has_key, given, is_given FROM columns;
    IF cardinality(c.key_names) > 1 AND cardinality(keys) > 1 THEN
        has_key := format('%s AND EXISTS (SELECT FROM %s WHERE %s)', has_key, given, is_given);
    END IF;
    clauses := concat('FROM ', c.source, ' new WHERE ', CASE WHEN keys IS NULL THEN _view_range_sql(c, after, last) ELSE has_key END,
        ' ORDER BY ' || key_list || ' OFFSET ' || skip, ' LIMIT ' || most);
    whole_rows := format('_run_view(%L, %L, $1, NULL::%s) new', _view_settings(c), 'SELECT new.* ' || clauses, c.source);
    key_rows := _key_rows_sql(c, format('SELECT %s %s', typed_keys, clauses));
END $$;

-- The capture, if the caller may read its view through Rowpost.
CREATE OR REPLACE FUNCTION rowpost._view_to_read(capture integer) RETURNS rowpost._capture
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    c _capture;
BEGIN
    SELECT s.* INTO STRICT c FROM _capture s JOIN _view ON capture_id = s.id WHERE s.id = capture AND _may(queue_id, '{worker,operator,admin}');
    RETURN c;
END $$;

-- The condition that the key of "new" has no NULL, and comes after one key and up to another. A NULL bound is no limit.
CREATE OR REPLACE FUNCTION rowpost._view_range_sql(c rowpost._capture, after text[], last text[]) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN (SELECT string_agg(format('pg_catalog.num_nulls(new.%I) OPERATOR(pg_catalog.=) 0 AND ', name), '') FROM unnest(c.key_names) name)
        || _range_sql(c, after, last);
END $$;
