-- The fixes that capture or backfill a table or a view again. Each first makes the checks that the call would make. If one fails,
-- the fix is advice in words, which ends with the call to make afterwards.

CREATE OR REPLACE FUNCTION rowpost._advice(obstacle text, hint text, call text) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT concat_ws(' ', format('Mend this first: %s.', obstacle), nullif(hint, ''), 'Then run ' || rtrim(call, ';'))
$$;

-- The call that captures a table with the options of c: its own table, one that replaces it, or a child. It sends no column that
-- is withheld now, except a new one that is part of the table's only key.
CREATE OR REPLACE FUNCTION rowpost._capture_fix(q rowpost._queue, c rowpost._capture, target regclass) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    present constant text[] := _column_names(target);
    dropped constant text[] := CASE WHEN target = c.source THEN _without(c.except_columns, present) END;
    filter constant text := _with_prefix(_saved_filter_sql(c), '');
    replaces constant boolean := target IS NOT DISTINCT FROM _replacement(c);
    k record;
    call text;
    hint text;
BEGIN
    SELECT names, is_primary INTO k FROM _unique_keys(target) WHERE flaw IS NULL
    ORDER BY names @> c.key_names AND names <@ c.key_names DESC, names && c.except_columns, is_primary DESC, index LIMIT 1;
    IF NOT _has_key(c) AND FOUND THEN
        SELECT c.key_names AS names, false AS is_primary INTO k;
    END IF;
    call := format('SELECT rowpost.capture(%s);', concat_ws(', ', quote_literal(q.name), quote_literal(target),
        CASE WHEN c.columns IS NOT NULL THEN 'columns => '
            || quote_literal(ARRAY(SELECT name FROM unnest(c.columns) name WHERE name = ANY (c.known_columns) AND name = ANY (present))) END,
        CASE WHEN c.except_columns IS NOT NULL THEN 'except_columns => '
            || quote_literal(nullif(dropped || _without(present, c.known_columns || _without(k.names, c.except_columns)), '{}')) END,
        'filter => ' || quote_literal(coalesce(filter, c.filter)),
        CASE WHEN NOT k.is_primary OR k.names @> c.key AND k.names <@ c.key THEN 'key => ' || quote_literal(k.names) END,
        CASE WHEN c.send_new_columns THEN 'send_new_columns => true' END,
        CASE WHEN target IS DISTINCT FROM c.source AND NOT c.always THEN 'always => false' END, 'replace => true'));
    IF replaces THEN
        call := concat((
            SELECT string_agg(format('SELECT rowpost.uncapture(%L, %L); ', q.name, oid::regclass), '') FROM pg_class
            WHERE oid IN (c.source, target) AND _is_captured(q, oid)), call);
    END IF;

    PERFORM _check_table(target);
    PERFORM _check_without_key(q, target, k.names, CASE WHEN coalesce(c.columns, c.except_columns) IS NULL THEN present ELSE c.known_columns END);
    PERFORM _former_capture(q, target) WHERE NOT replaces;
    RETURN CASE
        WHEN k.names && c.except_columns THEN _advice(format('the only key of %s has an excluded column', target), 'Add another key.', call)
        WHEN c.filter IS NOT NULL AND (filter IS NULL OR EXISTS (
                SELECT key, (value ->> 'type')::oid FROM jsonb_each(c.observed -> 'columns') WHERE _mentions(filter, key)
                EXCEPT SELECT attname::text COLLATE "default", atttypid FROM pg_attribute WHERE attrelid = target)
                OR NOT _filter_columns(_saved_filter_sql(c)) <@ present)
            THEN _advice(format('the filter may not fit the columns of %s', target), 'Check it.', call)
        ELSE call END;
EXCEPTION WHEN syntax_error_or_access_rule_violation THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    RETURN _advice(SQLERRM, hint, call);
END $$;

-- The calls that capture and backfill a later table of a schema.
CREATE OR REPLACE FUNCTION rowpost._later_table_fix(q rowpost._queue, target regclass) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    capture constant text := coalesce((SELECT _capture_fix(q, n, target) FROM _namesakes(q, target) n WHERE _has_options(n) ORDER BY id LIMIT 1),
        format('SELECT rowpost.capture(%L, %L%s);', q.name, target, ', key => ' || quote_literal(_key_argument(target))));
    call constant text := concat(capture, CASE WHEN capture LIKE '%;' THEN format(' SELECT rowpost.backfill(%L, %L);', q.name, target) END);
    hint text;
BEGIN
    PERFORM _check_table(target), _check_without_key(q, target, NULL, _column_names(target)), _former_capture(q, target);
    RETURN call;
EXCEPTION WHEN syntax_error_or_access_rule_violation THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    RETURN _advice(SQLERRM, hint, call);
END $$;

-- The call that starts a failed backfill again, with its filter.
CREATE OR REPLACE FUNCTION rowpost._backfill_fix(q rowpost._queue, c rowpost._capture, backfill bigint) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    f constant _backfill := (SELECT s FROM _backfill s WHERE id = backfill AND NOT _is_view(c));
    call constant text := format('SELECT rowpost.backfill(%L, %L%s);', q.name, c.source, ', filter => ' || quote_literal(f.filter));
BEGIN
    -- Each of these is a name, in quotes if it needs them, and a type.
    IF EXISTS (SELECT FROM unnest(_without(f.filter_columns, _typed_columns(c.source))) gone WHERE _mentions(f.filter, substring(gone, '^(?:"[^"]*")+|^[^ ]+'))) THEN
        RETURN _advice('the filter names a column that has changed', 'Correct it.', call);
    END IF;
    RETURN call;
END $$;

-- The call that captures a view again with its key and given links. If the view was dropped, it is for the one with its name.
CREATE OR REPLACE FUNCTION rowpost._capture_view_fix(q rowpost._queue, c rowpost._capture, OUT fix text, OUT runs boolean)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    target constant regclass := coalesce((SELECT oid FROM pg_class WHERE oid = c.source), _replacement(c), _named(c.schema_name, c.table_name));
    given record;
    hint text;
BEGIN
    SELECT coalesce(array_agg(base_table), '{}') AS tables, coalesce(array_agg(query), '{}') AS queries,
        jsonb_object_agg(base_table, query) AS links, min(query) FILTER (WHERE in_doubt) AS in_doubt
    INTO given FROM _given_links(c, target);
    fix := _capture_view_call(q.name, coalesce(target::text, format('%I.%I', c.schema_name, c.table_name)), c.key_names, given.links, true);
    runs := false;
    IF target IS NULL OR (_former_capture(q, target)).id <> c.id THEN
        fix := 'Create it again, and then run ' || rtrim(fix, ';');
    ELSIF given.in_doubt IS NOT NULL THEN
        fix := _advice('a link names a table or a column that has changed', format('Correct %L.', given.in_doubt), fix);
    ELSE
        PERFORM _check_view(target, c.key_names);
        PERFORM _plan_links(q.name, target, c.key_names, given.tables, given.queries, true);
        PERFORM _check_view_owners(target);
        runs := true;
    END IF;
EXCEPTION
    WHEN invalid_table_definition THEN -- Its hint has a better call.
        GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
        fix := rtrim(hint, ';');
    WHEN syntax_error_or_access_rule_violation OR invalid_parameter_value OR feature_not_supported THEN
        GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
        fix := _advice(SQLERRM, hint, fix);
END $$;
