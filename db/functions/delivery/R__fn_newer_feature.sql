-- What a queue uses at the moment that a worker built for schema version 1 would deliver wrongly, or NULL if nothing.
CREATE OR REPLACE FUNCTION rowpost._newer_feature(of_queue integer) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN CASE WHEN EXISTS (SELECT FROM _replay WHERE queue_id = of_queue) THEN 'a replay'
        WHEN EXISTS (SELECT FROM _view v JOIN _capture c ON c.id = v.capture_id WHERE c.queue_id = of_queue) THEN 'a view' END;
END $$;

-- Only workers built for version 1 call this: before a claim locks anything, and again once it has read its events. While the queue
-- uses a newer feature they log this error and wait.
CREATE OR REPLACE FUNCTION rowpost._open_segments(queue_id integer) RETURNS text[]
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    feature constant text := _newer_feature(queue_id);
BEGIN
    IF feature IS NOT NULL THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('the queue has %s, which needs a newer worker; upgrade Rowpost', feature);
    END IF;
    RETURN _unsealed_segments(queue_id);
END $$;
