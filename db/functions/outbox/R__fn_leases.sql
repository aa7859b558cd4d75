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
            HINT = 'For no receipts give an empty array, as ARRAY(SELECT receipt FROM …) does.';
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
-- that stays idle for this long.
CREATE OR REPLACE FUNCTION rowpost._limit_idle_time(most interval) RETURNS text
LANGUAGE sql
RETURN pg_catalog.set_config('idle_in_transaction_session_timeout', ceil(extract(epoch FROM most) * 1000)::text, true);

-- Moves the received events that meet a condition to history, and releases what they held. It leaves out those whose lanes another
-- transaction has locked. Returns how many.
CREATE OR REPLACE FUNCTION rowpost._mark_received(queue_id integer, condition text, receipts text[]) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    lanes smallint[] := ARRAY(SELECT DISTINCT split_part(unnest(receipts), '-', 3));
    hashes bigint[];
    any_held boolean;
BEGIN
    EXECUTE format('SELECT ARRAY(SELECT lane FROM _lane_%s WHERE lane = ANY ($1) FOR UPDATE SKIP LOCKED)', queue_id) INTO lanes USING lanes;
    IF lanes = '{}' THEN
        RETURN 0;
    END IF;
    hashes := _end_parked(queue_id, quote_literal('p'), format('%s AND lane + 0 = ANY (%L)', condition, lanes), receipts);
    -- Mostly no key holds an event, and one pass over a small index shows that.
    EXECUTE format($sql$
        SELECT true FROM _parked_%s WHERE key_hash = ANY ((SELECT $1)::bigint[]) AND reason IN ('behind_key', 'replay') LIMIT 1
        $sql$, queue_id) INTO any_held USING hashes;
    IF any_held THEN
        PERFORM _release(queue_id, hashes, 1, per_listing => 1), _touch_lanes(queue_id, lanes);
    END IF;
    RETURN cardinality(hashes);
END $$;

-- Spends an attempt of the received events that meet a condition, and returns how many. As with a worker's default settings, the delay
-- doubles from a second to ten minutes, and the twelfth attempt is the last. The events go on holding their keys, so no lane is needed.
CREATE OR REPLACE FUNCTION rowpost._retry_received(queue_id integer, condition text, receipts text[], error text, cause text, advice text,
    retry_in interval) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    changed bigint;
BEGIN
    EXECUTE format($sql$
        UPDATE _parked_%s SET attempts = attempts + 1, last_error = $2, cause = $3, advice = $4, fix = NULL, lease_ends_at = NULL, receipt = NULL,
            status = CASE WHEN attempts + 1 < $6 THEN 'retrying' ELSE 'failed' END,
            reason = CASE WHEN attempts + 1 < $6 THEN 'error' ELSE 'attempts_spent' END,
            next_attempt_at = CASE WHEN attempts + 1 < $6 THEN statement_timestamp() + coalesce($5, least(2 ^ attempts, 600) * interval '1 s') END
        WHERE %s
        $sql$, queue_id, condition) USING receipts, error, cause, advice, retry_in, 12;
    GET DIAGNOSTICS changed = ROW_COUNT;
    RETURN changed;
END $$;

-- Ends the leases that are over: an acknowledged event goes to history, and any other is due again.
--
-- Under an old snapshot, the search steps over every lease that has ended since. So if it takes over a millisecond, the session makes no
-- other for twenty times as long. That only delays the events.
CREATE OR REPLACE FUNCTION rowpost._end_consumer_leases(queue_id integer) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    paused_until constant text := 'rowpost.no_lease_search_until_' || queue_id;
    began constant float8 := extract(epoch FROM clock_timestamp());
    took float8;
    acknowledged text[];
    overdue text[];
    listed constant text := $sql$id = ANY (ARRAY(SELECT split_part(unnest($1), '-', 2)::bigint))$sql$;
BEGIN
    IF began < nullif(current_setting(paused_until, true), '')::float8 THEN
        RETURN;
    END IF;
    EXECUTE format($sql$
        SELECT array_agg(receipt) FILTER (WHERE reason = 'acknowledged'), array_agg(receipt) FILTER (WHERE reason = 'received') FROM (
            SELECT receipt, reason FROM _parked_%s WHERE status = 'leased' AND lease_ends_at <= $1 LIMIT 10000 FOR UPDATE SKIP LOCKED) ended
        $sql$, queue_id) INTO acknowledged, overdue USING clock_timestamp();
    took := extract(epoch FROM clock_timestamp()) - began;
    PERFORM set_config(paused_until, (began + 20 * (took - 0.001))::text, false);
    PERFORM _mark_received(queue_id, listed, acknowledged) WHERE acknowledged IS NOT NULL;
    PERFORM _retry_received(queue_id, listed, overdue, 'its lease ended with no ack', 'a lease that ended with no ack',
        'See whether its consumer crashes, or needs a longer lease', '0') WHERE overdue IS NOT NULL;
END $$;
