CREATE OR REPLACE FUNCTION rowpost._requeue(queue_id integer, ids bigint[]) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    lanes smallint[] := _lock_lanes_of(queue_id, ids);
    hashes bigint[];
    unbuilt constant bigint := _end_view_failures(queue_id, ids, true);
BEGIN
    EXECUTE format($sql$
        SELECT array_agg(id) FROM _parked_%s
        WHERE status IN ('failed', 'retrying') AND lane = ANY ($2) AND ($1 IS NULL OR id = ANY ($1))
        $sql$, queue_id) INTO ids USING ids, lanes;
    hashes := _unpark(queue_id, ids, true);
    RETURN unbuilt + cardinality(hashes) + _release(queue_id, hashes, 1);
END $$;

CREATE OR REPLACE FUNCTION rowpost.requeue(queue text) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN _requeue((_queue_for(queue, '{operator,admin}')).id, NULL);
END $$;

CREATE OR REPLACE FUNCTION rowpost.requeue(queue text, ids bigint[]) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN _requeue((_queue_for(queue, '{operator,admin}')).id, coalesce(ids, '{}'));
END $$;

COMMENT ON FUNCTION rowpost.requeue(text) IS
    'Makes all failed and retrying events pending, with the events held behind them, and resets their attempts. Returns how many.';
COMMENT ON FUNCTION rowpost.requeue(text, bigint[]) IS
    'Makes these failed or retrying events pending, with the events held behind them, and resets their attempts. Returns how many.';
