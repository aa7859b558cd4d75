-- A key's events are delivered in order. So those behind a parked event are held, and are released when the ones before them are gone.
-- A key's parked events are always older than its pending ones. The callers of these functions have locked the keys' lanes.

-- Releases the next held or replayed events of these keys, up to the first one that is failed or retrying. Returns how many.
--
-- A key may be in "hashes" several times: a worker lists it once for each event that it has delivered. Each listing releases per_listing
-- events, but a key gets no fewer than at_least and no more than 10,000. So with at_least = 4, a backlog is released as 4, 8, 16 and so on.
-- If an event then fails, only a few have to be held again.
CREATE OR REPLACE FUNCTION rowpost._release(queue_id integer, hashes bigint[], at_least integer, per_listing integer DEFAULT 2) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    released bigint;
BEGIN
    -- With "key_hash = hash", the planner may scan the primary key for the order by id.
    EXECUTE format($sql$
        UPDATE _parked_%1$s SET status = 'pending', reason = 'released', next_attempt_at = statement_timestamp() WHERE id = ANY (ARRAY(
            SELECT id FROM (
                SELECT hash, count(*) FROM unnest($1) hash GROUP BY hash HAVING (%2$s AND key_hash = hash LIMIT 1) IS NULL
            ) keys (hash, listed), LATERAL (
                SELECT id, reason, bool_and(reason IN ('behind_key', 'replay', 'released')) OVER (ORDER BY id) AS is_free FROM (
                    SELECT id, reason FROM _parked_%1$s WHERE key_hash BETWEEN hash AND hash AND reason <> 'covered'
                    ORDER BY key_hash, id LIMIT least(10000, greatest($2, $3 * listed))
                ) oldest
            ) parked WHERE is_free AND reason <> 'released'))
        $sql$, queue_id, _leased_keys_sql(queue_id)) USING hashes, at_least, per_listing;
    GET DIAGNOSTICS released = ROW_COUNT;
    RETURN released;
END $$;

-- The query for the keys that have a leased event. Nothing of such a key is released until its answer comes, not even older
-- events that a replay has added.
CREATE OR REPLACE FUNCTION rowpost._leased_keys_sql(queue_id integer) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN 'SELECT key_hash FROM _parked_' || queue_id::text || ' WHERE status = ''leased''';

-- Workers call this when they mark a claim. It applies one action to the keys of these events. Marks.Action explains the actions.
CREATE OR REPLACE FUNCTION rowpost._change_keys(queue_id integer, action text, lanes smallint[], hashes bigint[], ids bigint[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    -- The parked events before the last listed one of their key. A look-up in JSON spares the planner a join.
    last_ids constant jsonb := (
        SELECT jsonb_object_agg(hash, id ORDER BY id) FROM unnest(hashes, ids) listed (hash, id) WHERE action IN ('SUPERSEDE', 'HOLD_EARLIER', 'HOLD_COVERED'));
    earlier constant text := 'key_hash = ANY (ARRAY(SELECT jsonb_object_keys($1)::bigint)) AND id < ($1 -> key_hash::text)::bigint';
    hold constant text := format($sql$
        UPDATE _parked_%s SET status = 'held', reason = 'behind_key', next_attempt_at = NULL WHERE %s AND $sql$, queue_id, earlier);
BEGIN
    CASE action
    WHEN 'COVER' THEN
        PERFORM _cover(queue_id, lane) FROM (SELECT DISTINCT unnest(lanes)) listed (lane);
    WHEN 'SUPERSEDE' THEN
        PERFORM _end_parked(queue_id, $sql$CASE WHEN status = 'failed' OR attempts > 0 THEN 's' ELSE 'p' END$sql$, earlier, last_ids);
    WHEN 'CANCEL_REFUSED' THEN
        PERFORM _cancel_refused_rows(queue_id, hashes);
    WHEN 'HOLD_EARLIER' THEN
        EXECUTE hold || $sql$status NOT IN ('failed', 'held') AND NOT replayed$sql$ USING last_ids;
    WHEN 'HOLD_COVERED' THEN
        EXECUTE hold || $sql$reason = 'covered'$sql$ USING last_ids;
    WHEN 'HOLD_BACKLOG' THEN
        PERFORM _hold_backlog(queue_id, lane) FROM (SELECT DISTINCT unnest(lanes)) listed (lane);
    WHEN 'RELEASE' THEN
        PERFORM _release(queue_id, hashes, 4);
    END CASE;
    PERFORM _touch_lanes(queue_id, lanes);
END $$;

-- Workers call this before they send. It returns the first parked event of each of these keys, leaving out the events in "claimed".
--
-- To a copy, keys such as 1.0 and 1.00 are different rows, though they have one hash. So for a copy it returns each row's first
-- covered event and its first other one, with the key's values in "texts".
-- last_to_send is the row's last parked event that has a next attempt.
CREATE OR REPLACE FUNCTION rowpost._parked_keys(queue_id integer, hashes bigint[], claimed bigint[], for_copy boolean)
RETURNS TABLE (key_hash bigint, id bigint, reason text, texts text[], last_to_send bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    -- The subquery around $1 keeps the planner from making an estimate for each element.
    RETURN QUERY EXECUTE format(CASE WHEN for_copy THEN $sql$
        SELECT DISTINCT ON (key_hash, key, reason = 'covered') key_hash, id, reason,
            ARRAY(SELECT key -> name FROM unnest(@ key) name WHERE _is_portable(key)),
            max(id) FILTER (WHERE next_attempt_at IS NOT NULL AND NOT replayed) OVER (PARTITION BY key_hash, key)
        FROM _parked_%1$s WHERE key_hash = ANY ((SELECT $1)::bigint[]) AND id NOT IN (SELECT unnest($2))
        ORDER BY key_hash, key, reason = 'covered', id
        $sql$ ELSE $sql$
        SELECT hash, id, reason, '{}'::text[], NULL::bigint FROM unnest($1) hash, LATERAL (
            SELECT id, reason FROM _parked_%1$s WHERE key_hash BETWEEN hash AND hash AND id NOT IN (SELECT unnest($2))
            ORDER BY key_hash, id LIMIT 1
        ) first
        -- Mostly no other is parked, and one pass over the index finds that out far sooner than a search for each key.
        WHERE (SELECT key_hash FROM _parked_%1$s WHERE key_hash = ANY ((SELECT $1)::bigint[]) AND id NOT IN (SELECT unnest($2))
            ORDER BY key_hash LIMIT 1) IS NOT NULL
        $sql$ END, queue_id) USING hashes, claimed;
END $$;

-- Finds the keys that have at least 100 of a lane's next 1,000 pending events, and holds their events among the next 50,000, up to 32 MB.
-- They are released a few at a time, so the other keys pass them.
CREATE OR REPLACE FUNCTION rowpost._hold_backlog(queue_id integer, lane smallint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    head constant text := format('(SELECT id, key_hash, size FROM _pending_%s WHERE lane = $1 ORDER BY id LIMIT $2) head', queue_id);
    hashes bigint[];
    ids bigint[];
BEGIN
    EXECUTE format('SELECT ARRAY(SELECT key_hash FROM %s GROUP BY key_hash HAVING count(*) >= 100)', head) INTO hashes USING lane, 1000;
    IF hashes <> '{}' THEN
        EXECUTE format($sql$
            SELECT array_agg(id) FROM (SELECT id, sum(size) OVER (ORDER BY id) - size AS bytes_before FROM %s WHERE key_hash = ANY ($3)) sized
            WHERE bytes_before < 32e6
            $sql$, head) INTO ids USING lane, 50000, hashes;
        PERFORM _park_unsent(queue_id, lane, ids, 'held', 'behind_key');
        PERFORM _release(queue_id, hashes, 4);
    END IF;
END $$;

-- A copy may already have the last event of a row, though no answer came, and must never be sent an older one after it. So this parks
-- each of a lane's next events that has a later one of its row. They go to history when that one is delivered.
CREATE OR REPLACE FUNCTION rowpost._cover(queue_id integer, lane smallint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    ids bigint[];
BEGIN
    -- No claim reads further into a lane than this.
    EXECUTE format($sql$
        SELECT array_agg(id) FROM (
            SELECT id, lead(id) OVER (PARTITION BY key_hash, key ORDER BY id) AS later FROM (
                (SELECT id, key_hash, key, op FROM _pending_%1$s WHERE lane = $1 ORDER BY id LIMIT 10000)
                UNION ALL
                (SELECT id, key_hash, key, op FROM _parked_%1$s WHERE lane = $1 AND next_attempt_at IS NOT NULL AND NOT replayed
                    ORDER BY next_attempt_at, id LIMIT 10000)
            ) head WHERE op <> 'm' AND NOT key = ''
        ) ordered WHERE later IS NOT NULL
        $sql$, queue_id) INTO ids USING lane;
    PERFORM _park_unsent(queue_id, lane, ids, 'pending', 'covered');
END $$;

-- Gives these pending or parked events of one lane a state in which no claim reads them.
CREATE OR REPLACE FUNCTION rowpost._park_unsent(queue_id integer, lane smallint, ids bigint[], status text, reason text) RETURNS void
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    EXECUTE format($sql$
        WITH moved AS (
            DELETE FROM _pending_%1$s WHERE lane = $1 AND id = ANY ($2) RETURNING *
        ), changed AS (
            UPDATE _parked_%1$s SET status = $3, reason = $4, next_attempt_at = NULL WHERE id = ANY ($2)
        )
        INSERT INTO _parked_%1$s (%2$s, status, reason) SELECT %2$s, $3, $4 FROM moved
        $sql$, queue_id, _event_columns()) USING lane, ids, status, reason;
END $$;
