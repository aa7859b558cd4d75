-- For a worker that has locked these lanes and found that the last claim on them ended without a commit. For the lanes in
-- "blamed", it counts a crash, and records how many of the oldest events may have caused it. sizes[n + 1] is how many events of a
-- lane a claim takes after n crashes; past the end of the array it takes one. "cover" is for a copy sink, which may already have
-- a newer row than some of these events. Each event that has a later one of its key is then parked with status 'covered', until
-- that later one is delivered.
CREATE OR REPLACE FUNCTION rowpost._note_abandoned(queue text, lanes smallint[], blamed smallint[], cover boolean, sizes integer[])
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q _queue := _queue_for(queue, '{worker}');
    one smallint;
BEGIN
    FOREACH one IN ARRAY CASE WHEN cover THEN lanes ELSE '{}' END LOOP
        EXECUTE format($sql$
            WITH head AS (
                SELECT id, lead(id) OVER (PARTITION BY key_hash, key ORDER BY id) AS successor
                FROM (SELECT id, key_hash, key, op, backfill_id FROM _pending_%1$s WHERE lane = $1 ORDER BY id LIMIT $2) p
                WHERE op <> 'm' AND coalesce(backfill_id, 0) >= 0
            ), moved AS (
                DELETE FROM _pending_%1$s WHERE lane = $1 AND id = ANY (ARRAY(SELECT id FROM head WHERE successor IS NOT NULL))
                RETURNING *
            )
            INSERT INTO _parked_%1$s
            SELECT id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was, backfill_id, attempts, last_error,
                'covered', NULL, false, context
            FROM moved
            $sql$, q.id) USING one, sizes[1];
    END LOOP;
    -- suspect_rows is the most events that the crashed claim can have read.
    EXECUTE format($sql$
        UPDATE _lane_%1$s l SET abandoned = false, crashes = crashes + (lane = ANY ($2))::integer, suspect_rows = CASE
            WHEN lane <> ALL ($2) OR crashes >= cardinality($3) THEN suspect_rows
            ELSE (SELECT count(*) FROM (SELECT FROM _pending_%1$s WHERE lane = l.lane ORDER BY id LIMIT $3[l.crashes + 1]) head) END
        WHERE lane = ANY ($1)
        $sql$, q.id) USING lanes, blamed, sizes;
END $$;
