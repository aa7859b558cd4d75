-- Whoever changes the state of a lane's events has locked the lane's row.

-- Locks those of these lanes that are free, or the first "most" of them, and returns them in the same order. The update keeps the trace
-- of a crashed claim, which the lock overwrites, and makes an operator with an older snapshot fail (see _lock_lanes_of).
CREATE OR REPLACE FUNCTION rowpost._try_lock_lanes(queue_id integer, lanes smallint[], most integer DEFAULT NULL) RETURNS smallint[]
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    EXECUTE format($sql$
        WITH locked AS (
            SELECT lane, xmax AS holder FROM _lane_%1$s WHERE lane = ANY ($1) ORDER BY array_position($1, lane) LIMIT $2 FOR UPDATE SKIP LOCKED
        ), touched AS (
            UPDATE _lane_%1$s SET abandoned = abandoned OR lane IN (SELECT lane FROM locked WHERE _was_abandoned(holder))
            WHERE lane IN (SELECT lane FROM locked)
        )
        SELECT ARRAY(SELECT lane FROM locked)
    $sql$, queue_id) INTO lanes USING lanes, most;
    RETURN lanes;
END $$;

-- Locks the lanes of these parked events, or of all if ids is NULL. Every transaction that parks or releases an event also updates
-- its lane's row, so a caller with an older snapshot gets a serialization error here.
CREATE OR REPLACE FUNCTION rowpost._lock_lanes_of(queue_id integer, ids bigint[]) RETURNS smallint[]
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    lanes smallint[];
BEGIN
    EXECUTE format($sql$
        WITH locked AS (
            SELECT lane, xmax AS holder FROM _lane_%1$s WHERE lane IN (SELECT lane FROM _parked_%1$s WHERE $1 IS NULL OR id = ANY ($1))
            ORDER BY lane FOR UPDATE
        ), touched AS (
            UPDATE _lane_%1$s SET abandoned = abandoned OR lane IN (SELECT lane FROM locked WHERE _was_abandoned(holder))
            WHERE lane IN (SELECT lane FROM locked) AND xmin <> pg_current_xact_id()::xid
        )
        SELECT ARRAY(SELECT lane FROM locked)
        $sql$, queue_id) INTO lanes USING ids;
    RETURN lanes;
END $$;

-- That update, for lanes that the caller has locked.
CREATE OR REPLACE FUNCTION rowpost._touch_lanes(queue_id integer, lanes smallint[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    EXECUTE format('UPDATE _lane_%s SET crashes = crashes WHERE lane = ANY ($1)', queue_id) USING lanes;
END $$;

-- For a worker that has locked these lanes and found that the last claim on them ended without a commit. For the lanes in
-- "blamed", it counts a crash, and records how many of the next events may have caused it. sizes[n + 1] is how many events of a
-- lane a claim takes after n crashes; past the end of the array it takes one. A copy may have any event that the claim had.
CREATE OR REPLACE FUNCTION rowpost._note_abandoned(queue_id integer, lanes smallint[], blamed smallint[], for_copy boolean, sizes integer[])
RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    PERFORM _cover(queue_id, lane) FROM unnest(lanes) lane WHERE for_copy;
    IF _has_consumers(queue_id) THEN
        blamed := '{}'; -- A consumer's rollback leaves the same trace, and is no crash.
    END IF;
    EXECUTE format($sql$
        UPDATE _lane_%1$s l SET abandoned = false, crashes = crashes + (lane = ANY ($2))::integer, suspect_rows = CASE
            WHEN lane <> ALL ($2) OR crashes >= cardinality($3) THEN suspect_rows
            ELSE (SELECT count(*) FROM (
                SELECT FROM _parked_%1$s WHERE lane = l.lane AND next_attempt_at <= now()
                UNION ALL
                SELECT FROM _pending_%1$s WHERE lane = l.lane LIMIT $3[l.crashes + 1]) head) END
        WHERE lane = ANY ($1)
        $sql$, queue_id) USING lanes, blamed, sizes;
END $$;

-- For a worker that has marked events in these lanes, with one element for each event. A lane's crash count returns to zero once all
-- events that the crashed claim may have had are marked. Until then it is at most most_crashes, because the next event is another one.
CREATE OR REPLACE FUNCTION rowpost._note_marked(queue_id integer, lanes smallint[], most_crashes integer) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    EXECUTE format($sql$
        UPDATE _lane_%s l SET suspect_rows = greatest(suspect_rows - events, 0),
            crashes = CASE WHEN suspect_rows > events THEN least(crashes, $2) ELSE 0 END
        FROM (SELECT lane, count(*) FROM unnest($1) lane GROUP BY lane) marked (lane, events) WHERE l.lane = marked.lane
        $sql$, queue_id) USING lanes, most_crashes;
END $$;

-- For a worker: undoes the crashes that were counted on these lanes, because it has outlived its claims there. Returns the lanes that
-- are locked, or whose last crash isn't counted yet.
CREATE OR REPLACE FUNCTION rowpost._reset_crashes(queue_id integer, lanes smallint[]) RETURNS SETOF smallint
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    EXECUTE format($sql$
        UPDATE _lane_%1$s SET crashes = 0 WHERE lane IN (
            SELECT lane FROM _lane_%1$s WHERE lane = ANY ($1) AND crashes > 0 AND NOT _was_abandoned(xmax) FOR UPDATE SKIP LOCKED)
        $sql$, queue_id) USING lanes;
    RETURN QUERY EXECUTE format('SELECT lane FROM _lane_%s WHERE lane = ANY ($1) AND (crashes > 0 OR _was_abandoned(xmax))', queue_id)
        USING lanes;
END $$;

-- For a worker that now has the answers for these leased events: makes them the first to be due, in the lanes that are not locked.
-- Returns those lanes, which its claim keeps.
CREATE OR REPLACE FUNCTION rowpost._end_leases(queue_id integer, ids bigint[]) RETURNS SETOF smallint
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    lanes smallint[];
BEGIN
    EXECUTE format('SELECT ARRAY(SELECT lane FROM _parked_%s WHERE id = ANY ($1) AND reason = ''slow_request'')', queue_id) INTO lanes USING ids;
    lanes := _try_lock_lanes(queue_id, lanes);
    EXECUTE format($sql$
        UPDATE _parked_%s SET next_attempt_at = least(next_attempt_at, captured_at) WHERE id = ANY ($1) AND reason = 'slow_request' AND lane = ANY ($2)
        $sql$, queue_id) USING ids, lanes;
    RETURN QUERY SELECT unnest(lanes);
END $$;
