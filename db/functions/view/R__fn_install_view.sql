-- A view's links, for capture_view, with the statement that runs each.
CREATE OR REPLACE FUNCTION rowpost._links_to_install(queue text, capture integer)
RETURNS TABLE (id integer, base_table regclass, query text, derived boolean, always boolean, statement text)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT l.id, l.base_table, l.query, l.derived, c.always, _link_sql(c, l)
    FROM _capture c JOIN _link l ON l.capture_id = c.id
    WHERE c.id = capture AND c.queue_id = (SELECT q.id FROM _queue_for(queue, '{admin}') q) ORDER BY l.base_table::text;
END $$;

-- The part of capture_view that needs the caller's rights. It tries the view and each link, creates the triggers, and grants and
-- revokes what the schema's owner needs on the tables.
CREATE OR REPLACE FUNCTION rowpost._install_view(queue text, capture integer, needs_triggers boolean, removed rowpost._link[])
RETURNS TABLE (base_table text, query text, derived boolean)
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    parts constant record := _view_parts(capture, skip => 0, most => 0);
    l record;
    lent jsonb := '{}';
BEGIN
    PERFORM FROM _query_view('SELECT 1 FROM ' || parts.key_rows) AS t (one integer);
    PERFORM _take_back_rights(r.base_table, r.granted) FROM unnest(removed) r;
    FOR l IN SELECT * FROM _links_to_install(queue, capture) LOOP
        BEGIN
            PERFORM FROM _query_view(l.statement) AS t (key_text text);
        EXCEPTION WHEN syntax_error_or_access_rule_violation OR data_exception OR feature_not_supported THEN
            RAISE invalid_parameter_value USING MESSAGE = format('the link for %s doesn''t run: %s', l.base_table, SQLERRM),
                HINT = 'A link is one SELECT that reads "changed" and returns the view''s key. The columns of a composite key need the view''s names.';
        END;
        IF needs_triggers THEN
            PERFORM _create_link_triggers(capture, l.id, l.base_table, l.always);
        END IF;
        lent := lent || jsonb_build_object(l.id, _lend_rights(l.base_table));
        RETURN QUERY VALUES (l.base_table::text, l.query, l.derived);
    END LOOP;
    PERFORM _finish_view(queue, capture, lent);
END $$;

-- Attaches a view's trigger function to one of its tables, with the caller's rights.
CREATE OR REPLACE FUNCTION rowpost._create_link_triggers(capture integer, link integer, base_table regclass, always boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    name constant text := format('!rowpost_%s_link_%s', capture, link);
    member regclass;
BEGIN
    -- PostgreSQL copies a row trigger to partitions, but not to inheritance children.
    FOR member IN SELECT m FROM _descendants(base_table) m JOIN pg_class ON oid = m WHERE m = base_table OR NOT relispartition LOOP
        EXECUTE format('CREATE OR REPLACE TRIGGER %I AFTER INSERT OR UPDATE OR DELETE ON %s FOR EACH ROW EXECUTE FUNCTION _capture_%s(%L)',
            name, member, capture, link);
        IF always THEN
            EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER %I', member, name);
        END IF;
    END LOOP;
    PERFORM _create_truncate_trigger(capture, m, always) FROM _descendants(base_table) m;
END $$;
