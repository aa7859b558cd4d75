CREATE OR REPLACE FUNCTION rowpost._problems_of_sequences(q rowpost._queue)
RETURNS TABLE (severity text, problem text, fix text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT 'warning', format('role %s may not read these sequences, so after a captured write lastval() fails for them: %s',
            _owner(), left(names, 1000)),
        format('GRANT SELECT ON SEQUENCE %s TO %s;', names, _owner())
    FROM (
        SELECT string_agg(s::text, ', ' ORDER BY s::text) FROM _unreadable_sequences(ARRAY(
            SELECT source FROM _capture WHERE queue_id = q.id AND active
            UNION
            SELECT base_table FROM _link JOIN _capture c ON c.id = capture_id WHERE queue_id = q.id AND active)) s
    ) unreadable (names) WHERE names IS NOT NULL;
END $$;
