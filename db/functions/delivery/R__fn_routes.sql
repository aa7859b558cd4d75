-- The events that wait for a route have no next_attempt_at, so they cost nothing, however long the route is down. The exception is one
-- event, which is the route's probe.
CREATE OR REPLACE FUNCTION rowpost._waits_for_route(reason text, route text) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN reason IN ('route_down', 'sink_busy') AND route IS NOT NULL;

-- Makes one of a route's waiting events its probe, unless it has one. It takes any key, because some may fail by their own fault.
-- While a route is down, a request that is still under way counts as its probe.
CREATE OR REPLACE FUNCTION rowpost._schedule_probe(queue_id integer, route text, delay interval) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off AS $$
DECLARE
    probe bigint;
BEGIN
    EXECUTE format($sql$
        WITH waiting AS NOT MATERIALIZED (SELECT * FROM _parked_%1$s WHERE _waits_for_route(reason, route) AND route = $1)
        SELECT coalesce(
            (SELECT id FROM waiting WHERE next_attempt_at IS NULL AND key_hash >= $2 ORDER BY next_attempt_at, key_hash LIMIT 1),
            (SELECT id FROM waiting WHERE next_attempt_at IS NULL ORDER BY next_attempt_at, key_hash LIMIT 1))
        FROM (SELECT reason, next_attempt_at FROM waiting ORDER BY next_attempt_at, key_hash LIMIT 1) first
        WHERE next_attempt_at IS NULL AND (reason = 'sink_busy' OR NOT EXISTS (SELECT FROM _parked_%1$s WHERE route = $1 AND status = 'leased'))
        $sql$, queue_id) INTO probe USING route, hashtextextended(random()::text, 0);
    IF probe IS NOT NULL THEN
        EXECUTE format($sql$
            UPDATE _parked_%1$s SET next_attempt_at = statement_timestamp() + $2
            WHERE id = (SELECT id FROM _parked_%1$s WHERE id = $1 AND _waits_for_route(reason, route) FOR UPDATE SKIP LOCKED)
            $sql$, queue_id) USING probe, delay;
    END IF;
END $$;

-- For a worker: "took" has the route of each event that has stopped waiting, and "parked" that of each one that didn't go through.
-- A route that has taken events is sent twice as many of those that wait, and after an outage at least 100.
-- Any other gets a probe. Both come after the longest delay, and a probe after at least a second.
CREATE OR REPLACE FUNCTION rowpost._advance_routes(queue_id integer, took bytea[], parked bytea[], delays_ms bigint[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off AS $$
DECLARE
    one record;
BEGIN
    -- Most routes have no waiting event, and one statement finds that out for all of them.
    FOR one IN EXECUTE format($sql$
        WITH routes AS MATERIALIZED (
            SELECT _from_utf8(route) AS route, sum(taken) AS taken, max(delay_ms) * interval '1 ms' AS delay
            FROM (SELECT unnest($1), 1, 0 UNION ALL SELECT unnest($2), 0, unnest($3)) marked (route, taken, delay_ms) GROUP BY marked.route
        )
        SELECT routes.*, reason FROM routes, LATERAL (
            SELECT reason, next_attempt_at FROM _parked_%s WHERE _waits_for_route(reason, route) AND route = routes.route
            ORDER BY next_attempt_at, key_hash LIMIT 1
        ) first WHERE taken > 0 OR next_attempt_at IS NULL
        $sql$, queue_id) USING took, parked, delays_ms
    LOOP
        IF one.taken = 0 THEN
            PERFORM _schedule_probe(queue_id, one.route, greatest(one.delay, '1 s'));
        ELSE
            EXECUTE format($sql$
                UPDATE _parked_%1$s SET next_attempt_at = statement_timestamp() + $3 WHERE id = ANY (ARRAY(
                    SELECT id FROM _parked_%1$s WHERE _waits_for_route(reason, route) AND route = $1 AND next_attempt_at IS NULL
                    ORDER BY next_attempt_at, key_hash LIMIT $2 FOR UPDATE SKIP LOCKED))
                $sql$, queue_id) USING one.route, greatest(CASE one.reason WHEN 'route_down' THEN 100 END, 2 * one.taken), one.delay;
        END IF;
    END LOOP;
END $$;

-- For the janitor: gives a probe to each route that has lost its own, as when an operator has discarded it.
CREATE OR REPLACE FUNCTION rowpost._restore_probes(queue_id integer) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off AS $$
BEGIN
    -- It goes from each route's first entry in the index to the next route's. That entry is the probe, if there is one.
    EXECUTE format($sql$
        WITH RECURSIVE first AS (
            (%2$s ORDER BY route, next_attempt_at LIMIT 1)
            UNION ALL
            SELECT next.* FROM first, LATERAL (%2$s AND route > first.route ORDER BY route, next_attempt_at LIMIT 1) next
        )
        SELECT count(_schedule_probe(%1$s, route, '0')) FROM first WHERE next_attempt_at IS NULL
        $sql$, queue_id, format('SELECT route, next_attempt_at FROM _parked_%s WHERE _waits_for_route(reason, route)', queue_id));
END $$;
