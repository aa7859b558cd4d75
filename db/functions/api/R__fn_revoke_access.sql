CREATE OR REPLACE FUNCTION rowpost.revoke_access(role text, access text, queue text DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
#variable_conflict use_variable
DECLARE
    target integer := _begin_grant(access, queue);
BEGIN
    IF target IS NOT NULL AND EXISTS (SELECT FROM _grant g WHERE (g.role, g.access) = (role, access) AND g.queue_id IS NULL) THEN
        RAISE invalid_parameter_value USING MESSAGE = format('role %I has %s access on all queues', role, access),
            HINT = 'Revoke that, with no queue, and grant the queues that it should keep.';
    END IF;
    DELETE FROM _grant g WHERE (g.role, g.access) = (role, access) AND (target IS NULL OR g.queue_id = target);
    IF FOUND THEN
        PERFORM _apply_grants(role);
    ELSE
        RAISE WARNING 'role % had no such access', quote_ident(role);
    END IF;
END $$;

COMMENT ON FUNCTION rowpost.revoke_access IS 'Takes an access level from a role, on one queue or on all.';
