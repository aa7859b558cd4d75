-- For workers: records the kind of the queue's sink.
CREATE OR REPLACE FUNCTION rowpost._note_sink(queue text, is_copy boolean) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    INSERT INTO _sink (queue_id, is_copy)
    SELECT id, is_copy FROM _queue WHERE id = (SELECT id FROM _queue_for(queue, '{worker}'))
        AND NOT EXISTS (SELECT FROM _sink s WHERE queue_id = id AND s.is_copy = _note_sink.is_copy)
    FOR NO KEY UPDATE SKIP LOCKED
    ON CONFLICT (queue_id) DO UPDATE SET is_copy = excluded.is_copy;
END $$;
