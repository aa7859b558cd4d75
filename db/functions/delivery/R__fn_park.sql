-- Parks claimed events, or gives parked ones a new state. The caller has locked their lanes. An event never returns to the pending
-- table: a claim reads it in the parked table, once its next_attempt_at has come.
--
-- "marks" is a JSON array with an object for each event: its lane, is_parked, and the columns of jsonb_to_recordset below.
-- Thousands of events often have the same error, so each text is passed once, in "texts", as UTF-8. A mark's route, last_error,
-- cause, advice and fix are positions in that array, from 0.
CREATE OR REPLACE FUNCTION rowpost._park(queue_id integer, marks jsonb, texts bytea[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET enable_nestloop = off SET enable_hashjoin = on AS $$
DECLARE
    decoded constant jsonb := to_jsonb(ARRAY(SELECT _from_utf8(unnest(texts))));
    -- Events that wait for a route have no time of their own. _advance_routes gives one of them the mark's delay.
    new_states constant text := $sql$
        SELECT id, status, reason, attempts, CASE WHEN NOT _waits_for_route(reason, $2 ->> route)
                THEN statement_timestamp() + delay_ms * interval '1 ms' END AS next_attempt_at,
            $2 ->> route AS route, $2 ->> last_error AS last_error, $2 ->> cause AS cause, $2 ->> advice AS advice, $2 ->> fix AS fix
        FROM jsonb_to_recordset($1) mark (id bigint, status text, reason text, attempts integer, delay_ms bigint,
            route integer, last_error integer, cause integer, advice integer, fix integer)
        $sql$;
    part record;
BEGIN
    FOR part IN
        SELECT (mark ->> 'lane')::smallint AS lane, (mark ->> 'is_parked')::boolean AS is_parked, jsonb_agg(mark) AS marks,
            array_agg((mark ->> 'id')::bigint) AS ids
        FROM jsonb_array_elements(marks) mark GROUP BY 1, 2
    LOOP
        EXECUTE format(CASE WHEN part.is_parked THEN $sql$
            UPDATE _parked_%1$s p SET status = new.status, reason = new.reason, attempts = new.attempts,
                next_attempt_at = new.next_attempt_at, route = coalesce(new.route, p.route),
                -- A mark with no error keeps the last one.
                last_error = coalesce(new.last_error, p.last_error), cause = coalesce(new.cause, p.cause),
                advice = coalesce(new.advice, p.advice), fix = CASE WHEN new.cause IS NULL THEN p.fix ELSE new.fix END
            FROM (%2$s) new WHERE p.id = new.id AND p.id = ANY ($3)
            $sql$ ELSE $sql$
            WITH moved AS (DELETE FROM _pending_%1$s WHERE lane = $4 AND id = ANY ($3) RETURNING *)
            INSERT INTO _parked_%1$s (%3$s, status, reason, attempts, next_attempt_at, route, last_error, cause, advice, fix)
            SELECT %3$s, status, reason, attempts, next_attempt_at, route, last_error, cause, advice, fix
            FROM moved JOIN (%2$s) new USING (id)
            $sql$ END, queue_id, new_states, _event_columns()) USING part.marks, decoded, part.ids, part.lane;
    END LOOP;
END $$;

-- The columns that an event has in the pending table, and keeps in the parked table and in history.
CREATE OR REPLACE FUNCTION rowpost._event_columns() RETURNS text
LANGUAGE sql IMMUTABLE
RETURN 'id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was, backfill_id, context';

-- Moves parked events to history, and returns their key hashes. The caller has locked their lanes. "outcome" is an expression over the
-- parked row, and so is "condition", whose parameter $1 is "argument".
CREATE OR REPLACE FUNCTION rowpost._end_parked(queue_id integer, outcome text, condition text, argument anyelement) RETURNS bigint[]
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    hashes bigint[];
BEGIN
    EXECUTE format($sql$
        WITH moved AS (
            DELETE FROM _parked_%1$s WHERE %2$s RETURNING *
        ), history AS (
            INSERT INTO _history_%1$s (%3$s, attempts, last_error, replayed, route, outcome, slot, processed_at)
            SELECT %3$s, attempts, last_error, replayed, route, (%4$s)::"char", history_slot, clock_timestamp()
            FROM moved, (SELECT history_slot FROM _queue WHERE id = %1$s AND keep_processed > '0') kept
        )
        SELECT ARRAY(SELECT key_hash FROM moved)
        $sql$, queue_id, condition, _event_columns(), outcome) INTO hashes USING argument;
    RETURN hashes;
END $$;
