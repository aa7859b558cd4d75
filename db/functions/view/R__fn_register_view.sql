-- The first part of capture_view that runs as the schema's owner.
CREATE OR REPLACE FUNCTION rowpost._register_view(queue text, source regclass, key text[], tables regclass[], queries text[],
    path name[], replace boolean, time_zone text, always boolean, remember text[],
    OUT capture integer, OUT needs_triggers boolean, OUT removed rowpost._link[])
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET client_min_messages = warning AS $$
DECLARE
    q constant _queue := _lock_queue(queue, '{admin}');
    links constant _link[] := _checked_links(q, _caller(), source, key, tables, queries, replace);
BEGIN
    SELECT * INTO capture, needs_triggers, removed FROM _store_view(q, _former_capture(q, source), _caller(), source, key, links,
        (SELECT concat_ws(', ', 'pg_catalog', string_agg(quote_ident(name), ', '), 'pg_temp') FROM unnest(path) name WHERE name !~ '^pg_'),
        replace, time_zone, always, _checked_remember(source, remember));
    EXECUTE format('GRANT EXECUTE ON FUNCTION _capture_%s TO %I', capture, _caller());
END $$;

-- Locks a view against DDL, and returns its links. It refuses a view that this role can't capture.
CREATE OR REPLACE FUNCTION rowpost._checked_links(q rowpost._queue, role name, source regclass, key text[], tables regclass[], queries text[],
    replace boolean) RETURNS rowpost._link[]
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET quote_all_identifiers = off SET jit = off AS $$
DECLARE
    links _link[];
BEGIN
    PERFORM _check_view(source, key);
    IF NOT has_table_privilege(role, source, 'SELECT') THEN
        RAISE insufficient_privilege USING MESSAGE = format('permission denied: role %I may not read view %s', role, source);
    END IF;
    PERFORM _view_definition(source), _check_view_owners(source);
    links := _plan_links(q.name, source, key, tables, queries, replace);
    PERFORM _check_may_capture(role, base_table, 'capture_view') FROM unnest(links);
    RETURN links;
END $$;

-- Whether a view's triggers have to be created again for these links.
CREATE OR REPLACE FUNCTION rowpost._needs_link_triggers(old rowpost._capture, links rowpost._link[]) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN NOT _capture_is_whole(old.id)
        OR ARRAY(SELECT (base_table, columns) FROM _link WHERE capture_id = old.id ORDER BY 1) <> ARRAY(SELECT (base_table, columns) FROM unnest(links) ORDER BY 1)
        OR EXISTS (SELECT FROM unnest(links) l, _descendants(l.base_table) m WHERE NOT _sees_truncate(old, m));
END $$;

-- Stores a view and its links, in the place of the capture old if there is one. If the triggers have to be created, it says so. It also
-- returns the links that the view no longer has, each with the rights that nothing else needs.
CREATE OR REPLACE FUNCTION rowpost._store_view(q rowpost._queue, old rowpost._capture, role name, source regclass, key text[], links rowpost._link[],
    path text, replace boolean, time_zone text, always boolean, remember text[],
    OUT capture integer, OUT needs_triggers boolean, OUT removed rowpost._link[])
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET quote_all_identifiers = off SET jit = off AS $$
DECLARE
    c _capture;
    old_view _view;
    v _view;
    same_links boolean;
BEGIN
    v.definition := _view_definition(source);
    IF old.active AND old.source IS DISTINCT FROM source THEN
        -- Nothing watched the tables while the view was dropped, and that is when their columns can change type.
        c := old;
        c.source := source;
        c.observed := _observe(c);
        PERFORM _suspect(old.id, reason, scope) FROM (SELECT DISTINCT * FROM _drift(old, c)) changes;
    ELSIF old.active THEN
        old := _refresh_capture(old.id);
    END IF;
    SELECT * INTO old_view FROM _view WHERE capture_id = old.id AND old.active;
    -- What is left out stays as it is, so that a repeated call from another session changes nothing.
    always := coalesce(always, CASE WHEN old_view.capture_id IS NOT NULL THEN old.always END, true);
    v.time_zone := coalesce(_time_zone_name(time_zone), old_view.time_zone, current_setting('TimeZone'));
    v.remember := coalesce(remember, old_view.remember, '{}');
    v.settings := CASE WHEN old_view.capture_id IS NULL OR time_zone IS NOT NULL AND replace OR NOT _are_valid_settings(old_view.settings)
        THEN _session_settings() ELSE old_view.settings END;
    same_links := ARRAY(SELECT (base_table, query, derived, columns) FROM _link WHERE capture_id = old.id ORDER BY 1)
        = ARRAY(SELECT (base_table, query, derived, columns) FROM unnest(links) ORDER BY 1);
    IF old.active AND replace IS NOT TRUE AND (old.key_names <> key OR old.always <> always OR old_view.time_zone <> v.time_zone
        OR old_view.remember <> v.remember
        OR ARRAY(SELECT (base_table, query) FROM _link WHERE capture_id = old.id AND NOT derived ORDER BY 1)
            <> ARRAY(SELECT (base_table, query) FROM unnest(links) WHERE NOT derived ORDER BY 1)) THEN
        RAISE duplicate_object USING MESSAGE = format('queue %L already captures %s, with another key, other links or other options', q.name, source),
            HINT = 'rowpost.captures and rowpost.links show them. To change them, add replace => true.';
    END IF;

    IF old.id IS NULL THEN
        INSERT INTO _capture (queue_id, source, schema_name, table_name, active, always, known_columns, key_names, key_kinds)
        SELECT q.id, _store_view.source, nspname, relname, true, _store_view.always, '{}', '{}', '{}'
        FROM pg_class r JOIN pg_namespace n ON n.oid = relnamespace WHERE r.oid = _store_view.source RETURNING id INTO capture;
        PERFORM _suspect(capture, 'it was captured', 'schema');
    ELSE
        capture := old.id;
        PERFORM pg_advisory_xact_lock(_view_lock(capture, 'steps'));
        IF NOT old.active OR NOT _capture_is_whole(capture) THEN
            PERFORM _suspect(capture, 'capture was off for a time');
        ELSIF old_view.definition IS DISTINCT FROM v.definition OR NOT same_links OR old.key_names <> key THEN
            PERFORM _suspect(capture, 'the view, its key or its links were replaced');
        ELSIF (old_view.time_zone, old_view.settings) <> (v.time_zone, v.settings) THEN
            PERFORM _suspect(capture, 'the time zone or another setting of the view was replaced');
        END IF;
    END IF;
    needs_triggers := old.id IS NULL OR old.always <> always OR _needs_link_triggers(old, links);
    IF needs_triggers THEN
        EXECUTE format('DROP FUNCTION IF EXISTS _capture_%s CASCADE', capture);
        PERFORM _rename_changes(id, old.observed -> 'view' -> 'numbers' -> id::text) FROM _link WHERE capture_id = capture;
    END IF;

    PERFORM _take_source(q, capture, source);
    UPDATE _capture s SET (source, active, columns, except_columns, filter, key, always, known_columns, key_names, key_kinds, key_lost, granted,
            captured_by, followed)
        = (_store_view.source, true, NULL, NULL, NULL, _store_view.key, _store_view.always, _column_names(_store_view.source),
            _store_view.key, _key_kinds(_store_view.source, _store_view.key), false, '{}', role, false)
    WHERE s.id = capture RETURNING * INTO c;
    IF (old.key_names, old.key_kinds) <> (c.key_names, c.key_kinds) THEN
        DELETE FROM _stale WHERE capture_id = capture;
        DELETE FROM _view_failure WHERE capture_id = capture AND link_id IS NULL;
        EXECUTE format('LOCK TABLE _lane_%s IN EXCLUSIVE MODE', q.id);
        PERFORM _rekey(q, c);
    END IF;
    DELETE FROM _remembered WHERE capture_id = capture AND (v.remember = '{}' OR old.key_names <> c.key_names);
    INSERT INTO _view (capture_id, definition, time_zone, settings, search_path, remember)
    VALUES (capture, v.definition, v.time_zone, v.settings, path, v.remember)
    ON CONFLICT (capture_id) DO UPDATE SET (definition, time_zone, settings, search_path, remember, last_error)
        = (excluded.definition, excluded.time_zone, excluded.settings, excluded.search_path, excluded.remember, NULL);
    EXECUTE format('CREATE SEQUENCE IF NOT EXISTS rowpost._view_pointer_%s', capture);
    -- A dump reads the sequence after its snapshot, so the first part must be open before it has a row.
    INSERT INTO _open_view_part VALUES (capture, _current_view_part(_view_pointer(capture)), coalesce(pg_sequence_last_value('_event_id'), 0))
    ON CONFLICT DO NOTHING;
    INSERT INTO _link (capture_id, base_table, query, derived, columns, joins)
    SELECT capture, base_table, query, derived, columns, joins FROM unnest(links)
    ON CONFLICT (capture_id, base_table) DO UPDATE
    SET (query, derived, columns, joins, last_error) = (excluded.query, excluded.derived, excluded.columns, excluded.joins, NULL);
    removed := _remove_links(capture, ARRAY(SELECT base_table FROM unnest(links)));

    c.observed := NULL;
    c.observed := _observe(c);
    PERFORM _generate_view_capture(c);
END $$;

-- The text of a view and of those beneath it. pg_get_viewdef also locks them, so that none changes before the commit.
CREATE OR REPLACE FUNCTION rowpost._view_definition(source regclass) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres'
SET extra_float_digits = 3 SET bytea_output = 'hex' SET lc_monetary = 'C' AS $$
BEGIN
    RETURN (SELECT string_agg(pg_get_viewdef(relation), '' ORDER BY relation::text) FROM _view_relations(source) WHERE rule IS NOT NULL);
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
    PERFORM _complete_view(c);
    FOR name IN SELECT f.name FROM _view_functions(c.source) f ORDER BY 1 LOOP
        RAISE WARNING 'view % uses %, whose result can change while the view''s tables don''t', c.source, name
            USING HINT = 'A document is built again only when one of its rows changes. If the function reads tables, name them in links.';
    END LOOP;
END $$;

-- Stores what the catalog has once the triggers are there.
CREATE OR REPLACE FUNCTION rowpost._complete_view(c rowpost._capture) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    c.observed := NULL;
    UPDATE _capture SET observed = _observe(c), intact = true WHERE id = c.id RETURNING * INTO c;
    PERFORM _record_shape(c);
END $$;
