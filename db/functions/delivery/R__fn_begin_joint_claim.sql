-- For a worker's joint claim: waits until no other claim is open, keeps all lanes from them, and makes the events that wait for
-- another row pending. If those are too many for one claim, it takes the small tables whole and one part of each other table,
-- chosen by "turn". Returns the number of parts, or 0 if another claim took too long.
CREATE OR REPLACE FUNCTION rowpost._begin_joint_claim(queue text, turn integer, most_events integer, most_bytes bigint) RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '2s'
SET enable_seqscan = on SET enable_hashjoin = on AS $$
DECLARE
    q _queue := _queue_for(queue, '{worker}');
    parts integer;
    ids bigint[];
    lanes smallint[];
BEGIN
    BEGIN
        EXECUTE format('LOCK TABLE _lane_%s IN EXCLUSIVE MODE', q.id);
    EXCEPTION WHEN lock_not_available THEN
        RETURN 0;
    END;
    EXECUTE format($sql$
        WITH waiting AS (
            SELECT id, lane, capture_id, least(1, greatest(1 / $2::float8, size / $3::float8)) AS share
            FROM _parked_%s WHERE status = 'retrying' AND awaits_row
        ), total AS (
            SELECT CASE WHEN sum(share) > 1 THEN ceil(2 * sum(share))::integer ELSE 1 END AS parts, count(DISTINCT capture_id) AS tables
            FROM waiting
        ), cut AS (
            SELECT id, lane, sum(share) OVER (PARTITION BY capture_id) * tables <= 0.5
                OR ntile(parts) OVER (PARTITION BY capture_id ORDER BY id) = $1 %% parts + 1 AS taken
            FROM waiting, total
        )
        SELECT (SELECT parts FROM total), array_agg(id), array_agg(DISTINCT lane) FROM cut WHERE taken
        $sql$, q.id) INTO parts, ids, lanes USING turn, most_events, most_bytes;
    PERFORM _try_lock_lanes(q.id, lanes);
    EXECUTE format('SELECT ARRAY(SELECT id FROM _parked_%s WHERE id = ANY ($1) FOR UPDATE SKIP LOCKED)', q.id) INTO ids USING ids;
    PERFORM _unpark(q.id, ids, false);
    RETURN parts;
END $$;
