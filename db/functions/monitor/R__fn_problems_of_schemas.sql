-- The later tables of captured schemas that no worker is going to capture.
CREATE OR REPLACE FUNCTION rowpost._problems_of_schemas(q rowpost._queue) RETURNS TABLE (severity text, problem text, fix text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT 'warning', format('the table %s is neither captured nor excepted%s', source, CASE
            WHEN original IS NOT NULL THEN format(', and looks like a copy of %s, which the queue doesn''t send whole. If it isn''t to take '
                'that table''s place, leave it out with the fix, or send it, adding the options that it needs: %s', original, _later_table_fix(q, source))
            WHEN NOT keyed THEN '; give it a primary key, or leave it out with the fix'
                || CASE WHEN q.sink_needs_key THEN '' ELSE '. To send it with no key: ' || _later_table_fix(q, source) END END),
        CASE WHEN keyed AND original IS NULL THEN _later_table_fix(q, source) ELSE format('SELECT rowpost.uncapture(%L, %L);', q.name, source) END
    FROM _later_tables(q, NULL) WHERE NOT (follow AND keyed AND original IS NULL);
    -- These have the name of a dropped table, whose options don't fit them.
    RETURN QUERY
    SELECT 'warning', format('the table %s is not captured, because it has no key that the options of the former one allow', r.relation),
        _capture_fix(q, c, r.relation)
    FROM _replacements(q, NULL) r JOIN _capture c ON c.id = r.capture_id
    WHERE NOT c.active AND _can_replace(c, r.relation) AND _next_key(c, r.relation) IS NULL AND r.relation NOT IN (SELECT source FROM _left_out_tables(q));
    -- A capture whose table was dropped, and that hasn't ended, has its own problem.
    RETURN QUERY
    SELECT 'warning', format('the table %s has the former name of %s, but lacks its key or too many of its columns, so it hasn''t taken its place. '
            'Give it another name, or leave it out with the fix. To have it overwrite the other''s copy instead: %s',
            r.relation, CASE WHEN c.active THEN _source_name(c) ELSE 'a dropped table' END, _capture_fix(q, c, r.relation)),
        format('SELECT rowpost.uncapture(%L, %L);', q.name, r.relation)
    FROM _replacements(q, NULL) r JOIN _capture c ON c.id = r.capture_id
    WHERE NOT _can_replace(c, r.relation) AND c.active = EXISTS (SELECT FROM pg_class WHERE oid = c.source)
        AND r.relation NOT IN (SELECT source FROM _left_out_tables(q));
    RETURN QUERY
    SELECT 'error', format('%s is %s, but is a partition of the captured table %s, so its changes are sent. No repair or check of %3$s starts, since '
            'that would send its other rows too. Detach it, or let it through with the fix', partition, why, parent),
        format('SELECT rowpost.capture(%L, %L%s);', q.name, partition, ', key => ' || quote_literal(_key_argument(partition)))
    FROM _held_partitions_of(q);
    RETURN QUERY
    SELECT p.* FROM _capture c, _problem_of_excluded_names(q, c) p
    WHERE c.queue_id = q.id AND c.active AND c.followed AND c.observed -> 'columns' ?| c.except_columns;
    RETURN QUERY SELECT * FROM _problems_of_following(q);
END $$;

-- The columns that a followed table doesn't send because of their names.
CREATE OR REPLACE FUNCTION rowpost._problem_of_excluded_names(q rowpost._queue, c rowpost._capture) RETURNS TABLE (severity text, problem text, fix text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    leave_out text;
BEGIN
    c := _followed(c);
    c.except_columns := ARRAY(SELECT name FROM unnest(_column_names(c.source)) name WHERE name = ANY (c.except_columns));
    leave_out := _capture_fix(q, c, c.source);
    c.known_columns := c.known_columns || c.except_columns;
    RETURN QUERY
    SELECT 'warning', format('columns of %s are not sent, because the queue leaves their names out of another table: %s. The fix sends them. '
            'To leave them out for good, run only its first call', _source_name(c), left(string_agg(quote_ident(name), ', '), 1000)),
        leave_out || ' ' || _capture_fix(q, c, c.source)
    FROM unnest(c.except_columns) name HAVING count(*) > 0;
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
