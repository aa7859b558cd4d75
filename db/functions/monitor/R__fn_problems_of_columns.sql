-- c has the columns' current names.
CREATE OR REPLACE FUNCTION rowpost._problems_of_columns(q rowpost._queue, c rowpost._capture)
RETURNS TABLE (severity text, problem text, fix text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    withheld constant text[] := CASE WHEN coalesce(c.columns, c.except_columns) IS NOT NULL THEN _withheld_columns(c) END;
BEGIN
    IF withheld <> '{}' THEN
        c.known_columns := c.known_columns || withheld;
        RETURN QUERY
        SELECT 'warning', format(CASE WHEN c.columns IS NULL
                THEN 'new columns of %s are not sent: %s. The fix sends them, so first add any secret to its except_columns'
                ELSE 'columns of %s are not sent, because they were left out under another name: %s. The fix sends them' END,
            _source_name(c), left(string_agg(quote_ident(name), ', '), 1000)), _capture_fix(q, c, c.source)
        FROM unnest(withheld) name;
    END IF;
END $$;
