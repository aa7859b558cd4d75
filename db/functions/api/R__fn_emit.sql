-- Generates a queue's own emit function. PostgreSQL then checks the right to execute it, which also works when the caller is a
-- SECURITY DEFINER function of the application.
CREATE OR REPLACE FUNCTION rowpost._generate_emit(q rowpost._queue) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    EXECUTE format('CREATE OR REPLACE FUNCTION rowpost._emit_%s(type text, key_text text, payload jsonb) RETURNS bigint
        LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS %L', q.id, format($body$
DECLARE
    op "char" := 'm';
    key _image := _image_of('{key}', ARRAY[key_text]);
    image _image := _image_of('{type,payload}', ARRAY[type, payload::text]);
    was _image;
    context text;
    hash bigint := hashtextextended(key_text COLLATE "C", 0);
    event_id bigint;
    slot bigint;
BEGIN
    %s
    RETURN event_id;
END$body$, _insert_sql(q, NULL, 4)));
END $$;

-- Generates _queue_id(name), with the queues' ids as a constant. If emit read them from _queue, a SERIALIZABLE transaction
-- could fail because an operator changed the queue's row.
CREATE OR REPLACE FUNCTION rowpost._generate_queue_ids() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    EXECUTE format('CREATE OR REPLACE FUNCTION rowpost._queue_id(queue text) RETURNS integer STABLE RETURN (%L::jsonb ->> queue)::integer',
        (SELECT jsonb_object_agg(name, id) FROM _queue));
END $$;

CREATE OR REPLACE FUNCTION rowpost._emitter(queue text) RETURNS text
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN '_emit_' || coalesce(_queue_id(queue), (_queue_for(queue, '{emitter}')).id);
END $$;

CREATE OR REPLACE FUNCTION rowpost.emit(queue text, type text, key text, payload jsonb) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    emitter text := _emitter(queue);
    event_id bigint;
BEGIN
    IF NOT has_function_privilege(emitter || '(text,text,jsonb)', 'EXECUTE') THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('permission denied for queue %L: role %I lacks emitter access', queue, current_user),
            HINT = format('The owner of schema rowpost can run SELECT rowpost.grant_access(%L, ''emitter'', %L).',
                current_user, queue);
    ELSIF type IS NULL OR length(type) NOT BETWEEN 1 AND 1000 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'an emitted event''s type must have 1 to 1000 characters';
    ELSIF key IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'an emitted event needs a key',
            HINT = 'Events of one key are delivered in order. Where order doesn''t matter, use gen_random_uuid()::text.';
    END IF;
    EXECUTE format('SELECT %s($1, $2, $3)', emitter) INTO event_id USING type, key, payload;
    RETURN event_id;
END $$;

COMMENT ON FUNCTION rowpost.emit IS 'Queues an application''s own event in its transaction, for stream sinks. Returns its id.';
