CREATE OR REPLACE FUNCTION rowpost._emitted_key_hash(key text) RETURNS bigint
LANGUAGE sql IMMUTABLE
RETURN pg_catalog.hashtextextended(key COLLATE "C", 0);

CREATE OR REPLACE FUNCTION rowpost._emitted_image(type text, payload jsonb) RETURNS rowpost._image
LANGUAGE sql STABLE
RETURN rowpost._image_of('{type,payload}', ARRAY[type, payload::text]);

-- Generates a queue's own emit function. PostgreSQL then checks the right to execute it, which also works when the caller is a
-- SECURITY DEFINER function of the application.
CREATE OR REPLACE FUNCTION rowpost._generate_emit(q rowpost._queue) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    EXECUTE format('CREATE OR REPLACE FUNCTION rowpost._emit_%s(type text, key_text text, payload jsonb) RETURNS bigint
        LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off AS %L', q.id, format($body$
DECLARE
    op "char" := 'm';
    key _image := _image_of('{key}', ARRAY[key_text]);
    image _image := _emitted_image(type, payload);
    was _image;
    context text;
    hash bigint := _emitted_key_hash(key_text);
    event_id bigint;
    slot bigint;
BEGIN
    -- The key's due events go first. With an older snapshot, moving them could fail the application's transaction.
    IF current_setting('transaction_isolation') = 'read committed' THEN
        IF (SELECT deliver_at FROM _scheduled_%1$s WHERE key_hash = hash ORDER BY deliver_at LIMIT 1) <= clock_timestamp() THEN
            PERFORM _queue_due_events(%1$s, NULL, NULL, hash);
        END IF;
    END IF;
    %2$s
    RETURN event_id;
END$body$, q.id, _insert_sql(q, NULL, 4)));
END $$;

-- Generates _queue_id(name), with the queues' ids as a constant. If emit read them from _queue, a SERIALIZABLE transaction
-- could fail because an operator changed the queue's row.
CREATE OR REPLACE FUNCTION rowpost._generate_queue_ids() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    EXECUTE format('CREATE OR REPLACE FUNCTION rowpost._queue_id(queue text) RETURNS integer STABLE RETURN (%L::jsonb ->> queue)::integer',
        (SELECT jsonb_object_agg(name, id) FROM _queue));
END $$;

CREATE OR REPLACE FUNCTION rowpost._id_for_emitter(queue text) RETURNS integer
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN coalesce(_queue_id(queue), (_queue_for(queue, '{emitter}')).id);
END $$;

-- The name of one of a queue's own functions, if the caller may execute it. Like _check_event, it runs only under Rowpost's search_path.
CREATE OR REPLACE FUNCTION rowpost._emitter_function(queue text, prefix text, parameters text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    name constant text := prefix || _id_for_emitter(queue);
BEGIN
    IF NOT has_function_privilege(name || parameters, 'EXECUTE') THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('permission denied for queue %L: role %I lacks emitter access', queue, current_user),
            HINT = format('The owner of schema rowpost can run SELECT rowpost.grant_access(%L, ''emitter'', %L).',
                current_user, queue);
    END IF;
    RETURN name;
END $$;

CREATE OR REPLACE FUNCTION rowpost._check_event(type text, key text, deliver_at timestamptz) RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF type IS NULL OR length(type) NOT BETWEEN 1 AND 1000 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'an emitted event''s type must have 1 to 1000 characters';
    ELSIF key IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'an emitted event needs a key',
            HINT = 'Events of one key are delivered in order. Where order doesn''t matter, use gen_random_uuid()::text.';
    ELSIF deliver_at > now() + interval '100 years' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'deliver_at must be within 100 years';
    END IF;
END $$;

CREATE OR REPLACE FUNCTION rowpost.emit(queue text, type text, key text, payload jsonb, deliver_at timestamptz) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    call constant text := CASE WHEN deliver_at > clock_timestamp()
        THEN _emitter_function(queue, '_schedule_', '(text,text,jsonb,timestamptz)') || '($1, $2, $3, $4)'
        ELSE _emitter_function(queue, '_emit_', '(text,text,jsonb)') || '($1, $2, $3)' END;
    event_id bigint;
BEGIN
    PERFORM _check_event(type, key, deliver_at);
    EXECUTE 'SELECT ' || call INTO event_id USING type, key, payload, deliver_at;
    RETURN event_id;
END $$;

-- A default on the function above would mean dropping this one, and users' own objects may depend on it.
CREATE OR REPLACE FUNCTION rowpost.emit(queue text, type text, key text, payload jsonb) RETURNS bigint
LANGUAGE sql
RETURN rowpost.emit(queue, type, key, payload, NULL);

COMMENT ON FUNCTION rowpost.emit(text, text, text, jsonb) IS
    'Queues an application''s own event in its transaction, for stream sinks and consumers. Returns its id.';
COMMENT ON FUNCTION rowpost.emit(text, text, text, jsonb, timestamptz) IS 'The same, but the event is scheduled until deliver_at.';
