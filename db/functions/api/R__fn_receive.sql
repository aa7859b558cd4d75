-- Leases up to "wanted" events, and returns their ids. As in a worker's claim, an event behind another of its key is held.
-- An event whose leases keep ending may be what crashes its consumer. It goes alone, so that no other spends its attempts with it.
CREATE OR REPLACE FUNCTION rowpost._lease_next_events(q rowpost._queue, wanted integer, lease interval) RETURNS bigint[]
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    most_bytes constant integer := 64 * 1024 * 1024;
    depth integer := wanted;
    bytes bigint := 0;
    events _next_event[];
    free _next_event[];
    taken _next_event[];
    leased bigint[] := '{}';
    alone bigint;
BEGIN
    FOR round IN 1..10 LOOP
        EXECUTE format('SELECT _next_events_%s($1, $2)', q.id) INTO events USING wanted - cardinality(leased), depth;
        EXIT WHEN events = '{}';
        PERFORM _limit_idle_time(lease);
        alone := (SELECT min(id) FROM unnest(events) WHERE is_free AND goes_alone AND leased = '{}');
        SELECT coalesce(array_agg(e), '{}'), coalesce(array_agg(e) FILTER (WHERE fits), '{}'), bytes + coalesce(sum((e).size) FILTER (WHERE fits), 0)
        INTO free, taken, bytes FROM (
            SELECT e, coalesce(id = alone, NOT goes_alone AND cardinality(leased) + count(*) OVER by_id <= wanted
                AND bytes + sum(size) OVER by_id - size < most_bytes) AS fits
            FROM unnest(events) e WHERE is_free WINDOW by_id AS (ORDER BY id)) measured;
        leased := leased || _lease_events(q.id, taken, clock_timestamp() + lease);
        IF cardinality(free) < cardinality(events) THEN
            -- A key whose first event didn't fit has none parked, so its later ones must stay pending too.
            PERFORM _hold_events(q.id, ARRAY(SELECT e FROM unnest(events) e WHERE NOT is_free
                AND key_hash NOT IN (SELECT key_hash FROM unnest(free) EXCEPT SELECT key_hash FROM unnest(taken))));
        ELSE
            EXIT WHEN cardinality(events) < depth; -- The free lanes have no more.
        END IF;
        EXIT WHEN cardinality(leased) = wanted OR bytes >= most_bytes OR alone IS NOT NULL;
        -- A few keys with long backlogs fill the lanes' heads, so the next round holds more of them.
        depth := CASE WHEN 10 * cardinality(free) < cardinality(events) THEN least(8 * depth, 10000) ELSE wanted - cardinality(leased) END;
    END LOOP;
    IF bytes > most_bytes OR getdatabaseencoding() <> 'UTF8' AND leased <> '{}' THEN
        PERFORM _reject_unreadable(q.id, leased);
    END IF;
    RETURN leased;
END $$;

-- A key that has a live event is replayed next, and covered events are from when the queue fed a copy. So some are released at once.
CREATE OR REPLACE FUNCTION rowpost._hold_events(queue_id integer, events rowpost._next_event[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    PERFORM _park_unsent(queue_id, lane, array_agg(id), 'held', 'behind_key') FROM unnest(events) GROUP BY lane;
    PERFORM _change_keys(queue_id, 'HOLD_COVERED', array_agg(DISTINCT lane), array_agg(key_hash), array_agg(id)),
        _release(queue_id, array_agg(DISTINCT key_hash), 1, per_listing => 1)
    FROM unnest(events) HAVING count(*) > 0;
END $$;

-- Fails the events that would make every call of receive fail.
CREATE OR REPLACE FUNCTION rowpost._reject_unreadable(queue_id integer, ids bigint[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    EXECUTE format($sql$
        UPDATE _parked_%s SET status = 'failed', reason = 'rejected', attempts = attempts + 1, lease_ends_at = NULL, receipt = NULL,
            (last_error, cause, advice) = (SELECT why, why, 'Discard it, or have a worker deliver it'
                FROM (SELECT CASE WHEN size > $2 THEN 'an event over 128 MiB' ELSE 'text that Unicode lacks' END) unreadable (why))
        WHERE id = ANY ($1) AND CASE WHEN size > $2 THEN true ELSE NOT _is_portable(image, concat(was, key, context)) END
        $sql$, queue_id) USING ids, 128 * 1024 * 1024;
END $$;

CREATE OR REPLACE FUNCTION rowpost._received_events(queue_id integer, ids bigint[]) RETURNS SETOF rowpost._parked
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN QUERY EXECUTE format($sql$SELECT * FROM _parked_%s WHERE id = ANY ((SELECT $1)::bigint[]) AND reason = 'received' ORDER BY id$sql$, queue_id)
        USING ids;
END $$;

CREATE OR REPLACE FUNCTION rowpost.receive(queue text, max_events integer DEFAULT 100, lease interval DEFAULT '30 seconds')
RETURNS SETOF rowpost._received
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{consumer}');
    ids bigint[];
BEGIN
    PERFORM _require_read_committed('receive', 'to see what other consumers have leased'), _check_lease(lease);
    IF max_events IS NULL OR max_events NOT BETWEEN 1 AND 10000 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'max_events must be from 1 to 10000';
    ELSIF q.sink_is_copy THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('queue %L feeds a copy, which would miss the events', queue),
            HINT = 'Create a queue of its own for consumers.';
    ELSIF q.paused THEN
        RETURN;
    END IF;
    PERFORM _note_consumer(q.id), _end_consumer_leases(q.id, max_events);
    PERFORM _replay_step(queue, 1 + max_events / 2, one_lane => true) WHERE EXISTS (SELECT FROM _replay WHERE queue_id = q.id);
    ids := _lease_next_events(q, max_events, lease);
    IF ids = '{}' AND _is_backfilling(q.id) THEN
        PERFORM _backfill_step(queue, greatest(max_events, 1000));
        ids := _lease_next_events(q, max_events, lease);
    END IF;

    RETURN QUERY
    SELECT e.id, q.name, e.status, e.op::text, _event_source(e.op, e.image, n.nspname, r.relname, c.schema_name, c.table_name),
        _event_key(e.op, e.key, e.image), _event_before(e.op, e.image, e.was, c.observed ? 'view'), _event_after(e.op, e.image),
        e.txid, e.captured_at, e.attempts, e.last_error, e.lease_ends_at, NULL::timestamptz, _context_json(e.context), e.replayed, e.reason,
        e.route, e.cause, e.receipt
    FROM _received_events(q.id, ids) e
    LEFT JOIN _capture c ON c.id = e.capture_id LEFT JOIN pg_class r ON r.oid = c.source LEFT JOIN pg_namespace n ON n.oid = r.relnamespace
    ORDER BY e.id;
END $$;

COMMENT ON FUNCTION rowpost.receive IS
    'Leases a queue''s next events, at most one of a key. Returns the columns of rowpost.events, and a receipt for ack or nack.';
