-- The transactions that keep a lock on these tables for more than 50 ms. A worker's or a consumer's transaction counts only if it is
-- older than patience_ms.
CREATE OR REPLACE FUNCTION rowpost._blockers(tables regclass[], patience_ms bigint DEFAULT 2000)
RETURNS TABLE (relation oid, pid integer, mode text)
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    here constant oid := (SELECT oid FROM pg_database WHERE datname = current_database());
    seen text[];
BEGIN
    -- A worker's application_name is "rowpost claim" or "rowpost step", its queue's id, and its start and deadline in milliseconds.
    -- A claim of whole transactions may add its progress.
    seen := ARRAY(
        SELECT DISTINCT l.virtualtransaction FROM pg_locks l
        WHERE l.database = here AND l.relation = ANY (tables::oid[]) AND l.granted AND l.pid IS DISTINCT FROM pg_backend_pid()
            AND NOT EXISTS (
                SELECT FROM pg_stat_get_activity(l.pid) a
                WHERE l.pid IS NOT NULL AND substring(a.application_name, '^rowpost (?:claim|step) [0-9]+ ([0-9]{1,15}) ')::bigint
                    > extract(epoch FROM clock_timestamp()) * 1000 - patience_ms)
        EXCEPT
        SELECT virtualtransaction FROM pg_locks -- See _note_consumer.
        WHERE locktype = 'advisory' AND database = here AND classid = '_received'::regtype AND objid::bigint > _epoch_seconds() - patience_ms / 1000);
    IF seen <> '{}' THEN
        PERFORM pg_sleep(0.05);
        RETURN QUERY
        SELECT l.relation, l.pid, l.mode FROM pg_locks l
        WHERE l.database = here AND l.relation = ANY (tables::oid[]) AND l.granted AND l.virtualtransaction = ANY (seen);
    END IF;
END $$;

-- Each process of a parallel pg_dump locks all of a queue's segments for a moment, with NOWAIT. It fails if it meets an exclusive
-- lock, even one that is only waited for. So while one runs, the janitor seals segments and truncates none.
CREATE OR REPLACE FUNCTION rowpost._has_parallel_dump() RETURNS boolean
LANGUAGE sql SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT count(*) > 1 FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'pg_dump'
$$;
