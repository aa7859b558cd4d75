-- A received event is parked as leased, so it holds its key as any parked event does. It has no next_attempt_at, so no claim reads it.
-- Its receipt is the queue's id, the event's id, its lane and a random number.
--
-- A consumer may keep its transaction open, and with it the lanes that receive has locked. So nothing here waits for a lane. If ack
-- finds the lane locked, it only notes the answer, and _end_consumer_leases moves the event to history later.

-- Leases these free events.
CREATE OR REPLACE FUNCTION rowpost._lease_events(queue_id integer, events rowpost._next_event[], ends_at timestamptz) RETURNS bigint[]
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    token constant text := to_hex(uuid_hash_extended(gen_random_uuid(), 0));
    one record;
    ids bigint[];
    leased bigint[] := '{}';
BEGIN
    FOR one IN SELECT stored_in, array_agg(place) AS places FROM unnest(events) GROUP BY stored_in LOOP
        EXECUTE format(CASE WHEN one.stored_in = ('_parked_' || queue_id)::regclass THEN $sql$
            WITH leased AS (
                UPDATE _parked_%1$s SET status = 'leased', reason = 'received', next_attempt_at = NULL, lease_ends_at = $2, receipt = %4$s
                WHERE ctid = ANY (ARRAY(SELECT ctid FROM %2$s WHERE ctid = ANY ((SELECT $1)::tid[]) FOR UPDATE SKIP LOCKED)) RETURNING id
            )
            $sql$ ELSE $sql$
            WITH moved AS (
                DELETE FROM ONLY %2$s
                WHERE ctid = ANY (ARRAY(SELECT ctid FROM ONLY %2$s WHERE ctid = ANY ((SELECT $1)::tid[]) FOR UPDATE SKIP LOCKED)) RETURNING *
            ), leased AS (
                INSERT INTO _parked_%1$s (%3$s, status, reason, lease_ends_at, receipt) SELECT %3$s, 'leased', 'received', $2, %4$s FROM moved
                RETURNING id
            )
            $sql$ END || 'SELECT ARRAY(TABLE leased)', queue_id, one.stored_in, _event_columns(), $sql$concat_ws('-', $3, id, lane, $4)$sql$)
            INTO ids USING one.places, ends_at, queue_id, token;
        leased := leased || ids;
    END LOOP;
    RETURN leased;
END $$;

-- Refuses what isn't a receipt of this queue. Returns the condition for the parked rows whose receipts, given as $1, are still good.
CREATE OR REPLACE FUNCTION rowpost._good_receipts_sql(q rowpost._queue, receipts text[]) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    form constant text := '^[0-9]+-[0-9]{1,18}-[0-9]{1,3}-[0-9a-f]+$';
    wrong record;
BEGIN
    IF receipts IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'receipts is NULL',
            HINT = 'For no receipts give an empty array, as ARRAY(SELECT receipt FROM batch) does.';
    ELSIF cardinality(receipts) > 100000 THEN
        RAISE program_limit_exceeded USING MESSAGE = 'a call takes at most 100000 receipts';
    END IF;
    SELECT receipt INTO wrong FROM unnest(receipts) receipt WHERE (starts_with(receipt, q.id || '-') AND receipt COLLATE "C" ~ form) IS NOT TRUE LIMIT 1;
    IF FOUND THEN
        RAISE invalid_parameter_value USING HINT = 'Give the column receipt as receive has returned it.', MESSAGE = CASE
            WHEN wrong.receipt COLLATE "C" ~ form THEN format('receipt %L is of another queue than %L', left(wrong.receipt, 60), q.name)
            ELSE format('%L is no receipt', left(wrong.receipt, 60)) END;
    END IF;
    RETURN $sql$
        id = ANY (ARRAY(SELECT split_part(unnest($1), '-', 2)::bigint)) AND (receipt IN (SELECT unnest($1))) IS TRUE AND reason = 'received'
        $sql$;
END $$;

CREATE OR REPLACE FUNCTION rowpost._check_lease(lease interval) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF lease IS NULL OR lease NOT BETWEEN '100 ms' AND '24 hours' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'lease must be from 100 milliseconds to 24 hours',
            HINT = 'For longer work, call rowpost.extend_lease before the lease ends.';
    END IF;
END $$;

-- A lease can't end while an open transaction has its row, and that transaction's lanes stay locked. So the server ends one
-- that stays idle for this long, or for the session's own limit if that is shorter.
CREATE OR REPLACE FUNCTION rowpost._limit_idle_time(most interval) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    setting constant text := 'idle_in_transaction_session_timeout';
    own constant interval := coalesce(nullif(current_setting('rowpost.own_idle_limit', true), ''),
        set_config('rowpost.own_idle_limit', current_setting(setting), true));
BEGIN
    PERFORM set_config(setting, ceil(extract(epoch FROM least(most, nullif(own, '0'))) * 1000)::text, true);
END $$;

-- Moves the received events that meet a condition to history, and releases what they held. It leaves out those whose lanes another
-- transaction has locked. Returns how many.
CREATE OR REPLACE FUNCTION rowpost._mark_received(queue_id integer, condition text, receipts text[]) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    lanes smallint[] := ARRAY(SELECT DISTINCT split_part(unnest(receipts), '-', 3));
    hashes bigint[];
    replaying boolean;
    any_held boolean;
BEGIN
    EXECUTE format('SELECT ARRAY(SELECT lane FROM _lane_%s WHERE lane = ANY ($1) FOR UPDATE SKIP LOCKED)', queue_id) INTO lanes USING lanes;
    IF lanes = '{}' THEN
        RETURN 0;
    END IF;
    condition := format('%s AND lane + 0 = ANY (%L)', condition, lanes);
    replaying := EXISTS (SELECT FROM _replay r WHERE r.queue_id = _mark_received.queue_id);
    IF replaying THEN
        -- A replay has put older events before it. It is sent again after those, so that its key doesn't end at an old value.
        EXECUTE format($sql$
            WITH held AS (
                UPDATE _parked_%1$s e SET status = 'held', reason = 'behind_key', lease_ends_at = NULL, receipt = NULL WHERE %2$s
                    AND (SELECT replayed FROM _parked_%1$s WHERE key_hash BETWEEN e.key_hash AND e.key_hash AND id < e.id ORDER BY key_hash, id LIMIT 1)
                RETURNING key_hash
            )
            SELECT ARRAY(TABLE held)
            $sql$, queue_id, condition) INTO hashes USING receipts;
    END IF;
    hashes := hashes || _end_parked(queue_id, quote_literal('p'), condition, receipts);
    -- Mostly no key holds an event, and one pass over a small index shows that.
    EXECUTE format($sql$
        SELECT true FROM _parked_%s WHERE key_hash = ANY ((SELECT $1)::bigint[]) AND reason = 'behind_key' LIMIT 1
        $sql$, queue_id) INTO any_held USING hashes;
    IF any_held OR replaying THEN
        PERFORM _release(queue_id, hashes, 1, per_listing => 1), _touch_lanes(queue_id, lanes);
    END IF;
    RETURN cardinality(hashes);
END $$;

-- Spends an attempt of the received events that meet a condition, and returns how many. As with a worker's default settings, the delay
-- doubles from a second to ten minutes, and the twelfth attempt is the last. The events go on holding their keys, so no lane is needed.
CREATE OR REPLACE FUNCTION rowpost._retry_received(queue_id integer, condition text, receipts text[], reason text, error text, cause text,
    advice text, retry_in interval) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    changed bigint;
BEGIN
    EXECUTE format($sql$
        UPDATE _parked_%s SET attempts = attempts + 1, last_error = $2, cause = $3, advice = $4, fix = NULL, lease_ends_at = NULL, receipt = NULL,
            status = CASE WHEN attempts + 1 < $6 THEN 'retrying' ELSE 'failed' END,
            reason = CASE WHEN attempts + 1 < $6 THEN $7 ELSE 'attempts_spent' END,
            next_attempt_at = CASE WHEN attempts + 1 < $6 THEN statement_timestamp() + coalesce($5, least(2 ^ attempts, 600) * interval '1 s') END
        WHERE %s
        $sql$, queue_id, condition) USING receipts, error, cause, advice, retry_in, 12, reason;
    GET DIAGNOSTICS changed = ROW_COUNT;
    RETURN changed;
END $$;

-- Ends the leases that are over: acknowledged events go to history, and up to "most" others are due again.
--
-- Under an old snapshot, the search steps over every lease that has ended since. So if it takes over a millisecond, the session makes no
-- other for twenty times as long, up to a second. That only delays the events.
CREATE OR REPLACE FUNCTION rowpost._end_consumer_leases(queue_id integer, most integer) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    paused_until constant text := 'rowpost.no_lease_search_until_' || queue_id;
    listed constant text := $sql$id = ANY (ARRAY(SELECT split_part(unnest($1), '-', 2)::bigint))$sql$;
    began float8;
    acknowledged text[];
    overdue text[];
BEGIN
    -- drop_queue and purge lock this table before the others too.
    EXECUTE format('LOCK TABLE _lane_%s IN ROW SHARE MODE', queue_id);
    began := extract(epoch FROM clock_timestamp());
    IF began < nullif(current_setting(paused_until, true), '')::float8 THEN
        RETURN;
    END IF;
    EXECUTE format($sql$
        SELECT array_agg(receipt) FILTER (WHERE reason = 'acknowledged'), array_agg(receipt) FILTER (WHERE reason = 'received')
        FROM (SELECT receipt, reason FROM _parked_%s WHERE status = 'leased' AND lease_ends_at <= $1 LIMIT 10000) ended
        $sql$, queue_id) INTO acknowledged, overdue USING clock_timestamp();
    PERFORM set_config(paused_until, (began + least(1, 20 * (extract(epoch FROM clock_timestamp()) - began - 0.001)))::text, false);
    IF acknowledged IS NOT NULL THEN
        PERFORM _mark_received(queue_id, listed || $sql$ AND reason = 'acknowledged'$sql$, acknowledged);
    END IF;
    IF overdue IS NOT NULL THEN
        PERFORM _retry_received(queue_id, format($sql$id = ANY (ARRAY(
                SELECT id FROM _parked_%s WHERE %s AND reason = 'received' AND lease_ends_at <= clock_timestamp() LIMIT %s FOR UPDATE SKIP LOCKED))
                $sql$, queue_id, listed, most), overdue,
            'lease_ended', 'its lease ended with no ack', 'a lease that ended with no ack',
            'See whether its consumer crashes, or needs a longer lease', '0');
    END IF;
END $$;
