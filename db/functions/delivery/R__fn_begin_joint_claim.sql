-- For a worker's joint claim: waits until no other claim is open, keeps all lanes from them, and makes the events that wait for
-- another row due. If those are too many for one claim, it takes the small tables whole and one part of each other table,
-- chosen by "turn". Returns the number of parts, or 0 if another claim took too long.
CREATE OR REPLACE FUNCTION rowpost._begin_joint_claim(queue_id integer, turn integer, most_events integer, most_bytes bigint) RETURNS integer
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '2s'
SET enable_seqscan = on SET enable_hashjoin = on AS $$
DECLARE
    parts integer;
    ids bigint[];
BEGIN
    BEGIN
        EXECUTE format('LOCK TABLE _lane_%s IN EXCLUSIVE MODE', queue_id);
    EXCEPTION WHEN lock_not_available THEN
        RETURN 0;
    END;
    EXECUTE format($sql$
        WITH waiting AS (
            SELECT id, capture_id, least(1, greatest(1 / $2::float8, size / $3::float8)) AS share
            FROM _parked_%s WHERE reason = 'missing_row'
        ), total AS (
            SELECT CASE WHEN sum(share) > 1 THEN ceil(2 * sum(share))::integer ELSE 1 END AS parts, count(DISTINCT capture_id) AS tables
            FROM waiting
        ), cut AS (
            SELECT id, sum(share) OVER (PARTITION BY capture_id) * tables <= 0.5
                OR ntile(parts) OVER (PARTITION BY capture_id ORDER BY id) = $1 %% parts + 1 AS taken
            FROM waiting, total
        )
        SELECT (SELECT parts FROM total), array_agg(id) FROM cut WHERE taken
        $sql$, queue_id) INTO parts, ids USING turn, most_events, most_bytes;
    -- They go before the other events that are due.
    EXECUTE format($sql$
        UPDATE _parked_%1$s SET next_attempt_at = least(next_attempt_at, captured_at)
        WHERE id = ANY (ARRAY(SELECT id FROM _parked_%1$s WHERE id = ANY ($1) FOR UPDATE SKIP LOCKED))
        $sql$, queue_id) USING ids;
    RETURN parts;
END $$;
