-- An event with a deliver_at waits in _scheduled_N, where no claim reads it. Once that time has come, it moves to the pending table
-- with a new id, which puts it behind the events that its key has by then. The time only says when that may happen: a row is still to
-- be queued for as long as it is there. Whoever queues or cancels it deletes the row, so only one of them succeeds.

-- Generates the functions behind emit with a time, and behind cancel. R__fn_emit.sql says why each queue has its own.
CREATE OR REPLACE FUNCTION rowpost._generate_timers(q rowpost._queue) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    EXECUTE format($ddl$
CREATE OR REPLACE FUNCTION rowpost._schedule_%1$s(type text, key_text text, payload jsonb, due_at timestamptz) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $body$
DECLARE
    event_id constant bigint := _next_event_id();
BEGIN
    INSERT INTO _scheduled_%1$s (id, key_hash, txid, size, lane, op, key, image, context, deliver_at)
    SELECT event_id, hash, txid_current(), pg_column_size(image) + coalesce(octet_length(context), 0), abs(hash %% %2$s), 'm',
        _image_of('{key}', ARRAY[key_text]), image, context, due_at
    FROM (SELECT _emitted_key_hash(key_text), _emitted_image(type, payload), _context() OFFSET 0) event (hash, image, context);
    RETURN event_id;
END $body$;

CREATE OR REPLACE FUNCTION rowpost._cancel_%1$s(type text, key_text text, ids bigint[]) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $body$
BEGIN
    RETURN _discard_scheduled(%1$s, coalesce(ids, ARRAY(
        SELECT id FROM _scheduled_%1$s WHERE key_hash = _emitted_key_hash(key_text) AND key -> 'key' = key_text AND image -> 'type' = type)));
END $body$
        $ddl$, q.id, q.lanes);
END $$;

-- It doesn't wait for a due event that another transaction has locked. That one is being queued, and a consumer may have it in hand.
CREATE OR REPLACE FUNCTION rowpost._discard_scheduled(queue_id integer, ids bigint[]) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    discarded bigint;
BEGIN
    EXECUTE format($sql$
        WITH moved AS (
            DELETE FROM _scheduled_%1$s WHERE id = ANY ($1)
                AND (deliver_at > $2 OR id IN (SELECT id FROM _scheduled_%1$s WHERE id = ANY ($1) FOR UPDATE SKIP LOCKED))
            RETURNING *
        ), history AS (
            INSERT INTO _history_%1$s (%2$s, outcome, slot, processed_at)
            SELECT %2$s, 'd', history_slot, clock_timestamp()
            FROM moved, (SELECT history_slot FROM _queue WHERE id = %1$s AND keep_processed > '0') kept
        )
        SELECT count(*) FROM moved
        $sql$, queue_id, _event_columns()) INTO discarded USING ids, clock_timestamp();
    RETURN discarded;
END $$;

-- Moves due events to the pending table, in the order of their times, and returns how many. They are the first of each of these lanes,
-- which the caller has locked, or else all of one key. An event stays if another transaction has locked an earlier one of its key.
CREATE OR REPLACE FUNCTION rowpost._queue_due_events(queue_id integer, lanes smallint[], per_lane integer, of_key bigint DEFAULT NULL) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    segment constant regclass := _current_segment(queue_id);
    queued bigint;
BEGIN
    EXECUTE format($sql$
        WITH due AS (
            SELECT first.* FROM unnest($1) wanted (number), LATERAL (
                SELECT key_hash, deliver_at, id FROM _scheduled_%1$s WHERE %3$s = number AND deliver_at <= $3
                ORDER BY deliver_at, id LIMIT $2 FOR UPDATE SKIP LOCKED) first
        ), moved AS (
            DELETE FROM _scheduled_%1$s WHERE id = ANY (ARRAY(
                SELECT own.id FROM (SELECT key_hash, array_agg(deliver_at), array_agg(id) FROM due GROUP BY key_hash) keys (hash, times, ids)
                LEFT JOIN LATERAL (
                    SELECT deliver_at, id FROM _scheduled_%1$s WHERE key_hash = hash AND id NOT IN (SELECT id FROM due) ORDER BY deliver_at, id LIMIT 1
                ) other ON true, unnest(times, ids) own (deliver_at, id)
                WHERE other.id IS NULL OR (own.deliver_at, own.id) < (other.deliver_at, other.id)))
            RETURNING *
        )
        INSERT INTO %2$s (id, key_hash, txid, captured_at, size, lane, op, key, image, context, part)
        SELECT _next_event_id(), key_hash, txid_current(), deliver_at, size, lane, op, key, image, context, $4
        FROM (SELECT * FROM moved ORDER BY deliver_at, id) in_order
        $sql$, queue_id, segment, CASE WHEN of_key IS NULL THEN 'lane' ELSE 'key_hash' END)
        USING coalesce(lanes::bigint[], ARRAY[of_key]), per_lane, clock_timestamp(), _current_part(('_pointer_' || queue_id)::regclass);
    GET DIAGNOSTICS queued = ROW_COUNT;
    RETURN queued;
END $$;

-- For workers: queues about this many due events, in the lanes that are free. Returns whether there were any.
CREATE OR REPLACE FUNCTION rowpost._timer_step(queue text, events integer) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{worker}');
    lanes smallint[];
BEGIN
    EXECUTE format($sql$
        SELECT ARRAY(SELECT number FROM generate_series(0, $1 - 1) number
            WHERE (SELECT deliver_at FROM _scheduled_%s WHERE lane = number ORDER BY deliver_at LIMIT 1) <= now())
        $sql$, q.id) INTO lanes USING q.lanes;
    IF q.paused OR lanes = '{}' THEN
        RETURN false;
    END IF;
    RETURN _queue_due_events(q.id, _try_lock_lanes(q.id, lanes), 1 + events / cardinality(lanes)) > 0;
END $$;

-- For RowpostTester: makes the scheduled events and the retries due now that would be due at this time. They keep their order.
CREATE OR REPLACE FUNCTION rowpost._make_due(queue text, until timestamptz) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    EXECUTE format($sql$
        WITH timers AS (UPDATE _scheduled_%1$s SET deliver_at = now() - ($1 - deliver_at) WHERE deliver_at <= $1 AND $1 > now())
        UPDATE _parked_%1$s SET next_attempt_at = least(next_attempt_at, now()) WHERE status = 'retrying' AND next_attempt_at <= $1
        $sql$, (_queue_for(queue, '{worker}')).id) USING until;
END $$;
