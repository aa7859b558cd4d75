-- The context of the transaction's events: the setting rowpost.context, or NULL. It isn't parsed, so no text can fail the write.
CREATE OR REPLACE FUNCTION rowpost._context() RETURNS text
LANGUAGE sql STABLE
RETURN CASE WHEN pg_catalog.octet_length(pg_catalog.current_setting('rowpost.context', true)) > 8192 THEN '{"truncated": true}'
    ELSE nullif(pg_catalog.current_setting('rowpost.context', true), '') END;

-- A context as rowpost.events shows it: as JSON if it is, and otherwise as a string.
CREATE OR REPLACE FUNCTION rowpost._context_json(context text) RETURNS jsonb
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN context::jsonb;
EXCEPTION WHEN data_exception OR program_limit_exceeded OR feature_not_supported THEN
    RETURN to_jsonb(context);
END $$;
