CREATE OR REPLACE FUNCTION rowpost.discard(queue text, ids bigint[]) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q _queue := _queue_for(queue, '{operator,admin}');
    lanes smallint[] := _lock_lanes_of(q.id, coalesce(ids, '{}'));
    parked_ids bigint[];
    hashes bigint[];
BEGIN
    EXECUTE format($sql$
        SELECT array_agg(id), array_agg(key_hash) FROM _parked_%s
        WHERE id = ANY ($1) AND lane = ANY ($2) AND reason NOT IN ('covered', 'released', 'acknowledged')
        $sql$, q.id) INTO parked_ids, hashes USING ids, lanes;
    IF parked_ids IS NOT NULL THEN
        PERFORM _end_parked(q.id, '''d''', 'id = ANY ($1)', parked_ids);
        PERFORM _change_keys(q.id, 'HOLD_COVERED', '{}', hashes, parked_ids);
        PERFORM _release(q.id, hashes, 10000), _restore_probes(q.id);
    END IF;
    RETURN coalesce(cardinality(parked_ids), 0) + _discard_scheduled(q.id, ids) + _end_view_failures(q.id, coalesce(ids, '{}'), false);
END $$;
COMMENT ON FUNCTION rowpost.discard IS
    'Discards failed, retrying, leased, held or scheduled events, and returns how many. Events that were held behind them become pending.';
