CREATE OR REPLACE FUNCTION rowpost.create_queue(queue text, lanes integer DEFAULT 16, keep_processed interval DEFAULT '1 hour',
    repair text DEFAULT 'exact') RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '10s' AS $$
DECLARE
    q _queue;
BEGIN
    IF queue IS NULL OR length(queue) NOT BETWEEN 1 AND 63 OR queue ~ '[[:cntrl:]]|^ | $' THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'a queue''s name must have 1 to 63 characters, with no control character and no space at either end';
    ELSIF lanes IS NULL OR lanes NOT BETWEEN 1 AND 256 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'lanes must be from 1 to 256';
    END IF;
    PERFORM _check_keep_processed(keep_processed), _check_repair(repair);
    PERFORM _lock_installation();

    IF EXISTS (SELECT FROM _queue WHERE name = queue) THEN
        q := _queue_for(queue, '{admin}');
        IF lanes NOT IN (q.lanes, 16) THEN
            RAISE invalid_parameter_value USING MESSAGE = format('queue %L has %s lanes, and lanes are fixed', queue, q.lanes),
                HINT = 'Drain and drop the queue first, or create one with another name.';
        ELSIF (lanes, keep_processed, repair) <> (q.lanes, q.keep_processed, q.repair) THEN
            RAISE NOTICE 'queue % exists, and keeps its % lanes and keep_processed of %, and repair stays %', quote_literal(queue), q.lanes,
                q.keep_processed, quote_literal(q.repair) USING HINT = 'rowpost.alter_queue changes keep_processed and repair.';
        END IF;
        RETURN;
    ELSIF NOT _may(NULL, '{admin}') THEN
        RAISE insufficient_privilege USING MESSAGE = 'permission denied: creating a queue needs admin access on all queues';
    END IF;

    INSERT INTO _queue (name, lanes, keep_processed, repair) VALUES (queue, lanes, keep_processed, repair) RETURNING * INTO q;
    PERFORM _create_storage(q);
    PERFORM _generate_emit(q), _generate_timers(q), _generate_next_events(q);
    PERFORM _generate_queue_ids();
    PERFORM _generate_all_events();
    PERFORM _apply_grants();
END $$;

COMMENT ON FUNCTION rowpost.create_queue IS
    'Creates a queue. Repeating it is harmless. Lanes are fixed; a keep_processed of 0 keeps no history.';
