-- A pattern is an event's type, or the start of one followed by *.
CREATE OR REPLACE FUNCTION rowpost._check_type_patterns(patterns text[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    pattern text;
BEGIN
    IF patterns IS NULL OR cardinality(patterns) NOT BETWEEN 1 AND 1000 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'types must list 1 to 1000 types', HINT = 'For example: ''{order.*, user.created}''.';
    END IF;
    FOREACH pattern IN ARRAY patterns LOOP
        IF pattern IS NULL OR length(pattern) NOT BETWEEN 1 AND 1000 THEN
            RAISE invalid_parameter_value USING MESSAGE = 'each of the types must have 1 to 1000 characters';
        ELSIF strpos(pattern, '*') NOT IN (0, length(pattern)) THEN
            RAISE invalid_parameter_value USING MESSAGE = format('type %L has a * before its end', pattern),
                HINT = 'Only the last character may be a *, as in order.*.';
        END IF;
    END LOOP;
END $$;
