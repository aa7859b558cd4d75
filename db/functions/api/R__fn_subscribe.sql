CREATE OR REPLACE FUNCTION rowpost.subscribe(queue text, types text[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q constant _queue := _lock_queue(queue, '{admin}');
BEGIN
    PERFORM _check_type_patterns(types);
    IF q.sink_is_copy THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('queue %L feeds a copy, which takes no emitted events', queue),
            HINT = 'Create a queue of its own for them.';
    END IF;
    INSERT INTO _subscription (queue_id, type) SELECT q.id, unnest(types) EXCEPT SELECT queue_id, type FROM _subscription;
    IF (SELECT count(*) FROM _subscription WHERE queue_id = q.id) > 1000 THEN
        RAISE program_limit_exceeded USING MESSAGE = 'a queue can subscribe to at most 1000 types', HINT = 'A type may end in *, as in order.*.';
    END IF;
END $$;

CREATE OR REPLACE FUNCTION rowpost.unsubscribe(queue text, types text[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q constant _queue := _lock_queue(queue, '{admin}');
    unknown text;
BEGIN
    PERFORM _check_type_patterns(types);
    FOR unknown IN SELECT unnest(types) EXCEPT SELECT type FROM _subscription WHERE queue_id = q.id LOOP
        RAISE WARNING 'queue % has no subscription to %', quote_literal(queue), quote_literal(unknown)
            USING HINT = 'Give each type as rowpost.subscriptions shows it.';
    END LOOP;
    DELETE FROM _subscription WHERE queue_id = q.id AND type = ANY (types);
END $$;

COMMENT ON FUNCTION rowpost.subscribe IS 'Has publish emit these types to a queue. A type may end in *. Repeating it is harmless.';
COMMENT ON FUNCTION rowpost.unsubscribe IS 'Ends these subscriptions of a queue. Its queued and scheduled events stay.';
