-- For workers: records an outage of the queue's sink, with the statement that ends it if there is one. The texts are in UTF-8.
-- A NULL summary records that the outage is over.
CREATE OR REPLACE FUNCTION rowpost._note_outage(queue text, summary bytea, fix bytea) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    UPDATE _queue SET outage = _from_utf8(summary), outage_fix = _from_utf8(fix),
        outage_since = CASE WHEN summary IS NOT NULL THEN coalesce(outage_since, now()) END
    WHERE id = (
        SELECT id FROM _queue WHERE id = (SELECT id FROM _queue_for(queue, '{worker}'))
            AND (outage, outage_fix) IS DISTINCT FROM (_from_utf8(summary), _from_utf8(fix))
        FOR NO KEY UPDATE SKIP LOCKED);
END $$;
