-- The first part of capture_view that runs as the schema's owner. It stores the view and its links. If the triggers have to be
-- created, it says so. It also returns the links that the view no longer has, each with the rights that nothing else needs.
CREATE OR REPLACE FUNCTION rowpost._register_view(queue text, source regclass, key text[], tables regclass[], queries text[],
    path name[], replace boolean, OUT capture integer, OUT needs_triggers boolean, OUT removed rowpost._link[])
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET client_min_messages = warning
SET quote_all_identifiers = off SET jit = off AS $$
DECLARE
    q constant _queue := _lock_queue(queue, '{admin}');
    links _link[];
    text_now text;
    old _capture;
    c _capture;
    same_query boolean;
    same_links boolean;
BEGIN
    PERFORM _check_view(source, key);
    -- pg_get_viewdef also locks the views, so that none changes before the commit.
    SELECT string_agg(pg_get_viewdef(relation), '' ORDER BY relation::text) INTO text_now FROM _view_relations(source) WHERE rule IS NOT NULL;
    links := _plan_links(queue, source, key, tables, queries, replace);
    old := _former_capture(q, source);
    IF old.active AND old.source <> source THEN
        -- Nothing watched the tables while the view was dropped, and that is when their columns can change type.
        c := old;
        c.source := source;
        c.observed := _observe(c);
        PERFORM _suspect(old.id, reason) FROM _drift(old, c) reason;
    ELSIF old.active THEN
        old := _refresh_capture(old.id);
    END IF;
    same_query := EXISTS (SELECT FROM _view WHERE capture_id = old.id AND definition = text_now);
    same_links := ARRAY(SELECT (base_table, query, derived, columns) FROM _link WHERE capture_id = old.id ORDER BY 1)
        = ARRAY(SELECT (base_table, query, derived, columns) FROM unnest(links) ORDER BY 1);
    IF old.active AND replace IS NOT TRUE AND (old.key_names <> key
        OR ARRAY(SELECT (base_table, query) FROM _link WHERE capture_id = old.id AND NOT derived ORDER BY 1)
            <> ARRAY(SELECT (base_table, query) FROM unnest(links) WHERE NOT derived ORDER BY 1)) THEN
        RAISE duplicate_object USING MESSAGE = format('queue %L already captures %s, with another key or other links', queue, source),
            HINT = 'rowpost.captures and rowpost.links show them. To change them, add replace => true.';
    END IF;

    IF old.id IS NULL THEN
        INSERT INTO _capture (queue_id, source, schema_name, table_name, active, always, known_columns, key_names, key_kinds)
        SELECT q.id, _register_view.source, nspname, relname, true, false, '{}', '{}', '{}'
        FROM pg_class r JOIN pg_namespace n ON n.oid = relnamespace WHERE r.oid = _register_view.source RETURNING id INTO capture;
    ELSE
        capture := old.id;
        PERFORM pg_advisory_xact_lock(_view_lock(capture, 'steps'));
        IF NOT old.active OR NOT _capture_is_whole(capture) THEN
            PERFORM _suspect(capture, 'capture was off for a time');
        ELSIF NOT (same_query AND same_links) OR old.key_names <> key THEN
            PERFORM _suspect(capture, 'the view, its key or its links were replaced');
        END IF;
    END IF;
    needs_triggers := old.id IS NULL OR NOT _capture_is_whole(capture)
        OR ARRAY(SELECT (base_table, columns) FROM _link WHERE capture_id = capture ORDER BY 1)
            <> ARRAY(SELECT (base_table, columns) FROM unnest(links) ORDER BY 1)
        OR EXISTS (SELECT FROM unnest(links) l, _members(l.base_table) m WHERE NOT _sees_truncate(old, m));
    IF needs_triggers THEN
        EXECUTE format('DROP FUNCTION IF EXISTS _capture_%s CASCADE', capture);
        PERFORM _rename_changes(id, old.observed -> 'view' -> 'numbers' -> id::text) FROM _link WHERE capture_id = capture;
    END IF;

    UPDATE _capture s SET (source, active, columns, except_columns, filter, key, always, known_columns, narrowed, key_names, key_kinds, key_lost, granted)
        = (_register_view.source, true, NULL, NULL, NULL, _register_view.key, false, _column_names(_register_view.source), false,
            _register_view.key, _key_kinds(_register_view.source, _register_view.key), false, '{}')
    WHERE s.id = capture RETURNING * INTO c;
    IF (old.key_names, old.key_kinds) <> (c.key_names, c.key_kinds) THEN
        DELETE FROM _stale WHERE capture_id = capture;
        DELETE FROM _view_failure WHERE capture_id = capture AND link_id IS NULL;
        EXECUTE format('LOCK TABLE _lane_%s IN EXCLUSIVE MODE', q.id);
        PERFORM _rekey(q, c);
    END IF;
    INSERT INTO _view VALUES (capture, text_now, (
        SELECT concat_ws(', ', 'pg_catalog', string_agg(quote_ident(name), ', '), 'pg_temp') FROM unnest(path) name WHERE name !~ '^pg_'))
    ON CONFLICT (capture_id) DO UPDATE SET (definition, search_path, last_error) = (excluded.definition, excluded.search_path, NULL);
    INSERT INTO _link (capture_id, base_table, query, derived, columns, joins)
    SELECT capture, base_table, query, derived, columns, joins FROM unnest(links)
    ON CONFLICT (capture_id, base_table) DO UPDATE
    SET (query, derived, columns, joins, last_error) = (excluded.query, excluded.derived, excluded.columns, excluded.joins, NULL);
    removed := _remove_links(capture, ARRAY(SELECT base_table FROM unnest(links)));

    c.observed := NULL;
    c.observed := _observe(c);
    PERFORM _generate_view_capture(c);
    EXECUTE format('GRANT EXECUTE ON FUNCTION _capture_%s TO %I', capture, _caller());
END $$;

-- Deletes a view's links for all but these tables, with their waiting changes. Returns them, each with only those rights in
-- "granted" that no other capture needs.
CREATE OR REPLACE FUNCTION rowpost._remove_links(capture integer, kept regclass[]) RETURNS rowpost._link[]
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    l _link;
    removed _link[] := '{}';
BEGIN
    FOR l IN DELETE FROM _link WHERE capture_id = capture AND base_table <> ALL (kept) RETURNING * LOOP
        DELETE FROM _change WHERE link_id = l.id;
        l.granted := _pass_on_rights(l.base_table, l.granted);
        removed := removed || l;
    END LOOP;
    RETURN removed;
END $$;

-- The second part, once the triggers exist. lent has the rights that the schema's owner was given, by link.
CREATE OR REPLACE FUNCTION rowpost._finish_view(queue text, capture integer, lent jsonb) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q constant _queue := _lock_queue(queue, '{admin}');
    c _capture;
    name text;
BEGIN
    SELECT s.* INTO STRICT c FROM _capture s JOIN _view v ON v.capture_id = s.id WHERE s.id = capture AND s.queue_id = q.id;
    UPDATE _link SET granted = _sorted(granted || _record_lent_schema(base_table, ARRAY(SELECT jsonb_array_elements_text(lent -> id::text))))
    WHERE capture_id = c.id;
    c.observed := NULL;
    UPDATE _capture SET observed = _observe(c) WHERE id = c.id RETURNING * INTO c;
    PERFORM _record_shape(c);
    FOR name IN SELECT f.name FROM _view_functions(c.source) f ORDER BY 1 LOOP
        RAISE WARNING 'view % uses %, whose result can change while the view''s tables don''t', c.source, name
            USING HINT = 'A document is built again only when one of its rows changes. If the function reads tables, name them in links.';
    END LOOP;
END $$;

-- A view's links, for capture_view, with the statement that runs each.
CREATE OR REPLACE FUNCTION rowpost._links_to_install(queue text, capture integer)
RETURNS TABLE (id integer, base_table regclass, query text, derived boolean, search_path text, statement text)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT l.id, l.base_table, l.query, l.derived, v.search_path, _link_sql(c, l)
    FROM _capture c JOIN _view v ON v.capture_id = c.id JOIN _link l ON l.capture_id = c.id
    WHERE c.id = capture AND c.queue_id = (SELECT q.id FROM _queue_for(queue, '{admin}') q) ORDER BY l.base_table::text;
END $$;

-- The part of capture_view that needs the caller's rights. It tries the view and each link, creates the triggers, and grants and
-- revokes what the schema's owner needs on the tables.
CREATE OR REPLACE FUNCTION rowpost._install_view(queue text, capture integer, needs_triggers boolean, removed rowpost._link[])
RETURNS TABLE (base_table text, query text, derived boolean)
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    parts constant record := _view_parts(capture);
    l record;
    member regclass;
    lent jsonb := '{}';
BEGIN
    PERFORM FROM _query_view(parts.search_path, format('SELECT 1 FROM %s ORDER BY %s LIMIT 0', parts.source, parts.key_list)) AS t (one integer);
    PERFORM _take_back_rights(r.base_table, r.granted) FROM unnest(removed) r;
FOR l IN SELECT * FROM _links_to_install(queue, capture) LOOP
        BEGIN
            PERFORM FROM _query_view(l.search_path, l.statement || ' LIMIT 0') AS t (key_text text);
        EXCEPTION WHEN syntax_error_or_access_rule_violation OR data_exception OR feature_not_supported THEN
            RAISE invalid_parameter_value USING MESSAGE = format('the link for %s doesn''t run: %s', l.base_table, SQLERRM),
                HINT = 'A link is one SELECT that reads "changed" and returns the view''s key. The columns of a composite key need the view''s names.';
        END;
        IF needs_triggers THEN
            EXECUTE format('CREATE TRIGGER %I AFTER INSERT OR UPDATE OR DELETE ON %s FOR EACH ROW EXECUTE FUNCTION _capture_%s(%L)',
                format('!rowpost_%s_link_%s', capture, l.id), l.base_table, capture, l.id);
            FOR member IN SELECT _members(l.base_table) LOOP
                EXECUTE format('CREATE OR REPLACE TRIGGER %I BEFORE TRUNCATE ON %s EXECUTE FUNCTION _capture_%s()',
                    format('!rowpost_%s_truncate', capture), member, capture);
            END LOOP;
        END IF;
        lent := lent || jsonb_build_object(l.id, _lend_rights(l.base_table));
        RETURN QUERY VALUES (l.base_table::text, l.query, l.derived);
    END LOOP;
    PERFORM _finish_view(queue, capture, lent);
END $$;


