-- For workers, whose text is UTF-8 whatever the database's encoding.

CREATE OR REPLACE FUNCTION rowpost._is_portable(image rowpost._image) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN convert_to(format('%s', image), 'UTF8') IS NOT NULL;
EXCEPTION WHEN untranslatable_character OR character_not_in_repertoire THEN
    RETURN false;
END $$;

CREATE OR REPLACE FUNCTION rowpost._from_utf8(bytes bytea) RETURNS text
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN convert_from(bytes, 'UTF8');
EXCEPTION WHEN untranslatable_character THEN
    RETURN regexp_replace(encode(bytes, 'escape'), '(\\[0-7]{3})+', '?', 'g');
END $$;
