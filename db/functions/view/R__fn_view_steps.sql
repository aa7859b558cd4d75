-- A worker takes a view's changes to its queue in two steps. Each claims rows with SKIP LOCKED, and deletes them in the
-- transaction that writes their result.
--
--   _change  --_link_step-->  _stale  --_build_step-->  pending events
--
-- A backfill feeds _stale through _walk_step. This file has what the steps share.

-- The key of one of a view's advisory locks. Every step takes "steps" in shared mode, and capture_view in exclusive mode. The
-- others are "walk", for listing a backfill's keys, and each lane's number, for building its documents.
CREATE OR REPLACE FUNCTION rowpost._view_lock(capture integer, what text) RETURNS bigint
LANGUAGE sql STABLE
RETURN ('rowpost._stale'::regclass::oid::bigint << 31) | (capture * 32 + CASE what WHEN 'steps' THEN 16 WHEN 'walk' THEN 17 ELSE what::integer END);

-- Checks that the caller is the view's worker, and takes the lock "steps". Returns the capture, or NULL while capture_view runs.
CREATE OR REPLACE FUNCTION rowpost._capture_for_step(capture integer) RETURNS rowpost._capture
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    PERFORM _queue_for((SELECT name FROM _queue s JOIN _capture c ON c.queue_id = s.id WHERE c.id = capture), '{worker}');
    PERFORM _require_read_committed('a view', 'to be read as it is now');
    IF NOT pg_try_advisory_xact_lock_shared(_view_lock(capture, 'steps')) THEN
        RETURN NULL;
    END IF;
    RETURN (SELECT c FROM _capture c JOIN _view v ON v.capture_id = c.id WHERE c.id = capture);
END $$;

-- The same, but NULL if the queue is paused. Only the start of a step calls this, so a step that has begun can end after a pause.
CREATE OR REPLACE FUNCTION rowpost._begin_view_step(capture integer) RETURNS rowpost._capture
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    c constant _capture := _capture_for_step(capture);
BEGIN
    RETURN CASE WHEN NOT (SELECT paused FROM _queue WHERE id = c.queue_id) THEN c END;
END $$;

-- For workers: the steps that have work, or will have once those before them have run. Only a link step has a link_id.
CREATE OR REPLACE FUNCTION rowpost._view_work(queue_id integer) RETURNS TABLE (step text, link_id integer, capture_id integer)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off
SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    capture integer;
    parts bigint[];
BEGIN
    FOR capture IN SELECT _views_of(queue_id) LOOP
        parts := _open_view_parts(capture);
        RETURN QUERY
        SELECT 'link', l.id, capture FROM _link l
        WHERE l.capture_id = capture AND (EXISTS (SELECT FROM ONLY _change ch WHERE ch.link_id = l.id) OR _has_changes(l.id, parts))
        UNION ALL
        SELECT 'walk', NULL, capture FROM _backfill b WHERE b.capture_id = capture AND state = 'running' AND NOT walked;
        IF FOUND OR EXISTS (SELECT FROM _stale s WHERE part = ANY (parts) AND s.capture_id = capture) THEN
            RETURN QUERY VALUES ('build', NULL::integer, capture);
        END IF;
    END LOOP;
END $$;

-- For workers: records why a link, or else a view, can't be run at all.
CREATE OR REPLACE FUNCTION rowpost._note_view_error(capture integer, link integer, cause text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '200ms' AS $$
BEGIN
    IF (_begin_view_step(capture)).id IS NOT NULL THEN
        UPDATE _link SET last_error = cause WHERE capture_id = capture AND id = link AND last_error IS DISTINCT FROM cause;
        UPDATE _view SET last_error = cause WHERE capture_id = capture AND link IS NULL AND last_error IS DISTINCT FROM cause;
    END IF;
END $$;

-- Whether a row's data may have caused an error with this SQLSTATE, and not rights, names, locks or the server's resources.
CREATE OR REPLACE FUNCTION rowpost._may_be_row_error(state text) RETURNS boolean
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT left(state, 2) NOT IN ('08', '3F', '40', '53', '55', '57', '58') AND state NOT IN ('42501', '42P01', '42703', '42883')
$$;

-- An error's message without the row's values, which the view may be there to mask. PostgreSQL puts a value in quotes or after a
-- colon. A function's own message may have one anywhere, so it is left out.
CREATE OR REPLACE FUNCTION rowpost._safe_message(state text, message text, context text) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT CASE WHEN left(state, 2) IN ('21', '22', '23', '54', '57') AND strpos(split_part(context, E'\n', 1), 'RAISE') = 0
        THEN regexp_replace(message, '(?<=: ).*|".*"', '...', 'g') ELSE 'it raised error ' || state END
$$;

-- Records that a key's document can't be built, or else that a link fails for a changed row. A key has only one failure, which
-- counts as its backfill's until the key is sent.
CREATE OR REPLACE FUNCTION rowpost._fail_view_item(
    capture integer, key text, backfill bigint, link integer, changed rowpost._image, cause text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET array_nulls = on AS $$
DECLARE
    c constant _capture := _capture_for_step(capture);
BEGIN
    WITH earlier AS (DELETE FROM _view_failure WHERE capture_id = c.id AND key_text = key RETURNING backfill_id)
    INSERT INTO _view_failure (capture_id, link_id, key_text, backfill_id, image, last_error)
    SELECT c.id, l.id, key, coalesce(backfill, (SELECT max(backfill_id) FROM earlier)),
        coalesce(changed, _image_of(c.key_names, _key_texts(key, cardinality(c.key_names)))),
        left(regexp_replace(concat(coalesce('the link for ' || l.base_table::text, 'the view'), ' failed: ', cause), '[[:cntrl:]]+', ' ', 'g'), 1000)
    FROM (SELECT) one LEFT JOIN _link l ON l.id = link AND l.capture_id = c.id;
END $$;
