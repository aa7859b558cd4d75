-- For verify and repair of a view: the counterparts of the _verify functions for tables. They read the view with the caller's
-- rights. A view's row has no xmin, so its version is a hash of its content.

-- The texts of keys that are given as JSON arrays, in order.
CREATE OR REPLACE FUNCTION rowpost._verify_view_keys(keys jsonb) RETURNS text[]
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT ARRAY(
        SELECT CASE jsonb_array_length(key) WHEN 1 THEN key ->> 0 ELSE ARRAY(SELECT jsonb_array_elements_text(key))::text END
        FROM jsonb_array_elements(keys) key)
$$;

CREATE OR REPLACE FUNCTION rowpost._verify_view_next(capture integer, after text[], size integer) RETURNS TABLE (last text[])
LANGUAGE sql SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT texts FROM _view_range_end(capture, after, size) texts WHERE texts IS NOT NULL
$$;

CREATE OR REPLACE FUNCTION rowpost._verify_view_digest(capture integer, after text[], last text[], columns text[], most bigint)
RETURNS TABLE (total bigint, bytes bigint, hashes numeric)
LANGUAGE sql SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT count(*), coalesce(sum(octet_length(line)), 0), coalesce(sum(hashtextextended(line, (SELECT pg_char_to_encoding(getdatabaseencoding())))), 0)
    FROM _view_parts(capture, after => after, last => last) p, _query_view(p.search_path, format('SELECT ROW(%s)::text FROM %s WHERE %s LIMIT %s',
        (SELECT string_agg(format('new.%I', name), ', ') FROM unnest(columns) name), p.source, p.in_range, most)) AS t (line text)
$$;

CREATE OR REPLACE FUNCTION rowpost._verify_view_rows(capture integer, after text[], last text[]) RETURNS TABLE (version text, image bytea)
LANGUAGE sql SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT md5(t.image), t.image FROM _view_parts(capture, after => after, last => last) p, _query_view(p.search_path,
        format('SELECT %s FROM %s WHERE %s ORDER BY %s', p.sent_image, p.source, p.in_range, p.key_list)) AS t (image bytea)
$$;

-- The FROM clause that joins each given key to its row, if it has one.
CREATE OR REPLACE FUNCTION rowpost._verify_view_join(source text, has_key text, given text, is_given text, key_text text, by_text boolean) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT format('%s LEFT JOIN (SELECT * FROM %s WHERE %s) new ON %s', given, source, has_key,
        is_given || CASE WHEN by_text THEN format(' AND %s OPERATOR(pg_catalog.=) k.key_text', key_text) ELSE '' END)
$$;

CREATE OR REPLACE FUNCTION rowpost._verify_view_find(capture integer, keys jsonb, by_text boolean) RETURNS TABLE (version text, image bytea)
LANGUAGE sql SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT DISTINCT ON (n) md5(document), coalesce(document, key)
    FROM _view_parts(capture, _verify_view_keys(keys)) p, _query_view(p.search_path, format('SELECT k.n, CASE WHEN (%s) IS NOT NULL THEN %s END, %s FROM %s',
            p.key_list, p.sent_image, p.sent_key, _verify_view_join(p.source, p.has_key, p.given, p.is_given, p.key_text, by_text)))
        AS t (n bigint, document bytea, key bytea)
    ORDER BY n
$$;

CREATE OR REPLACE FUNCTION rowpost._verify_view_absent(capture integer, keys jsonb, by_text boolean) RETURNS TABLE (n integer)
LANGUAGE sql SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT t.n::integer - 1 FROM _view_parts(capture, _verify_view_keys(keys)) p, _query_view(p.search_path, format('SELECT k.n FROM %s WHERE (%s) IS NULL',
        _verify_view_join(p.source, p.has_key, p.given, p.is_given, p.key_text, by_text), p.key_list)) AS t (n bigint)
$$;

-- A stale key counts as undelivered too.
CREATE OR REPLACE FUNCTION rowpost._verify_view_undelivered(capture integer, keys jsonb, by_text boolean)
RETURNS TABLE (n integer, first_id bigint, failed boolean)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET enable_nestloop = off SET jit = off AS $$
    SELECT n, coalesce(min(id) FILTER (WHERE NOT failed), min(id)), bool_and(failed) FROM (
        SELECT * FROM _verify_undelivered(capture, keys, by_text)
        UNION ALL
        SELECT place::integer - 1, id, failed FROM unnest(_verify_view_keys(keys)) WITH ORDINALITY k (key_text, place) JOIN (
            SELECT id, unnest(s.keys), false FROM _stale s WHERE capture_id = capture
            UNION ALL
            SELECT id, key_text, true FROM _view_failure WHERE capture_id = capture
        ) unbuilt (id, key_text, failed) USING (key_text)
    ) undelivered (n, id, failed) GROUP BY n
$$;

-- How many changes up to this id haven't had their links run, and the newest of them. Any of them may affect any key.
CREATE OR REPLACE FUNCTION rowpost._verify_view_unlinked(capture integer, up_to bigint) RETURNS TABLE (changes bigint, newest bigint)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
    SELECT count(*), coalesce(max(id), 0) FROM _change
    WHERE link_id = ANY (ARRAY(SELECT l.id FROM _capture_to_verify(capture) c JOIN _link l ON l.capture_id = c.id)) AND id <= up_to
$$;

CREATE OR REPLACE FUNCTION rowpost._verify_view_pending(capture integer, up_to bigint) RETURNS bigint
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
    SELECT _verify_pending(capture, up_to) + (SELECT changes FROM _verify_view_unlinked(capture, up_to))
        + (SELECT coalesce(sum(size), 0) FROM _stale WHERE capture_id = capture AND id <= up_to)
$$;

-- Marks keys as stale. A worker then sends each one's document, or a delete, in order with the key's other events.
CREATE OR REPLACE FUNCTION rowpost._repair_view(capture integer, keys jsonb) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    PERFORM _add_stale(_capture_to_verify(capture), _verify_view_keys(keys), 'r', false, NULL, clock_timestamp());
    RETURN jsonb_array_length(keys);
END $$;
