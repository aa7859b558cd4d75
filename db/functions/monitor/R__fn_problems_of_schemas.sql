-- The later tables of captured schemas that no worker is going to capture.
CREATE OR REPLACE FUNCTION rowpost._problems_of_schemas(q rowpost._queue) RETURNS TABLE (severity text, problem text, fix text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT 'warning', format('the table %s is neither captured nor excepted%s', source, CASE
            WHEN original IS NOT NULL THEN format(', and looks like a copy of %s, which the queue doesn''t send whole. If it isn''t to take '
                'that table''s place, capture it with the options that it needs, or leave it out with the fix', original)
            WHEN NOT keyed THEN '; give it a primary key, or leave it out with the fix' END),
        CASE WHEN keyed AND original IS NULL THEN _later_table_fix(q, source) ELSE format('SELECT rowpost.uncapture(%L, %L);', q.name, source) END
    FROM _later_tables(q, NULL) WHERE NOT (follow AND keyed AND original IS NULL);
    -- These have the name of a dropped table, whose options don't fit them.
    RETURN QUERY
    SELECT 'warning', format('the table %s is not captured, because it has no key that the options of the former one allow', r.relation),
        _capture_fix(q, c, r.relation)
    FROM _replacements(q, NULL) r JOIN _capture c ON c.id = r.capture_id
    WHERE NOT c.active AND _next_key(c, r.relation) IS NULL AND r.relation NOT IN (SELECT source FROM _left_out_tables(q));
    RETURN QUERY SELECT * FROM _problems_of_following(q);
END $$;

-- Whether following would capture a table or view again, if it had the rights.
CREATE OR REPLACE FUNCTION rowpost._awaits_grant(q rowpost._queue, c rowpost._capture) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM _tasks_of_capture(q, c) t, _missing_grants(q, t.action, c.id, t.relation, c.captured_by)
        WHERE t.action = 'recapture' AND (NOT c.intact OR t.relation IS DISTINCT FROM c.source));
END $$;

-- The tasks that lack a right, and those that have failed. A capture that is broken has its own problem for a failure.
CREATE OR REPLACE FUNCTION rowpost._problems_of_following(q rowpost._queue) RETURNS TABLE (severity text, problem text, fix text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
BEGIN
    RETURN QUERY
    WITH tasks AS MATERIALIZED (SELECT * FROM _follow_tasks(q))
    SELECT CASE WHEN bool_or(action = 'recapture') THEN 'error' ELSE 'warning' END,
        format('Rowpost lacks the rights to follow the DDL on %s. The fix grants them, if you trust the owners; or the owners can capture them',
            left(string_agg(DISTINCT relation::text, ', '), 1000)),
        string_agg(DISTINCT statement, ' ' ORDER BY statement DESC)
    FROM tasks, _missing_grants(q, action, capture_id, relation, role) statement HAVING count(*) > 0
    UNION ALL
    SELECT 'warning', format('a worker can''t follow the DDL on %s: %s', t.relation, f.last_error), CASE
        WHEN f.was_busy THEN 'End that transaction, which pg_stat_activity shows. Workers keep trying.'
        WHEN t.action = 'add' THEN format('SELECT rowpost.uncapture(%L, %L); -- or capture it', q.name, t.relation)
        WHEN t.action = 'recapture' THEN _capture_fix(q, c, t.relation)
        ELSE 'Mend that. Workers try again after the next DDL.' END
    FROM tasks t JOIN _follow_failure f ON f.queue_id = q.id AND f.action = t.action AND f.relation = t.relation AND f.capture_id IS NOT DISTINCT FROM t.capture_id
    LEFT JOIN _capture c ON c.id = t.capture_id
    WHERE (NOT f.was_busy OR f.attempts > 5) AND (t.action <> 'recapture' OR NOT c.active);
END $$;
