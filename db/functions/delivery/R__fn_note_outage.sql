-- For workers: records the cause of an outage of the queue's sink. NULL records that the outage is over.
CREATE OR REPLACE FUNCTION rowpost._note_outage(queue text, cause text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    UPDATE _queue SET outage = cause, outage_since = CASE WHEN cause IS NOT NULL THEN coalesce(outage_since, now()) END
    WHERE id = (
        SELECT id FROM _queue WHERE id = (SELECT id FROM _queue_for(queue, '{worker}')) AND outage IS DISTINCT FROM cause
        FOR NO KEY UPDATE SKIP LOCKED);
END $$;
