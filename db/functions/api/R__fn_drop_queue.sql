-- Ends a queue's captures. Returns their tables, with the rights that no other capture needs any more.
CREATE OR REPLACE FUNCTION rowpost._uncapture_all(queue text) RETURNS TABLE (source regclass, rights text[])
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '60s' AS $$
DECLARE
    q _queue;
    c _capture;
BEGIN
    PERFORM _lock_installation();
    q := _lock_queue(queue, '{admin}');
    -- Waiting for workers may take long, so it comes before any lock on the application's tables.
    EXECUTE format('LOCK TABLE _lane_%s', q.id);
    PERFORM set_config('lock_timeout', '2s', true);
    FOR c IN SELECT * FROM _capture WHERE queue_id = q.id AND active ORDER BY id LOOP
        RETURN QUERY SELECT * FROM _end_capture(c);
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION rowpost._drop_queue(queue text, force boolean) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET client_min_messages = warning
SET lock_timeout = '2s' AS $$
DECLARE
    q _queue;
    undelivered boolean;
    grantees text[];
BEGIN
    -- drop_queue has done this, but an admin can also call this function directly.
    PERFORM _uncapture_all(queue);
    q := _lock_queue(queue, '{admin}');
    EXECUTE format('LOCK TABLE _pending_%1$s, _parked_%1$s', q.id);
    EXECUTE format('SELECT EXISTS (SELECT FROM _pending_%1$s) OR EXISTS (SELECT FROM _parked_%1$s) OR EXISTS (SELECT FROM _scheduled_%1$s)', q.id)
        INTO undelivered;
    IF force IS TRUE THEN
        NULL;
    ELSIF undelivered OR (SELECT pending + failed > 0 FROM _view_counts(q.id)) THEN
        RAISE object_in_use USING MESSAGE = format('queue %L has undelivered events', queue),
            HINT = format('Let a worker drain it, or drop them too: SELECT rowpost.drop_queue(%L, force => true).', queue);
    ELSIF current_setting('transaction_isolation') <> 'read committed' AND (EXISTS (SELECT FROM _views_of(q.id))
        OR EXISTS (SELECT FROM _storage(q.id) t WHERE t::text NOT LIKE '%history%' AND pg_relation_size(t) > 0)) THEN
        RAISE object_in_use USING MESSAGE = format('queue %L may have events that this snapshot doesn''t see', queue),
            HINT = 'Call drop_queue after BEGIN ISOLATION LEVEL READ COMMITTED, or with force => true.';
    END IF;

    PERFORM _purge_views(ARRAY(SELECT id FROM _capture WHERE queue_id = q.id));
    DELETE FROM _suspicion WHERE capture_id IN (SELECT id FROM _capture WHERE queue_id = q.id);
    grantees := ARRAY(SELECT DISTINCT role FROM _grant WHERE queue_id = q.id);
    DELETE FROM _queue WHERE id = q.id;
    PERFORM _generate_queue_ids();
    PERFORM _generate_all_events();
    EXECUTE format('DROP FUNCTION _emit_%1$s, _schedule_%1$s, _cancel_%1$s, _next_events_%1$s;
        DROP SEQUENCE _pointer_%1$s, _moved_%1$s, _received_%1$s, _tidied_%1$s;
        DROP TABLE _pending_%1$s, _parked_%1$s, _scheduled_%1$s, _history_%1$s, _lane_%1$s CASCADE', q.id);
    PERFORM _apply_grants(role) FROM unnest(grantees) role;
END $$;

CREATE OR REPLACE FUNCTION rowpost.drop_queue(queue text, force boolean DEFAULT false) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    PERFORM _take_back_rights(source, rights) FROM _uncapture_all(queue);
    -- Last, because the caller's access may end with the queue.
    PERFORM _drop_queue(queue, force);
EXCEPTION WHEN lock_not_available THEN
    RAISE lock_not_available USING
        MESSAGE = format('a long transaction is using queue %L or one of its tables, so drop_queue gave up', queue),
        HINT = 'Try again when it has ended; pg_stat_activity shows it.';
END $$;

COMMENT ON FUNCTION rowpost.drop_queue IS 'Drops a queue with its triggers and history. Undelivered events need force.';
