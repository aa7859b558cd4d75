-- The first part of capture that runs as the schema's owner. It stores the options, generates the trigger function, and returns
-- the capture's id.
CREATE OR REPLACE FUNCTION rowpost._register_capture(
    queue text, source regclass, columns text[], except_columns text[], filter text, key text[], always boolean) RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET client_min_messages = warning AS $$
#variable_conflict use_variable
DECLARE
    q _queue := _lock_queue(queue, '{admin}');
    old _capture;
    c _capture;
BEGIN
    PERFORM _check_capture(source, columns, except_columns, key);
    SELECT nspname, relname INTO c.schema_name, c.table_name
    FROM pg_class r JOIN pg_namespace n ON n.oid = r.relnamespace WHERE r.oid = source;
    old := _former_capture(q, source);
    -- It may take the place of a dropped view.
    PERFORM _purge_views(ARRAY[old.id]);
    PERFORM _take_back_rights(base_table, granted) FROM unnest(_remove_links(old.id, '{}'));
    DELETE FROM _view WHERE capture_id = old.id;

    c := (coalesce(old.id, nextval(pg_get_serial_sequence('_capture', 'id'))), q.id, source,
        coalesce(old.schema_name, c.schema_name), coalesce(old.table_name, c.table_name), true, _sorted(columns),
        _sorted(nullif(except_columns, '{}')), filter, key, always IS TRUE, NULL, false, _choose_key(source, key), NULL, false,
        CASE WHEN old.source = source THEN old.granted ELSE '{}' END, NULL, false, NULL);
    c.key_kinds := _key_kinds(source, c.key_names);
    c.known_columns := _sent_columns(c, _column_names(source));
    c.observed := _observe(c);

    IF old.id IS NULL THEN
        INSERT INTO _capture OVERRIDING SYSTEM VALUE VALUES (c.*);
    ELSE
        IF NOT old.active OR old.source <> source OR NOT _capture_is_whole(old.id) THEN
            PERFORM _suspect(c.id, 'capture was off for a time');
        ELSIF (old.known_columns, old.filter, old.key_names) IS DISTINCT FROM (c.known_columns, c.filter, c.key_names) THEN
            PERFORM _suspect(c.id, 'the captured columns, the filter or the key were replaced');
        END IF;
        IF (old.key_names, old.key_kinds) <> (c.key_names, c.key_kinds) THEN
            EXECUTE format('LOCK TABLE _lane_%s IN EXCLUSIVE MODE', q.id);
        END IF;
        -- This locks the table until the new triggers are committed.
        EXECUTE format('DROP FUNCTION IF EXISTS _capture_%s CASCADE', c.id);
        UPDATE _capture
        SET (source, active, columns, except_columns, filter, key, always, known_columns, narrowed, key_names, key_kinds, key_lost,
                granted, observed)
            = (c.source, true, c.columns, c.except_columns, c.filter, c.key, c.always, c.known_columns, false, c.key_names,
                c.key_kinds, false, c.granted, c.observed)
        WHERE id = c.id;
        IF (old.key_names, old.key_kinds) <> (c.key_names, c.key_kinds) THEN
            PERFORM _rekey(q, c);
        END IF;
    END IF;
    PERFORM _generate_capture(c);
    EXECUTE format('GRANT EXECUTE ON FUNCTION _capture_%s TO %I', c.id, _caller());
    RETURN c.id;
END $$;

-- The capture whose id a table or view gets. One that takes the place of a dropped one takes its id too, so that the events of a
-- key stay in order.
CREATE OR REPLACE FUNCTION rowpost._former_capture(q rowpost._queue, relation regclass) RETURNS rowpost._capture
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    old _capture;
BEGIN
    SELECT s.* INTO old FROM _capture s, pg_class r JOIN pg_namespace n ON n.oid = r.relnamespace
    WHERE r.oid = relation AND s.queue_id = q.id AND (s.source = relation OR (s.schema_name, s.table_name) = (nspname, relname))
    ORDER BY s.source = relation DESC;
    IF old.active AND old.source <> relation AND EXISTS (SELECT FROM pg_class WHERE oid = old.source) THEN
        RAISE duplicate_object USING
            MESSAGE = format('queue %L captures %s under its former name %s, so their rows would mix', q.name, old.source, relation),
            HINT = format('First run SELECT rowpost.uncapture(%L, %L).', q.name, old.source);
    END IF;
    RETURN old;
END $$;

-- The second part. It runs once creating the triggers has locked the table against DDL, so it repeats the checks.
CREATE OR REPLACE FUNCTION rowpost._finish_capture(queue text, source regclass, lent text[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q _queue := _lock_queue(queue, '{admin}');
    c _capture;
BEGIN
    lent := _record_lent_schema(source, lent);
    UPDATE _capture s SET granted = _sorted(s.granted || lent), observed = _observe(s)
    WHERE s.queue_id = q.id AND s.source = _finish_capture.source RETURNING * INTO STRICT c;
    PERFORM _check_capture(source, c.columns, c.except_columns, c.key_names);
    PERFORM _filter_sql(c);
    PERFORM _record_shape(c);
END $$;

-- Gives undelivered events the capture's new key, where their images have its columns. The caller has locked all lanes.
CREATE OR REPLACE FUNCTION rowpost._rekey(q rowpost._queue, c rowpost._capture) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    parked bigint[];
BEGIN
    -- Under the new key, other events may have to wait for each other. So all become pending, and workers park them again.
    EXECUTE format('SELECT ARRAY(SELECT id FROM _parked_%s WHERE capture_id = $1)', q.id) INTO parked USING c.id;
    PERFORM _unpark(q.id, parked, true);
    EXECUTE format($sql$
        UPDATE _pending_%s SET key = image & $2, key_hash = %s, lane = abs(%2$s %% $3) WHERE capture_id = $1 AND image ?& $2
        $sql$, q.id, _hash_sql(c, 'image')) USING c.id, c.key_names, q.lanes;
    PERFORM _restart_backfills(c.id);
END $$;
