CREATE OR REPLACE FUNCTION rowpost.discard(queue text, ids bigint[]) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q _queue := _queue_for(queue, '{operator,admin}');
    lanes smallint[] := _lock_lanes_of(q.id, coalesce(ids, '{}'));
    hashes bigint[];
BEGIN
    EXECUTE format($sql$
        WITH moved AS (
            DELETE FROM _parked_%1$s WHERE id = ANY ($1) AND lane = ANY ($2) AND status <> 'covered' RETURNING *
        ), history AS (
            INSERT INTO _history_%1$s
            SELECT id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was, backfill_id, attempts,
                last_error, 'd', $3, clock_timestamp(), context
            FROM moved WHERE $4
        )
        SELECT ARRAY(SELECT key_hash FROM moved)
        $sql$, q.id) INTO hashes USING ids, lanes, q.history_slot, q.keep_processed > '0';
    PERFORM _release(q.id, hashes, 1);
    RETURN cardinality(hashes) + _end_view_failures(q.id, coalesce(ids, '{}'), false);
END $$;

COMMENT ON FUNCTION rowpost.discard IS
    'Discards failed, retrying or held events, and returns how many. Events that were held behind them become pending.';
