-- The rows of the problems view. The view tells the kind of a fix by its form: a shell command starts with "rowpost ", and SQL
-- ends with a semicolon and perhaps a comment. So advice in words must have neither form. next_step and alternative are always
-- SQL for the source.
CREATE OR REPLACE FUNCTION rowpost._list_problems()
RETURNS TABLE (severity text, queue text, problem text, fix text, next_step text, alternative text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    q _queue;
BEGIN
    IF to_regtype('rowpost._image') IS NULL THEN
        RETURN QUERY VALUES ('error', NULL, 'the extension hstore was dropped, and with it the data of all events, so captured writes and emit fail',
            'DROP SCHEMA rowpost CASCADE; -- then run rowpost migrate, and create the queues and captures again', NULL, NULL);
        RETURN;
    END IF;
    FOR q IN SELECT * FROM _queue WHERE _may(id, '{monitor,operator,worker,admin}') ORDER BY name LOOP
        RETURN QUERY
        SELECT p.severity, q.name, p.problem, p.fix, p.next_step, p.alternative FROM (
            SELECT * FROM _problems_of_queue(q)
            UNION ALL
            SELECT found.*, NULL, NULL FROM _views_of(q.id) capture JOIN _capture c ON c.id = capture, _problems_of_view(q, c) found
            UNION ALL
            SELECT * FROM _problems_of_endpoints(q)
            UNION ALL
            SELECT *, NULL, NULL FROM _problems_of_schemas(q)
            UNION ALL
            SELECT *, NULL, NULL FROM _problems_of_sequences(q)
            UNION ALL
            SELECT found.*, NULL, NULL FROM _capture c, _problems_of_capture(q, c) found WHERE c.queue_id = q.id AND c.active
            UNION ALL
            SELECT * FROM _problems_of_copies(q)
        ) p ORDER BY array_position('{error,warning}', p.severity);
    END LOOP;
    RETURN QUERY SELECT p.severity, NULL, p.problem, p.fix, NULL, NULL FROM _problems_of_publications() p;
END $$;

-- Quotes an argument of a shell command, if it needs quotes.
CREATE OR REPLACE FUNCTION rowpost._shell_word(word text) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT CASE WHEN word COLLATE "C" ~ '^[A-Za-z0-9_][A-Za-z0-9_.-]*$' THEN word ELSE '''' || replace(word, '''', '''"''"''') || '''' END
$$;
