-- Requeues these failed or retrying events, or all if ids is NULL.
CREATE OR REPLACE FUNCTION rowpost._requeue(queue_id integer, ids bigint[]) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    lanes smallint[] := _lock_lanes_of(queue_id, ids);
    hashes bigint[];
    unbuilt constant bigint := _end_view_failures(queue_id, ids, true);
BEGIN
    EXECUTE format($sql$
        WITH requeued AS (
            UPDATE _parked_%s SET status = 'pending', reason = 'released', next_attempt_at = statement_timestamp(), attempts = 0,
                last_error = NULL, cause = NULL, advice = NULL, fix = NULL
            WHERE status IN ('failed', 'retrying') AND lane = ANY ($2) AND ($1 IS NULL OR id = ANY ($1)) RETURNING key_hash
        )
        SELECT ARRAY(TABLE requeued)
        $sql$, queue_id) INTO hashes USING ids, lanes;
    RETURN unbuilt + cardinality(hashes) + _release(queue_id, hashes, 10000);
END $$;

-- Warns of each of these events that requeue leaves alone, for the first twenty.
CREATE OR REPLACE FUNCTION rowpost._explain_not_requeued(q rowpost._queue, ids bigint[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    e record;
BEGIN
    FOR e IN
        SELECT wanted AS id, known.status FROM unnest(ids[:20]) wanted
        LEFT JOIN (SELECT id, status FROM _all_events WHERE queue_id = q.id AND id = ANY (ids[:20])) known ON known.id = wanted
        WHERE known.status IS DISTINCT FROM 'failed' ORDER BY wanted
    LOOP
        RAISE WARNING 'event % is %, so it was not requeued%', e.id, coalesce(e.status, format('not in queue %L', q.name)),
            CASE WHEN e.status IN ('processed', 'skipped')
                THEN format('; to send it again, run SELECT rowpost.replay(%L, ids => ''{%s}'');', q.name, e.id) ELSE '' END;
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION rowpost.requeue(queue text) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN _requeue((_queue_for(queue, '{operator,admin}')).id, NULL);
END $$;

CREATE OR REPLACE FUNCTION rowpost.requeue(queue text, ids bigint[]) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q _queue := _queue_for(queue, '{operator,admin}');
    others bigint[];
BEGIN
    -- Only the ids that aren't parked are looked up, so the usual call doesn't scan history.
    EXECUTE format('SELECT ARRAY(SELECT unnest($1) EXCEPT SELECT id FROM _parked_%s WHERE id = ANY ($1) AND status = ANY ($2))', q.id)
        INTO others USING ids, '{failed,retrying,held}'::text[];
    IF others <> '{}' THEN
        PERFORM _explain_not_requeued(q, others);
    END IF;
    RETURN _requeue(q.id, coalesce(ids, '{}'));
END $$;

-- With a second parameter of type text, requeue('q', '{1,2}') would take its ids for a route. So route comes third. A call that has no
-- route also fits one of the functions above, and PostgreSQL picks that one because it prefers text to a domain.
CREATE OR REPLACE FUNCTION rowpost.requeue(queue rowpost._queue_name, ids bigint[] DEFAULT NULL, route text DEFAULT NULL) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF route IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'route is NULL', HINT = 'To requeue the events of all routes, leave it out.';
    END IF;
    RETURN _requeue_route((_queue_for(queue, '{operator,admin}')).id, route, ids);
END $$;

COMMENT ON FUNCTION rowpost.requeue(rowpost._queue_name, bigint[], text) IS
    'Requeues the failed and retrying events of one route, or those of them that are in ids. Returns how many.';
COMMENT ON FUNCTION rowpost.requeue(text) IS
    'Makes all failed and retrying events pending, with the events held behind them, and resets their attempts. Returns how many.';
COMMENT ON FUNCTION rowpost.requeue(text, bigint[]) IS
    'Makes these failed or retrying events pending, with the events held behind them, and resets their attempts. Returns how many.';
