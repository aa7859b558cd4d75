-- The parked events of one route.

-- Makes a route's probe due now. If it gets through, the other waiting events follow.
CREATE OR REPLACE FUNCTION rowpost._wake_probe(queue_id integer, route text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off AS $$
BEGIN
    EXECUTE format($sql$
        UPDATE _parked_%1$s SET next_attempt_at = least(next_attempt_at, statement_timestamp()) WHERE id = (
            SELECT id FROM _parked_%1$s WHERE _waits_for_route(reason, route) AND route = $1
            ORDER BY next_attempt_at, key_hash LIMIT 1 FOR UPDATE SKIP LOCKED)
        $sql$, queue_id) USING route;
END $$;

-- The same, and also the events that have a retry of their own. Only times change, so it needs no lane and waits for no claim.
CREATE OR REPLACE FUNCTION rowpost._wake_route(queue_id integer, route text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
BEGIN
    EXECUTE format($sql$
        UPDATE _parked_%1$s SET next_attempt_at = statement_timestamp() WHERE id = ANY (ARRAY(
            SELECT id FROM _parked_%1$s WHERE route = $1 AND status = 'retrying' AND next_attempt_at > statement_timestamp() FOR UPDATE SKIP LOCKED))
        $sql$, queue_id) USING route;
    PERFORM _wake_probe(queue_id, route);
END $$;

-- Requeues a route's failed and retrying events, or those of them that are in ids.
CREATE OR REPLACE FUNCTION rowpost._requeue_route(queue_id integer, route text, ids bigint[]) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    EXECUTE format('SELECT ARRAY(SELECT id FROM _parked_%s WHERE route = $1 AND status IN (''failed'', ''retrying'') AND ($2 IS NULL OR id = ANY ($2)))',
        queue_id) INTO ids USING route, ids;
    RETURN _requeue(queue_id, ids);
END $$;

-- For the endpoints view: a route's undelivered events, as far as workers have read them. A held event may have no route yet, and
-- then counts for the route of its key.
CREATE OR REPLACE FUNCTION rowpost._waiting_for_route(queue_id integer, route text) RETURNS bigint
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    waiting bigint;
BEGIN
    IF _may(queue_id, '{operator,admin}') THEN
        EXECUTE format($sql$
            SELECT count(*) FROM _parked_%1$s
            WHERE key_hash = ANY (ARRAY(SELECT DISTINCT key_hash FROM _parked_%1$s WHERE route = $1)) AND coalesce(route, $1) = $1
            $sql$, queue_id) INTO waiting USING route;
    END IF;
    RETURN waiting;
END $$;
