-- The settings are those under which the trigger wrote the texts.
CREATE OR REPLACE FUNCTION rowpost.to_row(of_table anyelement, texts jsonb) RETURNS anyelement
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp
SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET lc_monetary = 'C' SET array_nulls = on SET xmloption = content AS $$
DECLARE
    relation constant oid := (SELECT typrelid FROM pg_type WHERE oid = pg_typeof(of_table));
    literal text;
    typed_row record;
BEGIN
    IF relation = 0 OR jsonb_typeof(texts) <> 'object' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'to_row needs a table''s type, and the before, after or key of one of its events',
            HINT = 'For example: rowpost.to_row(NULL::orders, after).';
    ELSIF texts IS NULL THEN
        RETURN NULL;
    END IF;
    SELECT '(' || string_agg(coalesce('"' || regexp_replace(texts ->> attname, E'["\\\\]', E'\\&\\&', 'g') || '"', ''), ',' ORDER BY attnum) || ')'
    INTO literal FROM pg_attribute WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped;
    EXECUTE format('SELECT (typed).* FROM (SELECT $1::%s OFFSET 0) cast_once (typed)', pg_typeof(of_table)) INTO typed_row USING literal;
    RETURN typed_row;
END $$;

COMMENT ON FUNCTION rowpost.to_row IS 'Turns an event''s before, after or key into a row of its table: to_row(NULL::orders, after).';
