-- A view has no old row. With the option remember, some columns of each queued document are kept, and become the "was" of its key's next
-- event. A key's row here is read and written only by the build step that has the key's lane.

-- A key's text may be too long for an index.
CREATE OR REPLACE FUNCTION rowpost._key_digest(key_text text) RETURNS bytea
LANGUAGE sql STABLE
RETURN pg_catalog.sha256(pg_catalog.convert_to(key_text, pg_catalog.getdatabaseencoding()));

-- An expression for what is remembered of the key in the column key_text.
CREATE OR REPLACE FUNCTION rowpost._remembered_sql(capture integer) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT CASE WHEN remember = '{}' THEN 'NULL::_image' ELSE
        format('(SELECT r.image & %L::text[] FROM _remembered r WHERE r.capture_id = %s AND r.digest = _key_digest(key_text))', remember, capture) END
    FROM _view WHERE capture_id = capture
$$;

CREATE OR REPLACE FUNCTION rowpost._remember(capture integer, gone text[], keys text[], documents rowpost._image[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off AS $$
DECLARE
    columns constant text[] := (SELECT remember FROM _view WHERE capture_id = capture);
BEGIN
    IF columns <> '{}' THEN
        DELETE FROM _remembered WHERE capture_id = capture AND digest = ANY (ARRAY(SELECT _key_digest(unnest(gone))));
        INSERT INTO _remembered AS r (capture_id, digest, image)
        SELECT capture, _key_digest(key_text), document & columns FROM unnest(keys, documents) built (key_text, document)
        ON CONFLICT (capture_id, digest) DO UPDATE SET image = excluded.image WHERE NOT r.image = excluded.image;
    END IF;
END $$;

-- For capture_view: the columns in a form that can be compared, or NULL if none were given.
CREATE OR REPLACE FUNCTION rowpost._checked_remember(source regclass, columns text[]) RETURNS text[]
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    name text;
BEGIN
    FOR name IN SELECT unnest(columns) EXCEPT SELECT unnest(_column_names(source)) LOOP
        RAISE undefined_column USING MESSAGE = format('remember names column %L, which view %s doesn''t have', name, source);
    END LOOP;
    RETURN _sorted(columns);
END $$;
