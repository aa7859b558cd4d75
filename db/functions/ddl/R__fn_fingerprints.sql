-- For workers, when they have found a batch: a number for each of these captures that changes with any DDL on its table.
-- Every claim calls this before it delivers, so it also refuses a worker that was built for an earlier schema version.
CREATE OR REPLACE FUNCTION rowpost._fingerprints(queue_id integer, captures integer[], worker_version integer DEFAULT NULL)
RETURNS TABLE (capture_id integer, fingerprint bigint)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp
SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    IF (worker_version >= (SELECT oldest_worker FROM _installation)) IS NOT TRUE THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'schema rowpost has been upgraded, and no longer serves this release';
    END IF;
    RETURN QUERY
    SELECT c.id, hashtextextended(concat(c.xmin,
        (SELECT t.xmin || '.' || t.typnamespace::regnamespace::text
            FROM pg_class r JOIN (SELECT oid, typnamespace, xmin::text FROM pg_type) t ON t.oid = r.reltype WHERE r.oid = c.source),
        -- Only a type that isn't built in can change, or hold one that does. The order must not depend on the plan.
        (SELECT CASE WHEN max(atttypid) < 16384 THEN array_agg(a.xmin::text ORDER BY attnum)
                ELSE ARRAY(SELECT version::text FROM _type_versions(c.source) version ORDER BY 1) END
            FROM pg_attribute a WHERE attrelid = c.source AND attnum > 0),
        (SELECT sum(i.indexrelid::bigint) FROM pg_index i WHERE i.indrelid = c.source)), 0)
    FROM _capture c WHERE c.queue_id = _fingerprints.queue_id AND (captures IS NULL OR c.id = ANY (captures));
END $$;
