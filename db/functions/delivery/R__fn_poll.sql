-- For workers: those of these queues that have a running backfill or replay.
CREATE OR REPLACE FUNCTION rowpost._backfilling_queues(queue_ids integer[]) RETURNS integer[]
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN ARRAY(
        SELECT queue_id FROM _replay WHERE queue_id = ANY (queue_ids)
        UNION ALL
        SELECT c.queue_id FROM _backfill b JOIN _capture c ON c.id = b.capture_id
        WHERE b.state = 'running' AND c.queue_id = ANY (queue_ids) AND c.id NOT IN (SELECT capture_id FROM _new_copy WHERE is_held));
END $$;

CREATE OR REPLACE FUNCTION rowpost._is_backfilling(queue_id integer) RETURNS boolean
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN queue_id = ANY (_backfilling_queues(ARRAY[queue_id]));
END $$;

-- For workers: the microseconds until the earliest time in this column of a parked or scheduled table. Its index starts with the lane.
CREATE OR REPLACE FUNCTION rowpost._micros_until_due(events text, due_at text, lanes integer) RETURNS bigint
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    earliest timestamptz;
BEGIN
    EXECUTE format($sql$
        SELECT min((SELECT %2$I FROM %1$I WHERE lane = number AND %2$I IS NOT NULL ORDER BY %2$I LIMIT 1)) FROM generate_series(0, $1 - 1) number
        $sql$, events, due_at) INTO earliest USING lanes;
    -- Infinite times can't be subtracted.
    RETURN extract(epoch FROM greatest(earliest, statement_timestamp()) - statement_timestamp()) * 1e6;
END $$;
