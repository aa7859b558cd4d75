-- The actions of _follow_step. Each returns a line for the worker's log.

-- Captures a table with the options that c has, in the place of the capture old if there is one.
CREATE OR REPLACE FUNCTION rowpost._capture_as_owner(q rowpost._queue, old rowpost._capture, c rowpost._capture) RETURNS rowpost._capture
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    alias constant text := concat('r', md5(gen_random_uuid()::text));
    -- Creating a trigger runs nothing in its condition but the input functions of constants, which check a domain. A type's name may
    -- have gone to a domain since the filter was saved. _complete_capture checks the rest.
    flaw constant text := _filter_flaw((
        SELECT string_agg(':consttype ' || m[1]::regtype::oid, ' ')
        FROM regexp_matches(c.filter_sql, E'''[^'']*''|::((?:\\w+|(?:"[^"]*")+)\\.(?:\\w+|(?:"[^"]*")+))|"[^"]*"', 'g') m));
BEGIN
    IF c.filter IS NOT NULL AND (c.filter_sql IS NULL OR flaw IS NOT NULL) THEN
        RAISE invalid_parameter_value USING MESSAGE = format('the filter of %s %s', c.source, coalesce('uses ' || flaw, 'is gone')),
            HINT = 'Call rowpost.capture again.';
    END IF;
    PERFORM _check_table(c.source), _check_may_capture(c.captured_by, c.source, 'capture');
    c := _store_capture(q, old, c);
    PERFORM _create_triggers(c.id, c.source, _with_prefix(c.filter_sql, alias || '.'), alias, c.always);
    PERFORM _complete_capture(c);
    RETURN c;
END $$;

-- R__fn_later_options.sql has what a later table's options come from.
CREATE OR REPLACE FUNCTION rowpost._add_table(q rowpost._queue, target regclass, role text) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    old constant _capture := _former_capture(q, target);
    c _capture := _namesake_with_options(q, target);
    held constant regclass := (SELECT partition FROM _held_partitions(q, target) LIMIT 1);
BEGIN
    IF held IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = format('its partition %s is excepted or uncaptured', held);
    END IF;
    c.followed := c.id IS NULL;
    c.source := target;
    c.captured_by := role;
    c.always := coalesce(old.always, c.always, true);
    c.observed := NULL;
    IF c.followed THEN
        c.key := _key_argument(target);
        c.known_columns := _column_names(target);
        c.except_columns := nullif(_without(_excluded_names(q), ARRAY(SELECT DISTINCT unnest(known_columns) FROM _namesakes(q, target))), '{}');
        c.send_new_columns := (NOT c.except_columns && c.known_columns) IS TRUE;
        IF _choose_key(target, c.key) && c.except_columns THEN
            RAISE invalid_parameter_value USING MESSAGE = 'a column of its key has a name that the queue leaves out of another table';
        END IF;
    ELSE
        c.key := nullif(c.key_names, (SELECT names FROM _unique_keys(target) WHERE is_primary));
        c.unlisted_columns := CASE WHEN c.columns IS NOT NULL THEN _without(_column_names(target), c.known_columns) END;
    END IF;
    c := _capture_as_owner(q, old, c);
    INSERT INTO _new_copy (capture_id) SELECT c.id WHERE old.id IS NULL AND NOT EXISTS (
        SELECT FROM _capture WHERE queue_id = q.id AND table_name = c.table_name AND schema_name = c.schema_name AND id <> c.id);
    INSERT INTO _backfill (capture_id, rows_estimated) VALUES (c.id, _estimate_rows(target));
    RETURN format('captured the new table %s', target);
END $$;

CREATE OR REPLACE FUNCTION rowpost._recapture_table(q rowpost._queue, old rowpost._capture, target regclass) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    -- The table may have been captured under the name that it had while it was filled.
    other constant _capture := (SELECT s FROM _capture s WHERE queue_id = q.id AND source = target AND active AND id <> old.id);
    c _capture := old;
BEGIN
    c.filter_sql := _saved_filter_sql(old);
    c.source := target;
    c.observed := NULL;
    -- If the new table lacks an excluded column, one of its other columns may be that one under a new name.
    IF old.source <> target AND old.observed -> 'columns' ?| _without(old.except_columns, _column_names(target))
        AND NOT _column_names(target) <@ (old.known_columns || old.except_columns) THEN
        c.send_new_columns := false;
    END IF;
    c.key := nullif(_next_key(old, target), (SELECT names FROM _unique_keys(target) WHERE is_primary));
    IF other.id IS NOT NULL THEN
        IF NOT other.followed AND (other.filter IS NOT NULL AND other.filter IS DISTINCT FROM old.filter
            OR NOT _sent_columns(old, _column_names(target)) <@ other.known_columns) THEN
            RAISE duplicate_object USING MESSAGE = format('%s is captured already, with options that leave out more', target);
        END IF;
        -- From here on, the other capture is that of a dropped table.
        EXECUTE format('DROP FUNCTION IF EXISTS _capture_%s CASCADE', other.id);
        UPDATE _capture SET granted = '{}' WHERE id = other.id;
    END IF;
    c := _capture_as_owner(q, old, c);
    -- The loss of the table or of its key may have ended a backfill.
    UPDATE _backfill SET state = 'running', last_error = NULL
    WHERE id = (SELECT max(id) FROM _backfill WHERE capture_id = c.id) AND state = 'failed' AND filter IS NULL;
    PERFORM _restart_backfills(c.id) WHERE FOUND;
    IF old.source = target THEN
        RETURN format('captured %s again', target);
    END IF;
    PERFORM _pass_on_rights(target, other.granted) WHERE other.id IS NOT NULL;
    PERFORM _take_back_rights(old.source, _pass_on_rights(old.source, old.granted)), _leave_out(q.id, old.source, 'replaced');
    RETURN format('captured %s in the place of the table that had its name', target);
END $$;

-- Unlike capture_view it doesn't try the view and its links, which are users' code. A worker reports one that doesn't run.
CREATE OR REPLACE FUNCTION rowpost._recapture_view(q rowpost._queue, old rowpost._capture, target regclass) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    v constant _view := (SELECT s FROM _view s WHERE capture_id = old.id);
    given record;
    links _link[];
    stored record;
BEGIN
    SELECT coalesce(array_agg(base_table), '{}') AS tables, coalesce(array_agg(query), '{}') AS queries, bool_or(in_doubt) AS in_doubt
    INTO given FROM _given_links(old, target);
    IF given.in_doubt OR NOT _are_valid_settings(v.settings) THEN
        RAISE invalid_parameter_value USING MESSAGE = format('a link or a setting of view %s is no longer valid', target);
    END IF;
    links := _checked_links(q, old.captured_by, target, old.key_names, given.tables, given.queries, true);
    PERFORM _lock_for_task(ARRAY(SELECT base_table FROM unnest(links) UNION SELECT base_table FROM _link WHERE capture_id = old.id), true)
    WHERE _needs_link_triggers(old, links);
    IF NOT EXISTS (SELECT FROM _find_task(q, 'recapture', old.id, target)) THEN
        RETURN NULL; -- DDL came before the locks.
    END IF;
    stored := _store_view(q, old, old.captured_by, target, old.key_names, links, v.search_path, true, NULL, NULL, NULL);
    PERFORM _take_back_rights(base_table, granted) FROM unnest(stored.removed);
    PERFORM _create_link_triggers(old.id, id, base_table, old.always) FROM _link WHERE capture_id = old.id AND stored.needs_triggers;
    PERFORM _complete_view(c) FROM _capture c WHERE id = old.id;
    RETURN format('captured view %s again', target);
END $$;

CREATE OR REPLACE FUNCTION rowpost._cover_partition(c rowpost._capture, member regclass) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    path constant text[] := ARRAY['members', member::oid::text];
BEGIN
    PERFORM _create_truncate_trigger(c.id, member, c.always);
    -- The new trigger is no cause for a repair. The other partitions aren't locked, so they are left to the refresh.
    UPDATE _capture SET observed = jsonb_set(observed, path, _observe(c) #> path), catalog_hash = NULL WHERE id = c.id RETURNING * INTO c;
    UPDATE _capture SET intact = _is_intact(c) WHERE id = c.id;
    RETURN format('captured TRUNCATE of the new partition %s', member);
END $$;

CREATE OR REPLACE FUNCTION rowpost._end_followed(c rowpost._capture) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    PERFORM _take_back_rights(relation, rights) FROM _end_capture(c);
    RETURN format('ended the capture of %s.%s, which was dropped or has become part of another', c.schema_name, c.table_name);
END $$;
