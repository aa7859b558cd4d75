-- For workers, when they have found a batch: a number for each of these captures that changes with any DDL on its table.
-- NULL stands for all of the queue's captures.
-- Every claim calls this before it delivers, so it also refuses a worker that was built for another schema version.
CREATE OR REPLACE FUNCTION rowpost._fingerprints(queue_id integer, captures integer[], worker_version integer DEFAULT NULL)
RETURNS TABLE (capture_id integer, fingerprint bigint)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
BEGIN
    IF worker_version IS DISTINCT FROM (SELECT version FROM _installation) THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'schema rowpost has been upgraded, and no longer serves this release';
    ELSIF captures IS NULL THEN
        captures := ARRAY(SELECT s.id FROM _capture s WHERE s.queue_id = _fingerprints.queue_id);
    END IF;
    RETURN QUERY
    SELECT c.id, hashtextextended(concat(c.xmin,
        (SELECT t.xmin || '.' || t.typnamespace::regnamespace::text
            FROM pg_class r JOIN (SELECT oid, typnamespace, xmin::text FROM pg_type) t ON t.oid = r.reltype WHERE r.oid = c.source),
        -- Only a composite type can change, or one that may hold it. The order must not depend on the plan.
        (SELECT CASE
                WHEN bool_or(atttypid >= 16384 AND (SELECT greatest(typrelid, typelem, typbasetype) >= 16384 FROM pg_type WHERE oid = atttypid))
                THEN ARRAY(SELECT version::text FROM _type_versions(c.source) version ORDER BY 1)
                ELSE array_agg(a.xmin::text ORDER BY attnum) END
            FROM pg_attribute a WHERE attrelid = c.source AND attnum > 0),
        (SELECT sum(i.indexrelid::bigint) FROM pg_index i WHERE i.indrelid = c.source)), 0)
    -- OFFSET 0 makes it look up a claim's captures by id, and not read all of the queue's.
    FROM (SELECT s.id, s.queue_id, s.source, s.xmin FROM _capture s WHERE s.id = ANY (captures) OFFSET 0) c
    WHERE c.queue_id = _fingerprints.queue_id;
END $$;
