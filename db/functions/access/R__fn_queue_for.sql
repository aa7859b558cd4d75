-- Returns the queue of this name, if the caller has one of these access levels on it. The error names the first level.
CREATE OR REPLACE FUNCTION rowpost._queue_for(queue text, levels text[]) RETURNS rowpost._queue
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q _queue;
BEGIN
    SELECT * INTO q FROM _queue WHERE name = queue;
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('queue %L does not exist', queue),
            HINT = format('Check the name in rowpost.queues, or run SELECT rowpost.create_queue(%L).', queue);
    ELSIF NOT _may(q.id, levels) THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('permission denied for queue %L: role %I lacks %s access', queue, _caller(), levels[1]),
            HINT = format('The owner of schema rowpost can run SELECT rowpost.grant_access(%L, %L, %L).',
                _caller(), levels[1], queue);
    ELSIF (SELECT upgrade_step FROM _installation) IS NOT NULL THEN
        -- An upgrade converts stored events table by table, so none may move meanwhile.
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'the upgrade of schema rowpost is unfinished',
            HINT = 'Wait for it, or run rowpost migrate to finish it.';
    END IF;
    RETURN q;
END $$;

-- The same, locked against other changes to its settings, captures and generated objects.
CREATE OR REPLACE FUNCTION rowpost._lock_queue(queue text, levels text[]) RETURNS rowpost._queue
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    PERFORM FROM _queue WHERE id = (SELECT id FROM _queue_for(queue, levels)) FOR NO KEY UPDATE;
    RETURN _queue_for(queue, levels);
END $$;
