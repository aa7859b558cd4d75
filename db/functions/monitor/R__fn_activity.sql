-- For the queues view: the queue's captured views, how many of their changes aren't built yet, whether a replay is running,
-- and how many keys wait for a route that is down.
CREATE OR REPLACE FUNCTION rowpost._activity(queue_id integer, OUT views text[], OUT unbuilt bigint, OUT replaying boolean,
    OUT awaiting_route bigint)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF _may(queue_id, '{monitor,operator,worker,admin}') THEN
        views := ARRAY(SELECT _source_name(c) FROM _capture c JOIN _view ON capture_id = c.id WHERE c.queue_id = _activity.queue_id AND active ORDER BY 1);
        unbuilt := CASE WHEN views = '{}' THEN 0 ELSE (_view_counts(queue_id)).pending END;
        replaying := EXISTS (SELECT FROM _replay r WHERE r.queue_id = _activity.queue_id);
        EXECUTE format('SELECT count(*) FROM _parked_%s WHERE status = ''retrying'' AND starts_with(last_error, $1)', queue_id)
            INTO awaiting_route USING 'its route is down: ';
    END IF;
END $$;

-- For the backfills view: how many rows have failed, for each of the queue's backfills that has any.
CREATE OR REPLACE FUNCTION rowpost._backfill_failures(queue_id integer) RETURNS TABLE (backfill_id bigint, failed bigint)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF _may(queue_id, '{monitor,operator,worker,admin}') THEN
        RETURN QUERY EXECUTE format('SELECT backfill_id, count(*) FROM _parked_%s WHERE status = ''failed'' AND backfill_id > 0 GROUP BY 1', queue_id);
    END IF;
END $$;
