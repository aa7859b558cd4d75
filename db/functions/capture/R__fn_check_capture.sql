-- Refuses a relation that can't be captured, whoever asks.
CREATE OR REPLACE FUNCTION rowpost._check_table(source regclass) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    r pg_class := (SELECT c FROM pg_class c WHERE oid = source);
BEGIN
    IF r.oid IS NULL THEN
        RAISE undefined_table USING MESSAGE = 'capture needs a table', HINT = 'Name it as in ''public.products''.';
    ELSIF r.relkind NOT IN ('r', 'p') THEN
        RAISE wrong_object_type USING MESSAGE = format('%s is %s, and only tables can be captured', source, CASE r.relkind
                WHEN 'v' THEN 'a view' WHEN 'm' THEN 'a materialized view' WHEN 'f' THEN 'a foreign table' ELSE 'not a table' END),
            HINT = CASE r.relkind WHEN 'v' THEN 'rowpost.capture_view takes a view.' ELSE 'Capture the tables that store the rows.' END;
    ELSIF r.relpersistence = 't' OR r.relnamespace IN ('rowpost'::regnamespace, 'pg_catalog'::regnamespace) THEN
        RAISE wrong_object_type USING MESSAGE = format('%s is a temporary, system or Rowpost table', source),
            HINT = 'Capture one of the application''s permanent tables.';
    END IF;
END $$;

-- Refuses a table, a caller or options.
CREATE OR REPLACE FUNCTION rowpost._check_capture(source regclass, columns text[], except_columns text[], key text[]) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    wrong text;
BEGIN
    PERFORM _check_table(source);
    PERFORM _check_may_capture(_caller(), source, 'capture');
    IF columns IS NOT NULL AND except_columns IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'give columns or except_columns, not both';
    END IF;

    -- A list may go on naming a column that was dropped after the table's capture.
    PERFORM _check_columns('table', source, key || ARRAY(
        SELECT given FROM unnest(columns || except_columns) given WHERE NOT EXISTS (
            SELECT FROM _capture c WHERE c.source = _check_capture.source AND c.active
                AND given = ANY (c.columns || c.except_columns) AND NOT c.observed -> 'columns' ? given)));
    SELECT name INTO wrong FROM unnest(_choose_key(source, key)) name WHERE name = ANY (except_columns);
    IF FOUND THEN
        RAISE invalid_parameter_value USING MESSAGE = format('column %I is part of the key of %s, and can''t be left out', wrong, source),
            HINT = 'Take it out of except_columns, or name another key.';
    END IF;
END $$;

-- Refuses a role that may not read a table and put triggers on it. The hint names the function that was called.
CREATE OR REPLACE FUNCTION rowpost._check_may_capture(role name, relation regclass, called text) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    table_owner constant regrole := (SELECT relowner FROM pg_class WHERE oid = relation);
BEGIN
    IF NOT (has_table_privilege(role, relation, 'TRIGGER') AND has_table_privilege(role, relation, 'SELECT')) THEN
        RAISE insufficient_privilege USING MESSAGE = format('permission denied: role %I doesn''t own table %s', role, relation),
            HINT = format('Call %s as %s, after SELECT rowpost.grant_access(%L, ''admin'').', called, table_owner, pg_get_userbyid(table_owner));
    END IF;
END $$;

-- Refuses a name that is not a column of this table or view.
CREATE OR REPLACE FUNCTION rowpost._check_columns(kind text, source regclass, names text[]) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    present constant text[] := _column_names(source);
    wrong text;
BEGIN
    SELECT quote_nullable(name) INTO wrong FROM unnest(names) name WHERE (name = ANY (present)) IS NOT TRUE;
    IF FOUND THEN
        RAISE undefined_column USING MESSAGE = format('%s %s has no column %s', kind, source, wrong),
            HINT = format('Its columns are %s.', left(array_to_string(present, ', '), 1000));
    END IF;
END $$;

-- Sorts column names and removes duplicates, so that the same options compare equal.
CREATE OR REPLACE FUNCTION rowpost._sorted(names text[]) RETURNS text[]
LANGUAGE sql IMMUTABLE STRICT SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT ARRAY(SELECT DISTINCT name COLLATE "C" FROM unnest(names) name ORDER BY 1)
$$;

-- Whether every trigger of a capture exists and is enabled.
CREATE OR REPLACE FUNCTION rowpost._capture_is_whole(capture_id integer) RETURNS boolean
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF EXISTS (SELECT FROM _view v WHERE v.capture_id = _capture_is_whole.capture_id) THEN
        RETURN (
            SELECT coalesce(bool_and(1 + (m = l.base_table)::integer <= (
                SELECT count(*) FROM pg_trigger t WHERE t.tgrelid = m AND (t.tgenabled = 'A' OR t.tgenabled = 'O' AND NOT c.always)
                    AND t.tgname IN (format('!rowpost_%s_link_%s', l.capture_id, l.id),
                        CASE m WHEN l.base_table THEN format('!rowpost_%s_truncate', l.capture_id) END))), false)
            FROM _capture c JOIN _link l ON l.capture_id = c.id, _descendants(l.base_table) m WHERE c.id = _capture_is_whole.capture_id);
    END IF;
    RETURN (
        SELECT coalesce(bool_and(CASE WHEN c.filter IS NULL THEN 1 ELSE 5 END + (m = c.source)::integer <= (
            SELECT count(*) FROM pg_trigger t
            WHERE t.tgrelid = m AND t.tgfoid = to_regproc('_capture_' || c.id) AND (m = c.source OR t.tgtype & 1 = 1)
                AND (t.tgenabled = 'A' OR t.tgenabled = 'O' AND NOT c.always))), false)
        FROM _capture c, _members(c.source) m WHERE c.id = capture_id);
END $$;

-- Whether the key has a new type whose equal values may differ in text, so that the trigger's hash may keep them apart.
CREATE OR REPLACE FUNCTION rowpost._has_stale_key_kinds(c rowpost._capture) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN NOT c.key_lost AND EXISTS (SELECT FROM unnest(c.key_kinds, _key_kinds(c.source, c.key_names)) k (was, kind) WHERE kind NOT IN (was, 'exact'));
END $$;

-- Whether a capture needs no new trigger, key or link.
CREATE OR REPLACE FUNCTION rowpost._is_intact(c rowpost._capture) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN _capture_is_whole(c.id) AND NOT c.observed @? '$.members.* ? (@.sees_truncate == false)'
        AND CASE WHEN _is_view(c) THEN c.observed -> 'view' -> 'outdated' = 'false' ELSE NOT c.key_lost AND NOT _has_stale_key_kinds(c) END;
END $$;

-- Whether a call of capture has anything to do.
CREATE OR REPLACE FUNCTION rowpost._needs_capture(queue text, source regclass, columns text[], except_columns text[], filter text,
    key text[], always boolean, replace boolean, send_new_columns boolean) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    q _queue := _lock_queue(queue, '{admin}');
    c _capture := (
        SELECT _refresh_capture(s.id) FROM _capture s WHERE s.queue_id = q.id AND s.source = _needs_capture.source AND s.active);
BEGIN
    PERFORM _check_capture(source, columns, except_columns, key), _check_without_key(q, source, key, _without(coalesce(columns, _column_names(source)), except_columns));
    IF send_new_columns AND columns IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'send_new_columns goes with except_columns, not with columns';
    ELSIF c.id IS NULL THEN
        -- With no options, a call for a held partition only admits it.
        RETURN CASE WHEN num_nonnulls(columns, except_columns, filter) > 0 THEN true ELSE NOT _admit_partition(q, source) END;
    ELSIF c.followed THEN
        RETURN true; -- From now on it has the caller's options, even if they are the same.
    ELSIF (_sorted(c.columns), _sorted(c.except_columns), c.filter, _sorted(c.key_names), c.always, c.send_new_columns)
        IS NOT DISTINCT FROM (_sorted(columns), _sorted(nullif(except_columns, '{}')), filter, _sorted(_choose_key(source, key)),
            coalesce(always, c.always), _sends_new_columns(c, except_columns, send_new_columns, replace)) THEN
        RETURN c.key_kinds <> _key_kinds(source, c.key_names) OR NOT _capture_is_whole(c.id) OR NOT _can_read(source)
            OR NOT EXISTS (SELECT FROM pg_roles WHERE rolname = c.captured_by)
            OR EXISTS (SELECT FROM _members(source) m WHERE NOT _sees_truncate(c, m) OR m <> source AND EXISTS (
                -- Version 1 created a partition's trigger without the WHEN that makes TRUNCATE fast.
                SELECT FROM pg_trigger WHERE tgrelid = m AND tgname = '!rowpost_' || c.id || '_truncate' AND tgqual IS NULL));
    ELSIF replace IS NOT TRUE THEN
        RAISE duplicate_object USING MESSAGE = format('queue %L already captures %s, with other options or another key', queue, source),
            HINT = 'rowpost.captures shows them. To change them, add replace => true.';
    END IF;
    RETURN true;
END $$;

-- The value that a call of capture gives to send_new_columns. Left out, it stays as it is unless the options are replaced.
CREATE OR REPLACE FUNCTION rowpost._sends_new_columns(existing rowpost._capture, except_columns text[], given boolean, replace boolean)
RETURNS boolean
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT (except_columns <> '{}' AND coalesce(given, existing.send_new_columns AND replace IS NOT TRUE)) IS TRUE
$$;
