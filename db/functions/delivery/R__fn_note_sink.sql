-- For workers: records the kind of the queue's sink.
CREATE OR REPLACE FUNCTION rowpost._note_sink(queue text, is_copy boolean, keeps_transactions boolean, needs_key boolean) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    UPDATE _queue SET sink_is_copy = is_copy, sink_keeps_transactions = keeps_transactions, sink_needs_key = needs_key WHERE id = (
        SELECT id FROM _queue WHERE id = (SELECT id FROM _queue_for(queue, '{worker}'))
            AND (sink_is_copy, sink_keeps_transactions, sink_needs_key) IS DISTINCT FROM (is_copy, keeps_transactions, needs_key)
        FOR NO KEY UPDATE SKIP LOCKED);
END $$;
