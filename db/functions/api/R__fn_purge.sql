CREATE OR REPLACE FUNCTION rowpost.purge(queue text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '60s' AS $$
DECLARE
    q _queue := _lock_queue(queue, '{operator,admin}');
    part regclass;
BEGIN
    UPDATE _backfill SET state = 'cancelled', last_error = 'the queue was purged'
    WHERE state = 'running' AND capture_id IN (SELECT id FROM _capture WHERE queue_id = q.id);
    PERFORM _purge_views(ARRAY(SELECT _views_of(q.id)));
    EXECUTE format('LOCK TABLE _lane_%s IN EXCLUSIVE MODE', q.id);
    -- This comes before the events go, so that a replay which commits meanwhile never keeps its events without its row.
    DELETE FROM _replay WHERE queue_id = q.id;
    -- Writers wait behind a waiting TRUNCATE. So the current segment is truncated last, and the lock timeout is short.
    PERFORM set_config('lock_timeout', '500ms', true);
    FOR part IN SELECT t FROM _storage(q.id) t WHERE pg_relation_size(t) > 0 ORDER BY t = _current_segment(q.id) LOOP
        BEGIN
            EXECUTE format('TRUNCATE ONLY %s', part);
        EXCEPTION WHEN lock_not_available THEN
            EXECUTE format('DELETE FROM ONLY %s', part);
            RAISE WARNING 'an open transaction is using %, so its events are dropped but their space is not freed', part
                USING HINT = 'Call purge again when it has ended.';
        END;
    END LOOP;
    PERFORM _suspect(id, 'the queue was purged') FROM _capture WHERE queue_id = q.id AND active;
END $$;

COMMENT ON FUNCTION rowpost.purge IS 'Drops all events and history of a queue, and frees their space. The copy then needs repair.';
