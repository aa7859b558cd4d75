-- Locks those of these lanes that are free, and returns them. The update keeps the trace of a crashed claim, which the lock
-- overwrites, and makes an operator with an older snapshot fail (see _lock_lanes_of).
CREATE OR REPLACE FUNCTION rowpost._try_lock_lanes(queue_id integer, lanes smallint[]) RETURNS smallint[]
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    EXECUTE format($sql$
        WITH locked AS (
            SELECT lane, xmax AS holder FROM _lane_%1$s WHERE lane = ANY ($1) FOR UPDATE SKIP LOCKED
        ), touched AS (
            UPDATE _lane_%1$s SET abandoned = abandoned OR lane IN (SELECT lane FROM locked WHERE _was_abandoned(holder))
            WHERE lane IN (SELECT lane FROM locked)
        )
        SELECT ARRAY(SELECT lane FROM locked)
    $sql$, queue_id) INTO lanes USING lanes;
    RETURN lanes;
END $$;

-- For a worker that now has the answers for these retrying events: makes them pending, in the lanes that are not locked. Returns
-- those lanes, which its claim keeps.
CREATE OR REPLACE FUNCTION rowpost._unpark_answered(queue text, ids bigint[]) RETURNS smallint[]
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q _queue := _queue_for(queue, '{worker}');
    wanted constant text := format('FROM _parked_%s WHERE id = ANY ($1) AND status = ''retrying''', q.id);
    lanes smallint[];
BEGIN
    EXECUTE format('SELECT ARRAY(SELECT lane %s)', wanted) INTO lanes USING ids;
    lanes := _try_lock_lanes(q.id, lanes);
    EXECUTE format('SELECT ARRAY(SELECT id %s AND lane = ANY ($2) FOR UPDATE SKIP LOCKED)', wanted) INTO ids USING ids, lanes;
    PERFORM _unpark(q.id, ids, false);
    RETURN lanes;
END $$;

-- For workers: makes due retries pending, in the lanes that are not locked, and returns how many. The events that are held behind
-- one stay parked until it is delivered. With "waiters", events that wait for another row are due at once.
CREATE OR REPLACE FUNCTION rowpost._promote_retries(queue text, waiters boolean, most integer) RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q _queue := _queue_for(queue, '{worker}');
    -- A backfill reads on only while few events are pending. Retries of its waiting rows would keep it from the rows they need.
    due constant text := format('FROM _parked_%s WHERE status = ''retrying'' AND next_attempt_at <= now() AND (NOT awaits_row OR %L)',
        q.id, waiters OR NOT _is_backfilling(q.id));
    lanes smallint[];
    ids bigint[];
BEGIN
    IF waiters THEN
        EXECUTE format($sql$
            UPDATE _parked_%1$s SET next_attempt_at = now() WHERE id IN (
                SELECT id FROM _parked_%1$s WHERE status = 'retrying' AND awaits_row AND next_attempt_at > now()
                FOR UPDATE SKIP LOCKED)
            $sql$, q.id);
    END IF;
    EXECUTE format('SELECT ARRAY(SELECT DISTINCT lane %s)', due) INTO lanes;
    lanes := _try_lock_lanes(q.id, lanes);
    EXECUTE format('SELECT ARRAY(SELECT id %s AND lane = ANY ($1) ORDER BY next_attempt_at LIMIT $2 FOR UPDATE SKIP LOCKED)', due)
        INTO ids USING lanes, most;
    RETURN cardinality(_unpark(q.id, ids, false));
END $$;

-- For a worker that has locked the lanes of these keys: see _release. The keys share one limit, so the call is short.
CREATE OR REPLACE FUNCTION rowpost._release_held(queue text, hashes bigint[]) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN _release((_queue_for(queue, '{worker}')).id, hashes, cardinality(hashes));
END $$;
