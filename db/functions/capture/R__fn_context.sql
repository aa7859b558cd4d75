-- An event's context is the text of the setting rowpost.context. It is stored in the event's "was" image under the empty name,
-- which no column can have.

-- Adds the transaction's context to an image. It doesn't parse the text, so no text can fail the write.
CREATE OR REPLACE FUNCTION rowpost._with_context(was rowpost._image) RETURNS rowpost._image
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    context constant text := current_setting('rowpost.context', true);
BEGIN
    IF context <> '' THEN
        RETURN coalesce(was, '') || _image_of('{""}', ARRAY[CASE WHEN octet_length(context) > 8192 THEN '{"truncated": true}' ELSE context END]);
    END IF;
    RETURN was;
END $$;

-- A context as rowpost.events shows it: as JSON if it is, and otherwise as a string.
CREATE OR REPLACE FUNCTION rowpost._context_json(context text) RETURNS jsonb
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN context::jsonb;
EXCEPTION WHEN data_exception OR program_limit_exceeded OR feature_not_supported THEN
    RETURN to_jsonb(context);
END $$;
