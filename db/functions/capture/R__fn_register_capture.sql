-- The first part of capture that runs as the schema's owner. It stores the options, generates the trigger function, and returns
-- what _create_triggers needs.
--
-- One transaction may capture thousands of tables, with the plans that it made while _capture and pg_trigger were nearly empty. So
-- each part turns sequential scans off.
CREATE OR REPLACE FUNCTION rowpost._register_capture(queue text, source regclass, columns text[], except_columns text[], filter text,
    key text[], always boolean, replace boolean, send_new_columns boolean, OUT new_id integer, OUT fires_always boolean)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET client_min_messages = warning
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
#variable_conflict use_variable
DECLARE
    q _queue := _lock_queue(queue, '{admin}');
    old _capture;
    existing _capture; -- old, if this table is captured now
    c _capture;
BEGIN
    PERFORM _check_capture(source, columns, except_columns, key);
    old := _former_capture(q, source);
    IF old.active AND old.source = source THEN
        existing := old;
    END IF;
    c.source := source;
    c.captured_by := _caller();
    c.followed := false;
    c.columns := _sorted(columns);
    c.except_columns := _sorted(nullif(except_columns, '{}'));
    c.send_new_columns := _sends_new_columns(existing, except_columns, send_new_columns, replace OR existing.followed);
    c.filter := filter;
    c.always := coalesce(always, existing.always, true);
    c.key := key;
    IF (_sorted(existing.columns), _sorted(existing.except_columns)) IS NOT DISTINCT FROM (c.columns, c.except_columns) THEN
        -- The same list says nothing about the columns that have come since it was first given.
        c.known_columns := existing.known_columns;
        c.unlisted_columns := existing.unlisted_columns;
    ELSE
        c.known_columns := _column_names(source);
        c.unlisted_columns := CASE WHEN columns IS NOT NULL THEN _without(c.known_columns, c.columns || _choose_key(source, key)) END;
    END IF;
    c := _store_capture(q, old, c);
    PERFORM _admit_partition(q, partition) FROM _held_partitions(q, source) WHERE why = 'uncaptured' AND existing.id IS NULL;
    EXECUTE format('GRANT EXECUTE ON FUNCTION _capture_%s TO %I', c.id, _caller());
    new_id := c.id;
    fires_always := c.always;
END $$;

-- Stores the table and the options that c has, in the place of the capture old if there is one. Returns the whole row.
CREATE OR REPLACE FUNCTION rowpost._store_capture(q rowpost._queue, old rowpost._capture, c rowpost._capture) RETURNS rowpost._capture
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF old.id IS NOT NULL THEN
        -- It may take the place of a dropped view.
        PERFORM _purge_views(ARRAY[old.id]);
        PERFORM _take_back_rights(base_table, granted) FROM unnest(_remove_links(old.id, '{}'));
        DELETE FROM _view WHERE capture_id = old.id;
    END IF;
    SELECT nspname, relname INTO c.schema_name, c.table_name
    FROM pg_class r JOIN pg_namespace n ON n.oid = r.relnamespace WHERE r.oid = c.source;
    DELETE FROM _left_out WHERE queue_id = q.id AND (relation = c.source OR (schema_name, table_name) = (c.schema_name, c.table_name));

    c.id := coalesce(old.id, nextval(pg_get_serial_sequence('_capture', 'id')));
    c.queue_id := q.id;
    c.schema_name := coalesce(old.schema_name, c.schema_name);
    c.table_name := coalesce(old.table_name, c.table_name);
    c.active := true;
    c.intact := true;
    c.granted := CASE WHEN old.active AND old.source = c.source THEN old.granted ELSE '{}' END;
    c.key_names := _choose_key(c.source, c.key);
    c.key_kinds := _key_kinds(c.source, c.key_names);
    c.key_lost := false;
    c.known_columns := _sent_columns(c, _column_names(c.source));
    c.observed := _observe(c);

    IF old.id IS NULL THEN
        INSERT INTO _capture OVERRIDING SYSTEM VALUE VALUES (c.*);
        PERFORM _suspect(c.id, 'it was captured', 'schema');
    ELSE
        IF old.active AND old.source IS DISTINCT FROM c.source THEN
            PERFORM _suspect(c.id, 'another table took its place');
        ELSIF NOT old.active OR NOT _capture_is_whole(old.id) THEN
            PERFORM _suspect(c.id, 'capture was off for a time');
        ELSIF (old.known_columns, old.filter, old.key_names) IS DISTINCT FROM (c.known_columns, c.filter, c.key_names) THEN
            PERFORM _suspect(c.id, 'the captured columns, the filter or the key were replaced',
                CASE WHEN old.key_names = c.key_names AND (c.filter IS NULL OR c.filter = old.filter) THEN 'rows' ELSE 'extra_rows' END);
        END IF;
        IF (old.key_names, old.key_kinds) <> (c.key_names, c.key_kinds) THEN
            EXECUTE format('LOCK TABLE _lane_%s IN EXCLUSIVE MODE', q.id);
        END IF;
        -- This locks the table until the new triggers are committed.
        EXECUTE format('DROP FUNCTION IF EXISTS _capture_%s CASCADE', c.id);
        PERFORM _take_source(q, c.id, c.source);
        UPDATE _capture
        SET (source, active, columns, except_columns, send_new_columns, known_columns, unlisted_columns, filter, always, key, key_names,
                key_kinds, key_lost, granted, observed, captured_by, followed)
            = (c.source, c.active, c.columns, c.except_columns, c.send_new_columns, c.known_columns, c.unlisted_columns, c.filter, c.always,
                c.key, c.key_names, c.key_kinds, c.key_lost, c.granted, c.observed, c.captured_by, c.followed)
        WHERE id = c.id;
        IF (old.key_names, old.key_kinds) <> (c.key_names, c.key_kinds) THEN
            PERFORM _rekey(q, c);
        ELSIF old.source IS DISTINCT FROM c.source THEN
            PERFORM _restart_backfills(c.id);
        END IF;
    END IF;
    PERFORM _generate_capture(c);
    RETURN c;
END $$;

-- The capture whose id a table or view gets. One that takes the place of a dropped one takes its id too, so that the events of a
-- key stay in order.
CREATE OR REPLACE FUNCTION rowpost._former_capture(q rowpost._queue, relation regclass) RETURNS rowpost._capture
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    old _capture;
BEGIN
    SELECT s.* INTO old FROM pg_class r JOIN pg_namespace n ON n.oid = r.relnamespace, LATERAL (
        SELECT * FROM _capture WHERE source = relation
        UNION ALL
        SELECT * FROM _capture WHERE table_name = relname::text COLLATE "default" AND schema_name = nspname::text COLLATE "default"
        OFFSET 0
    ) s
    WHERE r.oid = relation AND s.queue_id = q.id ORDER BY s.active AND s.source = relation DESC NULLS LAST,
        s.table_name = relname::text COLLATE "default" AND s.schema_name = nspname::text COLLATE "default" DESC;
    IF old.active AND old.source <> relation AND EXISTS (SELECT FROM pg_class WHERE oid = old.source) THEN
        RAISE duplicate_object USING
            MESSAGE = format('queue %L captures %s under its former name %s, so their rows would mix', q.name, old.source, relation),
            HINT = format('First run SELECT rowpost.uncapture(%L, %L).', q.name, old.source);
    END IF;
    RETURN old;
END $$;

-- The second part. It runs once creating the triggers has locked the table against DDL, so it repeats the checks.
CREATE OR REPLACE FUNCTION rowpost._finish_capture(queue text, source regclass, lent text[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    q _queue := _lock_queue(queue, '{admin}');
    c _capture;
BEGIN
    lent := _record_lent_schema(source, lent);
    SELECT * INTO STRICT c FROM _capture s WHERE s.queue_id = q.id AND s.source = _finish_capture.source;
    PERFORM _check_capture(source, c.columns, c.except_columns, c.key_names);
    c.granted := _sorted(c.granted || lent);
    PERFORM _complete_capture(c);
END $$;

-- Stores what the catalog has once the triggers are there.
CREATE OR REPLACE FUNCTION rowpost._complete_capture(c rowpost._capture) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    PERFORM _filter_sql(c);
    SELECT _observe(c), hash INTO c.observed, c.catalog_hash FROM _catalog_hashes(ARRAY[c.id]);
    IF _follow(c, c.observed) IS DISTINCT FROM c THEN
        c.catalog_hash := NULL; -- DDL came after the first part. The next refresh follows it.
    END IF;
    UPDATE _capture SET (granted, observed, catalog_hash, constraints, filter_sql, intact)
        = (c.granted, c.observed, c.catalog_hash, _constraints_of(c.source), _saved_filter_sql(c), true)
    WHERE id = c.id;
    PERFORM _record_shape(c);
    PERFORM _share_excluded_names(c);
END $$;

-- Gives undelivered events the capture's new key, if it has one and their images have its columns. The caller has locked all lanes.
CREATE OR REPLACE FUNCTION rowpost._rekey(q rowpost._queue, c rowpost._capture) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    -- Under the new key, other events may have to wait for each other. So all are released, in their order, and workers hold them again.
    EXECUTE format($sql$
        WITH moved AS (DELETE FROM _pending_%1$s WHERE capture_id = $1 RETURNING *)
        INSERT INTO _parked_%1$s (%2$s, status, reason) SELECT %2$s, 'held', 'behind_key' FROM moved
        $sql$, q.id, _event_columns()) USING c.id;
    EXECUTE format($sql$
        UPDATE _parked_%s SET status = 'pending', reason = 'released', next_attempt_at = now(), attempts = 0,
            last_error = NULL, cause = NULL, advice = NULL, fix = NULL, key = CASE WHEN image ?& $2 THEN image & $2 ELSE key END,
            key_hash = CASE WHEN image ?& $2 THEN %s ELSE key_hash END, lane = CASE WHEN image ?& $2 THEN abs(%2$s %% $3) ELSE lane END
        WHERE capture_id = $1
        $sql$, q.id, _hash_sql(c, 'image')) USING c.id, nullif(c.key_names, '{}'), q.lanes;
    PERFORM _restart_backfills(c.id);
END $$;

-- Takes a table or view from the queue's other capture of it, if there is one. That one gets its first name back, so that its
-- undelivered events go to its own copy. They have no order with this capture's.
CREATE OR REPLACE FUNCTION rowpost._take_source(q rowpost._queue, capture integer, relation regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    WITH other AS (UPDATE _capture SET source = NULL WHERE queue_id = q.id AND source = relation AND id <> capture RETURNING *)
    INSERT INTO _shape (capture_id, first_seq, shape)
    SELECT id, nextval('_event_id'), (SELECT shape FROM _shape s WHERE capture_id = other.id ORDER BY s.id DESC LIMIT 1)
        || jsonb_build_object('schema', schema_name, 'table', table_name)
    FROM other;
END $$;
