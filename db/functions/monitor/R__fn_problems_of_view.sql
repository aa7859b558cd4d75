-- The problems that only a captured view can have. _problems_of_capture adds those that it shares with a table: the need for a
-- repair, and a failed backfill.
CREATE OR REPLACE FUNCTION rowpost._problems_of_view(q rowpost._queue, stored rowpost._capture)
RETURNS TABLE (severity text, problem text, fix text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    c constant _capture := _followed(stored);
    name constant text := _source_name(c);
BEGIN
    IF _awaits_grant(q, stored) THEN
        NULL; -- _problems_of_following has one problem for all of these.
    ELSIF NOT EXISTS (SELECT FROM pg_class WHERE oid = c.source) THEN
        RETURN QUERY
        SELECT 'error', format('the captured view %s was dropped, so its changes wait', name), CASE WHEN f.runs THEN f.fix
            ELSE format('SELECT rowpost.uncapture(%L, NULL); -- To keep the view instead: %s', q.name, regexp_replace(f.fix, '[[:cntrl:]]+', ' ', 'g')) END
        FROM _capture_view_fix(q, c) f;
        RETURN;
    ELSIF c.active AND c.observed -> 'view' -> 'outdated' = 'true' THEN
        RETURN QUERY VALUES ('error', format('view %s or a table beneath it was altered, so its links may miss changes', name), (_capture_view_fix(q, c)).fix);
    ELSIF c.active AND NOT _capture_is_whole(c.id) THEN
        RETURN QUERY VALUES ('error',
            format('a trigger on a table beneath %s is disabled or missing, or was enabled without ALWAYS, so changes are lost', name),
            (_capture_view_fix(q, c)).fix);
    END IF;

    RETURN QUERY
    SELECT 'error', format('the worker role %I may not read %s, which view %s needs', r.rolname, string_agg(needed::text, ', ' ORDER BY needed::text), name),
        concat(string_agg(DISTINCT format('GRANT USAGE ON SCHEMA %s TO %I; ', relnamespace::regnamespace, r.rolname), '')
                FILTER (WHERE NOT has_schema_privilege(r.oid, relnamespace, 'USAGE')),
            format('GRANT SELECT ON %s TO %I;', string_agg(needed::text, ', ' ORDER BY needed::text), r.rolname))
    FROM pg_roles r, (SELECT c.source UNION SELECT unnest(joins) FROM _link WHERE capture_id = c.id) relations (needed) JOIN pg_class t ON t.oid = needed
    WHERE c.active AND r.rolname IN (SELECT role FROM _grant WHERE access = 'worker' AND coalesce(queue_id = q.id, true))
        AND NOT (has_any_column_privilege(r.oid, needed, 'SELECT') AND has_schema_privilege(r.oid, relnamespace, 'USAGE'))
    GROUP BY r.rolname;

    RETURN QUERY
    SELECT 'error', format('a worker can''t run %s, so changes wait: %s. Grant the worker''s role what it lacks, or run the fix '
        'if a name has changed.', what, cause), (_capture_view_fix(q, c)).fix
    FROM (
        SELECT 'view ' || name, last_error FROM _view WHERE capture_id = c.id
        UNION ALL
        SELECT format('the link from %s to view %s', base_table, name), last_error FROM _link WHERE capture_id = c.id
    ) errors (what, cause) WHERE cause IS NOT NULL
        AND ((_view_counts(q.id)).pending > 0 OR EXISTS (SELECT FROM _backfill WHERE capture_id = c.id AND state = 'running' AND NOT walked));

    RETURN QUERY
    SELECT 'warning', format('view %s no longer has the remembered column %I, so before lacks it. Call rowpost.capture_view with the new '
        'names in remember, and replace => true.', name, lost), NULL
    FROM _view v, unnest(v.remember) lost WHERE v.capture_id = c.id AND c.active AND lost <> ALL (_column_names(c.source));

    RETURN QUERY
    SELECT 'warning', format('Rowpost may not read %s, so a TRUNCATE of it doesn''t reach view %s', l.base_table, name), (_capture_view_fix(q, c)).fix
    FROM _link l JOIN pg_class t ON t.oid = l.base_table
    WHERE l.capture_id = c.id AND c.active AND NOT has_table_privilege(_owner()::oid, t.oid, 'SELECT');
END $$;
