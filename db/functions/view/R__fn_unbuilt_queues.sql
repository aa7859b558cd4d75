-- For workers: those of these queues that have a view with documents to build.
CREATE OR REPLACE FUNCTION rowpost._unbuilt_queues(queue_ids integer[]) RETURNS integer[]
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN ARRAY(
        SELECT queue_id FROM (
            SELECT DISTINCT (SELECT queue_id FROM _capture WHERE id = v.capture_id) FROM _view v
        ) with_views
        WHERE queue_id = ANY (queue_ids) AND EXISTS (SELECT FROM _view_work(queue_id)));
END $$;
