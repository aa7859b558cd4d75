-- For workers and verify: a queue's captures, with each version of their columns' names and types, oldest first.
CREATE OR REPLACE FUNCTION rowpost._tables(queue text)
RETURNS TABLE (capture_id integer, schema_name text, table_name text, active boolean, key_lost boolean, first_seq bigint, shape jsonb)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q _queue := _queue_for(queue, '{worker,operator,admin}');
BEGIN
    RETURN QUERY
    SELECT c.id, c.schema_name, c.table_name, c.active AND EXISTS (SELECT FROM pg_class WHERE oid = c.source), c.key_lost,
        s.first_seq, s.shape
    FROM _capture c JOIN _shape s ON s.capture_id = c.id WHERE c.queue_id = q.id ORDER BY c.id, s.id;
END $$;
