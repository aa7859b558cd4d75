-- For verify and repair of a view: the counterparts of the _verify functions for tables. They read the view with the caller's
-- rights. A view's row has no xmin, so its version is a hash of its content. A key for which the view raises an error
-- is given as a row that is not readable and has no other values. It counts as missing or different.

-- The texts of keys that are given as JSON arrays, in order.
CREATE OR REPLACE FUNCTION rowpost._verify_view_keys(keys jsonb) RETURNS text[]
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT ARRAY(
        SELECT CASE jsonb_array_length(key) WHEN 1 THEN key ->> 0 ELSE ARRAY(SELECT jsonb_array_elements_text(key))::text END
        FROM jsonb_array_elements(keys) key)
$$;

CREATE OR REPLACE FUNCTION rowpost._verify_view_next(capture integer, after text[], size integer) RETURNS TABLE (last text[])
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN QUERY SELECT texts FROM _view_range_end(capture, after, size) texts WHERE texts IS NOT NULL;
END $$;

-- If the view raises an error in the range, it hashes the rows' images instead, which agrees with no copy.
CREATE OR REPLACE FUNCTION rowpost._verify_view_digest(capture integer, after text[], last text[], columns text[], most bigint)
RETURNS TABLE (total bigint, bytes bigint, hashes numeric)
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT t.* FROM _view_parts(capture, after => after, last => last, most => most) p,
        _query_view(_verify_digest_sql(format('SELECT ROW(%s)::text FROM %s OFFSET 0',
            (SELECT string_agg(format('new.%I', name), ', ') FROM unnest(columns) name),
            CASE WHEN columns <@ p.key_names THEN p.key_rows ELSE p.whole_rows END))) AS t (total bigint, bytes bigint, hashes numeric);
EXCEPTION WHEN OTHERS THEN
    IF NOT _is_row_error(capture, SQLSTATE) THEN
        RAISE;
    END IF;
    RETURN QUERY EXECUTE _verify_digest_sql($sql$SELECT encode(image, 'base64') FROM _verify_view_look_up($1, $2, true)$sql$)
        USING capture, _view_keys(capture, after, last, most);
END $$;

CREATE OR REPLACE FUNCTION rowpost._verify_view_rows(capture integer, after text[], last text[])
RETURNS TABLE (version text, image bytea, readable boolean)
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT md5(t.image), t.image, true FROM _view_parts(capture, after => after, last => last) p,
        _query_view(format('SELECT %s FROM %s ORDER BY %s', _send_sql(p.image), p.whole_rows, p.key_list)) AS t (image bytea);
EXCEPTION WHEN OTHERS THEN
    IF NOT _is_row_error(capture, SQLSTATE) THEN
        RAISE;
    END IF;
    RETURN QUERY SELECT * FROM _verify_view_look_up(capture, _view_keys(capture, after, last, NULL), true) f WHERE f.version IS NOT NULL;
END $$;

-- Returns each key's row, in order. For a key with no row, version is NULL and the image has only the key.
CREATE OR REPLACE FUNCTION rowpost._verify_view_look_up(capture integer, keys text[], by_text boolean)
RETURNS TABLE (version text, image bytea, readable boolean)
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET array_nulls = on AS $$
DECLARE
    p constant record := _view_parts(capture);
BEGIN
    RETURN QUERY EXECUTE format($sql$
        SELECT CASE WHEN present OR NOT readable THEN md5(image) END, image, readable
        FROM _find_documents($1, $2, true, $3) JOIN unnest($2) WITH ORDINALITY k (key_text, n) USING (n),
            _image_of($4, CASE cardinality($4) WHEN 1 THEN ARRAY[key_text] ELSE key_text::text[] END) key, LATERAL (SELECT %s) sent (image)
        ORDER BY n
        $sql$, _send_sql('coalesce(document, CASE WHEN readable THEN key ELSE _image_of($5, NULL) || key END)'))
        USING capture, keys, by_text, p.key_names, p.column_names;
END $$;

CREATE OR REPLACE FUNCTION rowpost._verify_view_find(capture integer, keys jsonb, by_text boolean)
RETURNS TABLE (version text, image bytea, readable boolean)
LANGUAGE sql SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT * FROM _verify_view_look_up(capture, _verify_view_keys(keys), by_text)
$$;

CREATE OR REPLACE FUNCTION rowpost._verify_view_absent(capture integer, keys jsonb, by_text boolean) RETURNS TABLE (n integer)
LANGUAGE sql SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT n::integer - 1 FROM _find_documents(capture, _verify_view_keys(keys), false, by_text) WHERE readable AND NOT present
$$;

-- A stale key counts as undelivered too.
CREATE OR REPLACE FUNCTION rowpost._verify_view_undelivered(capture integer, keys jsonb, by_text boolean)
RETURNS TABLE (n integer, first_id bigint, failed boolean)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET enable_nestloop = off SET jit = off AS $$
    SELECT n, coalesce(min(id) FILTER (WHERE NOT failed), min(id)), bool_and(failed) FROM (
        SELECT * FROM _verify_undelivered(capture, keys, by_text)
        UNION ALL
        SELECT place::integer - 1, id, failed FROM unnest(_verify_view_keys(keys)) WITH ORDINALITY k (key_text, place) JOIN (
            SELECT id, unnest(s.keys), false FROM _stale_of(capture) s
            UNION ALL
            SELECT id, key_text, true FROM _view_failure WHERE capture_id = capture
        ) unbuilt (id, key_text, failed) USING (key_text)
    ) undelivered (n, id, failed) GROUP BY n
$$;

-- How many changes up to this id haven't had their links run, and the newest of them. Any of them may affect any key.
CREATE OR REPLACE FUNCTION rowpost._verify_view_unlinked(capture integer, up_to bigint) RETURNS TABLE (changes bigint, newest bigint)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
    SELECT count(*), max(changes.id) FROM _capture_to_verify(capture) c, LATERAL (SELECT id FROM _changes_of(c.id)) changes WHERE changes.id <= up_to
$$;

CREATE OR REPLACE FUNCTION rowpost._verify_view_pending(capture integer, up_to bigint) RETURNS bigint
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
    SELECT _verify_pending(capture, up_to) + (SELECT changes FROM _verify_view_unlinked(capture, up_to))
        + (SELECT coalesce(sum(size), 0) FROM _stale_of(capture) WHERE id <= up_to)
$$;
