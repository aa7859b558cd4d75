-- c has the columns' current names.
CREATE OR REPLACE FUNCTION rowpost._problems_of_columns(q rowpost._queue, c rowpost._capture)
RETURNS TABLE (severity text, problem text, fix text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    withheld constant text[] := CASE WHEN coalesce(c.columns, c.except_columns) IS NOT NULL THEN _withheld_columns(c) END;
    leave_out text;
    send text;
BEGIN
    IF withheld <> '{}' THEN
        -- The same list again would change nothing, so the fix first gives one that leaves these columns out.
        leave_out := _capture_fix(q, c, c.source);
        c.known_columns := c.known_columns || withheld;
        send := _capture_fix(q, c, c.source);
        RETURN QUERY
        SELECT 'warning', format(CASE WHEN c.columns IS NULL
                THEN 'new columns of %s are not sent: %s. The fix sends them. To leave them out for good, run only its first call'
                ELSE 'columns of %s are not sent, because they were left out under another name: %s. The fix sends them' END,
            _source_name(c), left(string_agg(quote_ident(name), ', '), 1000)), CASE WHEN send LIKE '%;' THEN leave_out || ' ' || send ELSE send END
        FROM unnest(withheld) name;
    END IF;
END $$;
