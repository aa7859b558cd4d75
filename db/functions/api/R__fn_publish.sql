-- Only emitters on all queues may execute it. With less, a new subscription would make a publisher fail.
CREATE OR REPLACE FUNCTION rowpost._subscribers(of_type text) RETURNS text[]
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q record;
    queues text[] := '{}';
BEGIN
    FOR q IN
        SELECT id, name FROM _queue WHERE id IN (
            SELECT queue_id FROM _subscription WHERE type = of_type OR right(type, 1) = '*' AND starts_with(of_type COLLATE "C", left(type, -1)))
        ORDER BY id
    LOOP
        BEGIN
            EXECUTE format('LOCK TABLE ONLY _pending_%s IN ACCESS SHARE MODE', q.id);
            queues := queues || q.name;
        EXCEPTION WHEN undefined_table THEN
            NULL; -- The queue has just been dropped.
        END;
    END LOOP;
    RETURN queues;
END $$;

CREATE OR REPLACE FUNCTION rowpost.publish(type text, key text, payload jsonb, deliver_at timestamptz DEFAULT NULL) RETURNS integer
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF NOT has_function_privilege('_subscribers(text)', 'EXECUTE') THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('permission denied: role %I needs emitter access on all queues to publish', current_user),
            HINT = format('The owner of schema rowpost can run SELECT rowpost.grant_access(%L, ''emitter'').', current_user);
    END IF;
    PERFORM _check_event(type, key, deliver_at);
    RETURN (SELECT count(emit(queue, type, key, payload, deliver_at)) FROM unnest(_subscribers(type)) queue);
END $$;

COMMENT ON FUNCTION rowpost.publish IS 'Emits an event to each queue that has subscribed to its type, and returns how many those are.';
