-- It reads the catalog itself, so DDL shows here even if no worker has noticed it yet.
CREATE OR REPLACE FUNCTION rowpost._problems_of_capture(q rowpost._queue, stored rowpost._capture)
RETURNS TABLE (severity text, problem text, fix text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    c constant _capture := _followed(stored);
    name constant text := _source_name(c);
    r constant pg_class := (SELECT t FROM pg_class t WHERE oid = c.source);
    replacement constant regclass := _replacement(c);
    -- _problems_of_following has one problem for all that following would mend after a grant.
    awaits_grant constant boolean := (replacement IS NOT NULL OR NOT stored.intact) AND _awaits_grant(q, stored);
BEGIN
    IF r.oid IS NULL AND _is_view(c) THEN
        RETURN;
    ELSIF r.oid IS NULL THEN
        RETURN QUERY
        SELECT 'error', format('the captured table %s was dropped, and its rows stay in the copy', name),
            CASE WHEN replacement IS NULL THEN format('SELECT rowpost.uncapture(%L, NULL);', q.name) ELSE _capture_fix(q, c, replacement) END
        WHERE NOT awaits_grant AND (replacement IS NOT NULL OR (_call_for(q, c.schema_name)).follow IS NOT TRUE);
        RETURN;
    END IF;

    -- A problem with no fix of its own is mended by capturing the table again.
    RETURN QUERY
    SELECT p.severity, format(p.problem, name, p.detail), coalesce(p.fix, _capture_fix(q, c, c.source)) FROM (VALUES
        (NOT _capture_is_whole(c.id), 'error', 'a trigger on %s is disabled or missing, or was enabled without ALWAYS, so changes are lost',
            NULL, NULL),
        (c.key_lost, 'error', 'the key %2$s of %1$s is no longer unique, NOT NULL and captured, so delivery to a copy waits', c.key_names::text, NULL),
        (_has_stale_key_kinds(c),
            'warning', 'the key of %s has a new type whose equal values may differ in text, and their events are not kept in order', NULL, NULL),
        (NOT _can_read(c.source), 'warning', 'role %2$s may not read %1$s, so backfill, verify and TRUNCATE don''t work',
            _owner()::text, format('GRANT USAGE ON SCHEMA %s TO %s; GRANT SELECT ON %s TO %2$s;', r.relnamespace::regnamespace,
                _owner(), c.source)),
        (row_security_active(c.source), 'warning',
            'row-level security hides rows of %s from role %s, so backfill, verify and TRUNCATE don''t work', _owner()::text,
            format('ALTER ROLE %s BYPASSRLS;', _owner()))
    ) p (applies, severity, problem, detail, fix) WHERE p.applies AND NOT _is_view(c) AND NOT (awaits_grant AND p.fix IS NULL);
    RETURN QUERY
    SELECT 'warning', format('%s is captured under its former name %s, which now belongs to another table', name, replacement),
        _capture_fix(q, c, replacement)
    WHERE replacement IS NOT NULL AND _can_replace(c, replacement) AND NOT _is_view(c) AND NOT awaits_grant;
    RETURN QUERY
    SELECT 'warning', format('%s has inheritance children, and the rows of %s are not captured with it', name, child), _capture_fix(q, c, child)
    FROM pg_inherits, CAST(inhrelid AS regclass) child
    WHERE inhparent = r.oid AND r.relkind = 'r' AND NOT _is_captured(q, child);
    RETURN QUERY SELECT * FROM _problems_of_columns(q, c);

    RETURN QUERY SELECT * FROM _problem_of_causes(q, c, ARRAY(SELECT reason FROM _drift(stored, c) WHERE scope <> 'schema'));

    RETURN QUERY
    SELECT 'error', format('backfill %s of %s failed: %s', b.id, name, b.last_error), _backfill_fix(q, c, b.id)
    FROM (SELECT * FROM _backfill WHERE capture_id = c.id ORDER BY id DESC LIMIT 1) b WHERE b.state = 'failed';
END $$;
