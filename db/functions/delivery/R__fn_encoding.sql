-- Workers read and write UTF-8. These functions convert for a database that has another encoding.

CREATE OR REPLACE FUNCTION rowpost._is_portable(image rowpost._image, context text DEFAULT NULL) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN convert_to(concat(image, context), 'UTF8') IS NOT NULL;
EXCEPTION WHEN untranslatable_character OR character_not_in_repertoire THEN
    RETURN false;
END $$;

CREATE OR REPLACE FUNCTION rowpost._from_utf8(bytes bytea) RETURNS text
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN convert_from(bytes, 'UTF8');
EXCEPTION WHEN untranslatable_character THEN
    RETURN regexp_replace(encode(bytes, 'escape'), E'(\\\\[0-7]{3})+', '?', 'g');
END $$;

-- An image in the format of hstore_send, in UTF-8, or NULL if it has a character that Unicode lacks. hstore_send itself is wrong
-- outside a UTF-8 database: it converts the text, but gives the lengths from before the conversion.
CREATE OR REPLACE FUNCTION rowpost._send_utf8(image rowpost._image) RETURNS bytea
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN (
        SELECT int4send(count(*)::integer) || coalesce(string_agg(
            int4send(length(n)) || n || coalesce(int4send(length(v)) || v, int4send(-1)), '' ORDER BY place), '')
        FROM unnest(@ image) WITH ORDINALITY k (name, place), convert_to(name, 'UTF8') n, convert_to(image -> name, 'UTF8') v);
EXCEPTION WHEN untranslatable_character OR character_not_in_repertoire THEN
    RETURN NULL;
END $$;
