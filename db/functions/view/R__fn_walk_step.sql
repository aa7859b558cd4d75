-- A view's backfill lists its keys in order and marks them as stale. _backfill_step ends it once their events are delivered.

-- Whether this is a view's backfill that has documents left to build.
CREATE OR REPLACE FUNCTION rowpost._is_building(b rowpost._backfill) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET jit = off AS $$
BEGIN
    RETURN EXISTS (SELECT FROM _view WHERE capture_id = b.capture_id) AND (NOT b.walked OR EXISTS (
        SELECT FROM _stale_of(b.capture_id) WHERE is_bulk AND backfill_id = b.id));
END $$;

-- The view's backfill, if no other worker is listing its keys and few of them are waiting.
CREATE OR REPLACE FUNCTION rowpost._claim_walk(capture integer, most integer) RETURNS TABLE (backfill bigint, after text[])
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET jit = off AS $$
BEGIN
    IF pg_try_advisory_xact_lock(_view_lock((_begin_view_step(capture)).id, 'walk')) THEN
        RETURN QUERY
        SELECT b.id, b.position FROM _backfill b WHERE b.capture_id = capture AND state = 'running' AND NOT walked
            AND (SELECT coalesce(sum(size), 0) FROM _stale_of(capture) WHERE is_bulk AND backfill_id = b.id) < most;
    END IF;
END $$;

-- Saves the last key that was listed, which is NULL at the view's end. With a cause, it fails the backfill.
CREATE OR REPLACE FUNCTION rowpost._end_walk(capture integer, backfill bigint, last text[], cause text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    c constant _capture := _capture_for_step(capture);
BEGIN
    UPDATE _backfill SET position = last, walked = last IS NULL, state = CASE WHEN cause IS NULL THEN state ELSE 'failed' END, last_error = cause
    WHERE id = backfill AND capture_id = c.id AND state = 'running';
END $$;

-- For workers: marks the next keys of a view's backfill as stale. Returns about how many, or 0 if it did nothing.
CREATE OR REPLACE FUNCTION rowpost._walk_step(capture integer, most integer) RETURNS integer
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '200ms' SET jit = off AS $$
DECLARE
    walk record;
    last text[];
    cause text;
BEGIN
    SELECT * INTO walk FROM _claim_walk(capture, most);
    IF NOT FOUND THEN
        RETURN 0;
    END IF;
    BEGIN
        last := _view_range_end(capture, walk.after, most);
        PERFORM _mark_stale(capture, _view_keys(capture, walk.after, last, NULL), true, walk.backfill, clock_timestamp());
    EXCEPTION WHEN OTHERS OR query_canceled THEN
        IF NOT (_is_row_error(capture, SQLSTATE) OR SQLSTATE = '57014' AND most = 1) THEN
            RAISE;
        END IF;
        cause := 'listing the view''s keys raised error ' || SQLSTATE; -- The message may quote a row, which a monitor must not see.
    END;
    PERFORM _end_walk(capture, walk.backfill, last, cause);
    RETURN most;
END $$;
