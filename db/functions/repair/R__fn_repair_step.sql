-- A job goes through these phases, and skips those that it doesn't need:
--
--   alter          The sink makes the copy's schema fit.
--   await_earlier  Events from before the cause are delivered, since they have the rows as they were then.
--   find_extra     A worker scans the copy for keys that the source lacks.
--   compare        A worker compares the source's rows with the copy, and writes or queues those that differ.
--   resend         Rows that a writer had in hand are queued.
--   delete         The extra keys are queued, if the job may delete them. This may have to wait for a long transaction, so it comes late.
--   await_own      The job's events are delivered.
--
-- alter, find_extra and compare need the sink. _repair_step hands such a step to a worker, and R__fn_save_repair.sql takes its result.

CREATE OR REPLACE FUNCTION rowpost._is_due(r rowpost._repair) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN r.next_step_at <= clock_timestamp() AND (NOT r.paced OR (SELECT next_step_at <= clock_timestamp() FROM _check_pace));
END $$;

-- For a poll: those of these queues that have a step due, or a repair that is under way.
CREATE OR REPLACE FUNCTION rowpost._repairing_queues(queue_ids integer[]) RETURNS integer[]
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN ARRAY(
        SELECT id FROM _queue q WHERE id = ANY (queue_ids)
            AND (SELECT true FROM _open_repairs(q.id) r WHERE NOT r.paced AND r.last_error IS NULL OR _is_due(r) LIMIT 1));
END $$;

-- Whether a repair may be about to bring rows that the copy lacks, or to delete some. Events that wait for a row then spend no attempts.
CREATE OR REPLACE FUNCTION rowpost._is_repairing_rows(queue_id integer) RETURNS boolean
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN EXISTS (SELECT FROM _open_repairs(_is_repairing_rows.queue_id) WHERE NOT paced AND scope <> 'schema' AND last_error IS NULL);
END $$;

-- For workers: advances one job. It returns no row if none can go on, and a row with no phase if the step needed no sink.
-- Otherwise the job is the caller's for five seconds. If the caller takes longer, another may repeat the step, and the first result counts.
CREATE OR REPLACE FUNCTION rowpost._repair_step(queue text, verify_every interval)
RETURNS TABLE (repair bigint, step bigint, phase text, capture integer, fingerprint bigint, after text[], range_rows integer, paced boolean,
    most_differed boolean, is_check boolean)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '200ms' SET jit = off SET enable_bitmapscan = off AS $$
#variable_conflict use_column
DECLARE
    q constant _queue := _queue_for(queue, '{worker}');
    candidate bigint;
    r _repair;
    c _capture;
    blocked bigint[] := '{}';
    has_room boolean;
BEGIN
    FOR candidate IN SELECT id FROM _open_repairs(q.id) WHERE NOT q.paused ORDER BY paced, next_step_at LOOP
        SELECT * INTO r FROM _repair s WHERE id = candidate AND state IN ('running', 'waiting') AND _is_due(s) FOR NO KEY UPDATE SKIP LOCKED;
        CONTINUE WHEN NOT FOUND;
        SELECT * INTO c FROM _capture WHERE id = r.capture_id;
        has_room := coalesce(has_room, _has_room_for_repair(q.id));
        IF NOT _can_repair(c) THEN
            PERFORM _stop_repair(r);
        ELSIF r.phase IN ('alter', 'find_extra') OR r.phase = 'compare' AND has_room THEN
            UPDATE _repair SET next_step_at = clock_timestamp() + '5 s' WHERE id = r.id;
            SELECT r.id, r.step, r.phase, c.id, f.fingerprint, r.position, r.range_rows, r.paced, r.most_differed, r.kind <> 'repair'
            INTO repair, step, phase, capture, fingerprint, after, range_rows, paced, most_differed, is_check
            FROM _installation i, _fingerprints(q.id, ARRAY[c.id], i.version) f;
        ELSIF NOT _advance_repair(q, c, r, has_room, verify_every) THEN
            UPDATE _repair SET next_step_at = clock_timestamp() + '1 s' WHERE id = r.id AND paced;
            blocked := blocked || r.id;
            CONTINUE;
        END IF;
        -- The jobs that can't go on are tried last from now on, so that each step doesn't try all of them.
        UPDATE _repair SET next_step_at = greatest(next_step_at, clock_timestamp()) WHERE id = ANY (blocked);
        RETURN NEXT;
        RETURN;
    END LOOP;
END $$;

-- For workers: _verify_next, but it doesn't wait long for a migration's lock.
CREATE OR REPLACE FUNCTION rowpost._next_repair_range(capture integer, after text[], size integer) RETURNS TABLE (last text[])
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '200ms' AS $$
BEGIN
    RETURN QUERY SELECT * FROM _verify_next(capture, after, size);
END $$;

-- Whether more events may be queued. Few of a repair's are pending at a time, so that live changes don't wait behind them.
CREATE OR REPLACE FUNCTION rowpost._has_room_for_repair(queue_id integer, OUT has_room boolean)
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    EXECUTE format($sql$
        SELECT count(*) < 20000 AND count(*) FILTER (WHERE op IN ('r', 'd')) < 2000 FROM (SELECT op FROM _pending_%s LIMIT 20000) few
        $sql$, queue_id) INTO has_room;
    has_room := has_room AND (SELECT coalesce(sum(size), 0) < 20000 FROM _views_of(queue_id) capture, _stale_of(capture));
END $$;

-- Takes a step that needs no sink. Returns false if the job has to wait.
CREATE OR REPLACE FUNCTION rowpost._advance_repair(q rowpost._queue, c rowpost._capture, r rowpost._repair, has_room boolean, verify_every interval)
RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    CASE r.phase
    WHEN 'await_earlier' THEN
        IF EXISTS (SELECT FROM _backfill WHERE capture_id = c.id AND state = 'running') OR NOT _has_delivered(c, r) THEN
            RETURN false;
        END IF;
        PERFORM _begin_phase(r, CASE WHEN _may_delete(q, r) THEN 'find_extra' ELSE 'compare' END);
    WHEN 'delete' THEN
        RETURN has_room AND _delete_extra_rows(q, r);
    WHEN 'compare' THEN
        RETURN false;
    WHEN 'resend' THEN
        RETURN has_room AND _resend_skipped_rows(r);
    WHEN 'await_own' THEN
        IF NOT _has_delivered(c, r) THEN
            RETURN false;
        END IF;
        PERFORM _end_repair(c, r), _start_repair(q, c);
        PERFORM _start_checks(q, verify_every) WHERE verify_every IS NOT NULL;
    END CASE;
    RETURN true;
EXCEPTION
    WHEN lock_not_available OR transaction_rollback THEN
        RETURN false;
    WHEN OTHERS THEN
        -- A data error's message may quote a row, which the monitor role must not see.
        PERFORM _fail_repair_step(r.id, r.step, CASE WHEN left(SQLSTATE, 2) IN ('42', '54', '55') THEN SQLERRM ELSE 'error ' || SQLSTATE END);
        RETURN true;
END $$;

CREATE OR REPLACE FUNCTION rowpost._begin_phase(r rowpost._repair, next_phase text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    UPDATE _repair SET phase = next_phase, step = step + 1, next_step_at = clock_timestamp(), position = NULL, awaited_id = NULL, rows_read = 0,
        most_differed = false, failures = 0, last_error = NULL,
        rows_estimated = CASE WHEN next_phase IN ('find_extra', 'compare') THEN _estimate_rows((SELECT source FROM _capture WHERE id = r.capture_id)) END
    WHERE id = r.id;
END $$;

-- Whether the capture's events from before this phase have left the queue, or wait for a retry. Only the job's next phase depends on it.
CREATE OR REPLACE FUNCTION rowpost._has_delivered(c rowpost._capture, r rowpost._repair, OUT delivered boolean)
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF r.awaited_id IS NULL THEN
        -- A view's key gets its event only when its document is built.
        IF _is_view(c) AND EXISTS (SELECT FROM _stale WHERE part = ANY (_open_view_parts(c.id)) AND capture_id = c.id AND op = 'r') THEN
            delivered := false;
            RETURN;
        END IF;
        UPDATE _repair SET awaited_id = coalesce(pg_sequence_last_value('_event_id'), 0) WHERE id = r.id RETURNING * INTO r;
    END IF;
    EXECUTE format($sql$
        SELECT NOT EXISTS (SELECT FROM _pending_%1$s WHERE capture_id = $1 AND id <= $2)
            AND NOT EXISTS (SELECT FROM _parked_%1$s WHERE capture_id = $1 AND id <= $2
                AND (reason = 'released' OR reason = 'sink_busy' AND fix IS NULL))
        $sql$, c.queue_id) INTO delivered USING c.id, r.awaited_id;
END $$;

-- Returns whether any of the rows was queued, or is gone.
CREATE OR REPLACE FUNCTION rowpost._resend_skipped_rows(r rowpost._repair) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    keys constant jsonb := (SELECT jsonb_agg(key) FROM (SELECT key FROM _repair_key WHERE repair_id = r.id AND op = 'r' LIMIT 2000) few);
    result record;
BEGIN
    IF keys IS NULL THEN
        PERFORM _begin_phase(r, 'delete');
        RETURN true;
    END IF;
    result := _repair_send(r.capture_id, keys);
    DELETE FROM _repair_key WHERE repair_id = r.id AND op = 'r'
        AND digest IN (SELECT _key_digest(jsonb_array_elements(keys)) EXCEPT SELECT _key_digest(jsonb_array_elements(result.skipped)));
    UPDATE _repair SET rows_repaired = rows_repaired + result.sent, next_step_at = clock_timestamp() WHERE id = r.id AND FOUND;
    RETURN FOUND;
END $$;

CREATE OR REPLACE FUNCTION rowpost._key_digest(key jsonb) RETURNS uuid
LANGUAGE sql IMMUTABLE
RETURN pg_catalog.encode(pg_catalog.substr(pg_catalog.sha256(pg_catalog.jsonb_send(key)), 1, 16), 'hex')::uuid;
