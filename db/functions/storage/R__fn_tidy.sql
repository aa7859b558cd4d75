-- For workers: one step of the janitor, which frees segments and history. Returns whether there may be more to do at once. If it
-- never runs, nothing is lost: claims get slower, and history is kept.
CREATE OR REPLACE FUNCTION rowpost._tidy(queue text, delivering boolean) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '100ms' AS $$
DECLARE
    q _queue := _queue_for(queue, '{worker}');
BEGIN
    PERFORM _require_read_committed('the janitor', 'to see that a segment is empty');
    IF delivering THEN
        PERFORM setval('_moved_' || q.id, extract(epoch FROM now())::bigint);
    END IF;
    IF pg_sequence_last_value(('_received_' || q.id)::regclass) IS NOT NULL THEN
        PERFORM setval('_tidied_' || q.id, _epoch_seconds()), _end_consumer_leases(q.id, 10000);
    END IF;
    IF NOT pg_try_advisory_xact_lock(_segments_lock(q.id)) THEN
        RETURN false;
    END IF;
    q := _queue_for(queue, '{worker}');
    -- A call takes at most one exclusive lock, so it can't be part of a deadlock.
    RETURN _tidy_views(q) OR _rotate_segments(q) OR _seal_part(q) OR _free_segment(q) OR _expire_history(q);
EXCEPTION WHEN lock_not_available THEN
    RETURN false;
END $$;
