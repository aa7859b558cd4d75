-- A view and its links are users' code, so they never run in a SECURITY DEFINER function. Definer functions only generate the
-- statements, and _query_view runs them as the caller. They run with a user's search_path, so they qualify every name.

-- Runs a statement over a view under the settings that images are made with. $1 has the images of changed rows.
CREATE OR REPLACE FUNCTION rowpost._query_view(path text, statement text, changed rowpost._image[] DEFAULT '{}') RETURNS SETOF record
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off SET jit = off SET random_page_cost = 1.1
SET max_parallel_workers_per_gather = 0 SET work_mem = '64MB' SET standard_conforming_strings = on
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
SET bytea_output = 'hex' SET lc_monetary = 'C' SET array_nulls = on AS $$
BEGIN
    PERFORM set_config('search_path', path, true);
    RETURN QUERY EXECUTE statement USING changed;
END $$;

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

-- The pieces of a statement over a view, whose alias is "new". in_range admits the keys after one and up to another, and
-- has_key those with these texts. "given" lists the latter as k (c1, c2, ..., key_text, n), and is_given matches one of them.
--
-- has_key uses = ANY for each column, because PostgreSQL applies that beneath a GROUP BY, which it doesn't do with a join.
CREATE OR REPLACE FUNCTION rowpost._view_parts(capture integer, keys text[] DEFAULT NULL, after text[] DEFAULT NULL, last text[] DEFAULT NULL,
    OUT search_path text, OUT source text, OUT key_list text, OUT key_texts text, OUT key_text text, OUT image text, OUT sent_image text,
    OUT in_range text, OUT has_key text, OUT given text, OUT is_given text, OUT sent_key text)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET array_nulls = on
SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    c constant _capture := (SELECT s FROM _capture s WHERE id = capture AND _may(queue_id, '{worker,operator,admin}'));
BEGIN
    SELECT v.search_path INTO STRICT search_path FROM _view v WHERE v.capture_id = c.id;
    source := c.source::text || ' new';
    image := '(OPERATOR(rowpost.#) new.*)::rowpost._image';
    sent_image := _send_sql('(OPERATOR(rowpost.#) new.*)');
    WITH columns AS (
        SELECT *, format('new.%I::%s OPERATOR(%s.=)', name, type, operators) AS equals, format('pg_catalog.format(''%%s'', new.%I)', name) AS own_text,
            CASE cardinality(c.key_names) WHEN 1 THEN keys ELSE ARRAY(SELECT (k::text[])[place] FROM unnest(keys) k) END AS texts
        FROM _view_key_columns(c)
    )
    SELECT string_agg(format('new.%I', name), ', '), format('ARRAY[%s]', string_agg(own_text, ', ')), _key_text_sql(array_agg(own_text)),
        string_agg(format('pg_catalog.num_nulls(new.%I) OPERATOR(pg_catalog.=) 0', name), ' AND '),
        string_agg(CASE cardinality(keys) WHEN 1 THEN format('%s %L::%s', equals, texts[1], type)
            ELSE format('%s ANY (%L::%s[])', equals, texts, type) END, ' AND '),
        format('ROWS FROM (%s, pg_catalog.unnest(%L::text[])) WITH ORDINALITY k (%s, key_text, n)',
            string_agg(format('pg_catalog.unnest(%L::text[])', texts), ', '), keys, string_agg('c' || place, ', ')),
        string_agg(format('%s k.c%s::%s', equals, place, type), ' AND '),
        _send_sql(format('rowpost._image_of(%L, ARRAY[%s])', c.key_names, string_agg('k.c' || place, ', ')))
    INTO key_list, key_texts, key_text, in_range, has_key, given, is_given, sent_key FROM columns;
    IF cardinality(c.key_names) > 1 AND cardinality(keys) > 1 THEN
        has_key := format('%s AND EXISTS (SELECT FROM %s WHERE %s)', has_key, given, is_given);
    END IF;
    IF after IS NOT NULL OR last IS NOT NULL THEN
        in_range := in_range || ' AND ' || _range_sql(c, after, last);
    END IF;
END $$;

-- The last of a view's next keys, or NULL if fewer are left.
CREATE OR REPLACE FUNCTION rowpost._view_range_end(capture integer, after text[], size integer) RETURNS text[]
LANGUAGE sql SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT t.texts FROM _view_parts(capture, after => after) p, _query_view(p.search_path,
        format('SELECT %s FROM (SELECT %s FROM %s WHERE %s ORDER BY %2$s OFFSET %5$s LIMIT 1) new', p.key_texts, p.key_list, p.source, p.in_range, size - 1))
        AS t (texts text[])
$$;

-- The statement that runs a link, and returns the texts of its keys, once each and in order.
CREATE OR REPLACE FUNCTION rowpost._link_sql(c rowpost._capture, l rowpost._link) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET plan_cache_mode = force_generic_plan SET jit = off AS $$
BEGIN
    RETURN (
        SELECT format(E'WITH changed AS MATERIALIZED (SELECT %s FROM pg_catalog.unnest($1) image)
            SELECT key_text FROM (SELECT DISTINCT %s, %s AS key_text FROM (SELECT %s FROM (\n%s\n) link%s) typed WHERE %s) keys ORDER BY %2$s',
            (SELECT string_agg(format('(image OPERATOR(rowpost.->) %L::text)::%s%s AS %1$I', attname, format_type(b.type, b.modifier),
                    ' COLLATE ' || nullif(attcollation, 0)::regcollation::text), ', ' ORDER BY attnum)
                FROM pg_attribute, _base_type(atttypid, atttypmod) b WHERE attrelid = l.base_table AND attname = ANY (l.columns)),
            string_agg('c' || place, ', '), _key_text_sql(array_agg(format('pg_catalog.format(''%%s'', c%s)', place))),
            -- A single key may have any name, but must be the only column.
            string_agg(format('link.%I::%s AS c%s', name, type, place), ', '),
            CASE WHEN count(*) = 1 THEN format(E'SELECT * FROM (\n%s\n) one UNION ALL SELECT NULL WHERE false', rtrim(l.query, E'; \n'))
                ELSE rtrim(l.query, E'; \n') END,
            CASE WHEN count(*) = 1 THEN format(' (%I)', min(name)) END,
            string_agg(format('pg_catalog.num_nulls(c%s) OPERATOR(pg_catalog.=) 0', place), ' AND '))
        FROM _view_key_columns(c));
END $$;
