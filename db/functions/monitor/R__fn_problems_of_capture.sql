-- It reads the catalog itself, so DDL shows here even if no worker has noticed it yet.
CREATE OR REPLACE FUNCTION rowpost._problems_of_capture(q rowpost._queue, stored rowpost._capture)
RETURNS TABLE (severity text, problem text, fix text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    c constant _capture := _followed(stored);
    name constant text := _source_name(c);
    recapture constant text := _capture_call(q, c);
    r constant pg_class := (SELECT t FROM pg_class t WHERE oid = c.source);
    replacement constant regclass := (
        SELECT t.oid FROM pg_class t JOIN pg_namespace n ON n.oid = t.relnamespace
        WHERE nspname = c.schema_name AND relname = c.table_name AND relkind IN ('r', 'p')
            AND t.oid NOT IN (SELECT source FROM _capture WHERE queue_id = q.id AND active));
BEGIN
    IF r.oid IS NULL AND _is_view(c) THEN
        RETURN;
    ELSIF r.oid IS NULL THEN
        RETURN QUERY VALUES ('error', format('the captured table %s was dropped, and its rows stay in the copy', name),
            format('SELECT rowpost.uncapture(%L, NULL);', q.name));
        RETURN;
    END IF;

    RETURN QUERY
    SELECT p.severity, format(p.problem, name, p.detail), p.fix FROM (VALUES
        (NOT _capture_is_whole(c.id), 'error', 'a trigger on %s is disabled or missing, or was enabled without ALWAYS, so changes are lost',
            NULL, recapture),
        (c.key_lost, 'error', 'the key %2$s of %1$s is no longer unique and NOT NULL, so delivery to a copy waits', c.key_names::text, recapture),
        (NOT c.key_lost AND EXISTS (
                SELECT FROM unnest(c.key_kinds, _key_kinds(c.source, c.key_names)) k (was, kind) WHERE kind NOT IN (was, 'exact')),
            'warning', 'the key of %s has a new type whose equal values may differ in text, and their events are not kept in order', NULL, recapture),
        (replacement IS NOT NULL, 'warning', '%s is captured under its former name %s, which now belongs to a table that is not captured', replacement::text,
            format('SELECT rowpost.uncapture(%L, %L); ', q.name, c.source) || replace(recapture, quote_literal(c.source), quote_literal(replacement))),
        (r.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = r.oid), 'warning',
            '%s has inheritance children, whose rows are not captured with it', NULL, (
                SELECT string_agg(format('SELECT rowpost.capture(%L, %L);', q.name, inhrelid::regclass), ' ')
                FROM pg_inherits WHERE inhparent = r.oid)),
        (NOT _can_read(c.source), 'warning', 'role %2$s may not read and lock %1$s, so backfill, verify and TRUNCATE don''t work',
            _owner()::text, format('GRANT USAGE ON SCHEMA %s TO %s; GRANT SELECT, UPDATE ON %s TO %2$s;', r.relnamespace::regnamespace,
                _owner(), c.source)),
        (row_security_active(c.source), 'warning',
            'row-level security hides rows of %s from role %s, so backfill, verify and TRUNCATE don''t work', _owner()::text,
            format('ALTER ROLE %s BYPASSRLS;', _owner()))
    ) p (applies, severity, problem, detail, fix) WHERE p.applies AND NOT _is_view(c);
    RETURN QUERY SELECT * FROM _problems_of_columns(q, c);

    RETURN QUERY
    SELECT 'warning', format('the copy of %s needs repair: %s', name, left(string_agg(reason, '; ' ORDER BY reason), 1000)),
        format(CASE (SELECT is_copy FROM _sink WHERE queue_id = q.id)
            WHEN true THEN 'rowpost verify %s %s --repair' WHEN false THEN 'rowpost backfill %s %s'
            ELSE 'rowpost verify %s %s --repair  # for a stream sink: rowpost backfill %1$s %2$s' END,
            _shell_word(q.name), _shell_word(c.source::text))
    FROM (SELECT reason FROM _suspicion WHERE capture_id = c.id UNION SELECT _drift(stored, c)) reasons HAVING count(*) > 0;

    RETURN QUERY
    SELECT 'error', format('backfill %s of %s failed: %s', b.id, name, b.last_error),
        format('SELECT rowpost.backfill(%L, %L%s);', q.name, c.source,
            (SELECT ', filter => ' || quote_literal(f.filter) FROM _backfill_filter f WHERE f.backfill_id = b.id))
    FROM (SELECT * FROM _backfill WHERE capture_id = c.id ORDER BY id DESC LIMIT 1) b WHERE b.state = 'failed';
END $$;

-- The call that captures a table again, with the same options and the current column names. It sends no column that is withheld now.
CREATE OR REPLACE FUNCTION rowpost._capture_call(q rowpost._queue, c rowpost._capture) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    present constant text[] := _column_names(c.source);
    key constant text[] := CASE WHEN c.key_lost THEN _key_argument(c.source) ELSE c.key END;
    excluded constant text[] := CASE WHEN c.except_columns IS NOT NULL THEN _without(present, c.known_columns || CASE WHEN c.key_lost
        THEN (SELECT names FROM _unique_keys(c.source) WHERE flaw IS NULL ORDER BY is_primary DESC, index LIMIT 1) ELSE c.key_names END) END;
BEGIN
    IF c.filter IS NOT NULL THEN
        BEGIN
            -- The stored filter has the old column names, and the trigger the current ones. This removes "new." outside quotes.
            c.filter := regexp_replace(_filter_sql(c), E'(''[^'']*''|"[^"]*")|\\mnew\\.', E'\\1', 'g');
        EXCEPTION WHEN object_not_in_prerequisite_state OR invalid_parameter_value THEN
            NULL; -- The trigger is gone.
        END;
    END IF;
    RETURN format('SELECT rowpost.capture(%s);', concat_ws(', ', quote_literal(q.name), quote_literal(c.source),
        CASE WHEN c.columns IS NOT NULL
            THEN 'columns => ' || quote_literal(ARRAY(SELECT name FROM unnest(c.columns) name WHERE name = ANY (c.known_columns))) END,
        'except_columns => ' || quote_literal(nullif(excluded, '{}')), 'filter => ' || quote_literal(c.filter),
        'key => ' || quote_literal(key), CASE WHEN c.send_new_columns THEN 'send_new_columns => true' END, 'replace => true'));
END $$;
