-- Lists a view's keys in order, for a backfill or verify. If the view raises an error for one row, it lists none. Then its possible
-- keys are taken from its tables, and looked up in the view in smaller and smaller groups.

-- The keys in a range, as a definer reads them from the table whose plain columns they are. NULL if there is no such table that
-- Rowpost may read. The result is a JSON array, with an array of texts for each key.
CREATE OR REPLACE FUNCTION rowpost._keys_in_table(capture integer, after text[], last text[], most bigint) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off SET jit = off
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
SET bytea_output = 'hex' SET lc_monetary = 'C' SET array_nulls = on AS $$
DECLARE
    c constant _capture := _view_to_read(capture);
    traced constant record := _trace_query(_query_tree(c.source), '[]', '');
    root record;
    keys jsonb;
BEGIN
    -- With equal types, no cast runs.
    SELECT min(l.base_table::oid) AS relation, string_agg(format('new.%I AS %I', own.attname, k.name), ', ' ORDER BY place) AS columns INTO root
    FROM unnest(c.key_names) WITH ORDINALITY k (name, place) JOIN pg_attribute a ON a.attrelid = c.source AND a.attname = k.name
    CROSS JOIN jsonb_extract_path(traced.result, a.attnum::text) col
    JOIN _link l ON l.capture_id = c.id AND l.base_table = (traced.reads ->> (col ->> 'read'))::oid
    JOIN pg_attribute own ON own.attrelid = l.base_table AND own.attname = col ->> 'name' AND (own.atttypid, own.attcollation) = (a.atttypid, a.attcollation)
    WHERE has_table_privilege(l.base_table, 'SELECT') AND NOT row_security_active(l.base_table)
    HAVING count(*) = cardinality(c.key_names) AND count(DISTINCT col -> 'read') = 1;
    IF FOUND THEN
        EXECUTE format('SELECT coalesce(jsonb_agg(texts), ''[]'') FROM (SELECT %s FROM (SELECT %s FROM %s new) new WHERE %s ORDER BY %s LIMIT $1) keys (texts)',
            _key_sql(c), root.columns, root.relation::regclass, _view_range_sql(c, after, last), _order_sql(c)) INTO keys USING most;
    END IF;
    RETURN keys;
END $$;

-- The outer statement that lists the keys in a range by running each link for all rows of its table.
CREATE OR REPLACE FUNCTION rowpost._keys_by_links_sql(capture integer, after text[], last text[], most bigint) RETURNS text
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    c constant _capture := _view_to_read(capture);
    links constant text := (
        SELECT string_agg(format('(%s)', _link_keys_sql(c, l, format('NOT MATERIALIZED (SELECT %s FROM %s new)',
            (SELECT string_agg(format('new.%I', name), ', ') FROM unnest(l.columns) name), l.base_table))), ' UNION ')
        FROM _link l WHERE capture_id = c.id);
BEGIN
    RETURN format('SELECT %s FROM %s', _key_sql(c), _key_rows_sql(c, format('SELECT * FROM (%s) new WHERE %s ORDER BY %s LIMIT %s',
        links, _view_range_sql(c, after, last), _order_sql(c), coalesce(most::text, 'ALL'))));
END $$;

-- The first keys in a range that the view may have, in order. A key may come twice.
CREATE OR REPLACE FUNCTION rowpost._possible_keys(capture integer, after text[], last text[], most bigint) RETURNS SETOF text[]
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    keys constant jsonb := _keys_in_table(capture, after, last, most);
BEGIN
    IF keys IS NULL THEN
        RETURN QUERY SELECT * FROM _query_view(_keys_by_links_sql(capture, after, last, most)) AS t (texts text[]);
    ELSE
        RETURN QUERY SELECT ARRAY(SELECT jsonb_array_elements_text(key)) FROM jsonb_array_elements(keys) key;
    END IF;
END $$;

-- The end of a range with at most this many of a view's next keys, or NULL if fewer are left.
CREATE OR REPLACE FUNCTION rowpost._view_range_end(capture integer, after text[], size integer) RETURNS text[]
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN (
        SELECT t.texts FROM _view_parts(capture, after => after, skip => size - 1, most => 1) p,
            _query_view(format('SELECT %s FROM %s', p.key_texts, p.key_rows)) AS t (texts text[]));
EXCEPTION WHEN OTHERS THEN
    IF NOT _is_row_error(capture, SQLSTATE) THEN
        RAISE;
    END IF;
    RETURN (SELECT texts FROM _possible_keys(capture, after, NULL, size) texts OFFSET size - 1);
END $$;

-- The texts of the keys in a range for which the view has a row or raises an error, in order. "most" may be NULL.
CREATE OR REPLACE FUNCTION rowpost._view_keys(capture integer, after text[], last text[], most bigint) RETURNS text[]
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    keys text[];
BEGIN
    RETURN ARRAY(
        SELECT t.key_text FROM _view_parts(capture, after => after, last => last, most => most) p,
            _query_view(format('SELECT %s FROM %s ORDER BY %s', p.key_text, p.key_rows, p.key_list)) AS t (key_text text));
EXCEPTION WHEN OTHERS THEN
    IF NOT _is_row_error(capture, SQLSTATE) THEN
        RAISE;
    END IF;
    keys := ARRAY(
        SELECT CASE cardinality(texts) WHEN 1 THEN texts[1] ELSE texts::text END
        FROM _possible_keys(capture, after, last, most) WITH ORDINALITY k (texts, place) GROUP BY texts ORDER BY min(place));
    RETURN ARRAY(SELECT keys[n] FROM _find_documents(capture, keys, false, true) WHERE present OR NOT readable ORDER BY n);
END $$;
