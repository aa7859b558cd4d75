-- Checks the arguments of grant_access and revoke_access, and returns the queue's id.
CREATE OR REPLACE FUNCTION rowpost._begin_grant(access text, queue text) RETURNS integer
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF access IS NULL OR access NOT IN ('admin', 'worker', 'operator', 'monitor', 'emitter', 'consumer') THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%L is no access level', access),
            HINT = 'Use admin, worker, operator, monitor, emitter or consumer.';
    END IF;
    PERFORM _lock_installation();
    -- A GRANT on a segment fails if the janitor truncates it meanwhile.
    PERFORM pg_advisory_xact_lock(_segments_lock(id)) FROM _queue q WHERE coalesce(q.name = queue, true);
    RETURN CASE WHEN queue IS NOT NULL THEN (_queue_for(queue, '{admin}')).id END;
END $$;

CREATE OR REPLACE FUNCTION rowpost.grant_access(role text, access text, queue text DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
#variable_conflict use_variable
DECLARE
    target integer := _begin_grant(access, queue);
BEGIN
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = role) THEN
        RAISE undefined_object USING MESSAGE = format('role %L does not exist', role),
            HINT = 'Create it first, and give its name without quotes.';
    END IF;
    INSERT INTO _grant (role, access, queue_id)
    SELECT role, access, target
    EXCEPT SELECT g.role, g.access, g.queue_id FROM _grant g;
    PERFORM _apply_grants();
END $$;

COMMENT ON FUNCTION rowpost.grant_access IS
    'Gives an existing role admin, worker, operator, monitor, emitter or consumer access, on one queue or on all.';
