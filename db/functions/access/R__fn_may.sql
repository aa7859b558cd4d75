-- Whether the caller has one of these access levels on a queue, or on all queues if that is NULL.
CREATE OR REPLACE FUNCTION rowpost._may(queue_id integer, levels text[]) RETURNS boolean
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN pg_has_role(_caller(), _owner(), 'USAGE') OR EXISTS (
        SELECT FROM _grant g JOIN pg_roles r ON r.rolname = g.role
        WHERE g.access = ANY (levels) AND (g.queue_id IS NULL OR g.queue_id = _may.queue_id)
            AND pg_has_role(_caller(), r.oid, 'USAGE'));
END $$;

-- The queues that a view shows to the caller.
CREATE OR REPLACE FUNCTION rowpost._queues_for(levels text[]) RETURNS integer[]
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN ARRAY(SELECT id FROM _queue WHERE _may(id, levels));
END $$;
