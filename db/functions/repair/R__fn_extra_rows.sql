-- What becomes of the rows that only the copy has. A job deletes them only if its cause can explain them and the queue's repair is
-- "exact". It lists them all in _repair_key before it deletes any, so that it can stop if they are more than half of the copy.

CREATE OR REPLACE FUNCTION rowpost._may_delete(q rowpost._queue, r rowpost._repair) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN (q).repair OPERATOR(pg_catalog.=) 'exact' AND (r).scope OPERATOR(pg_catalog.=) 'extra_rows';

-- After a restore or a failover of the source, a copy may have rows that are newer than the source. So no job deletes unasked until a
-- check has listed them. It leaves out the views whose rows come and go with no cause.
CREATE OR REPLACE FUNCTION rowpost._note_history(q rowpost._queue) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    timeline constant text := left(pg_walfile_name(pg_current_wal_lsn()), 8);
    today constant text := concat_ws(' ', (SELECT oid FROM pg_database WHERE datname = current_database()), '_capture'::regclass::oid, timeline);
    changed record;
BEGIN
    FOR changed IN SELECT s.* FROM _copy_state s JOIN _capture c ON c.id = s.capture_id WHERE c.queue_id = q.id AND s.history IS DISTINCT FROM today LOOP
        UPDATE _copy_state SET history = today WHERE capture_id = changed.capture_id;
        CONTINUE WHEN changed.history IS NULL;
        PERFORM _stop_repair(r) FROM _repair r WHERE capture_id = changed.capture_id AND state IN ('running', 'waiting');
        PERFORM _keep_extra_rows(changed.capture_id) WHERE changed.capture_id <> ALL (_changing_views(q));
    END LOOP;
END $$;

-- Has the next check list the rows that only the copy has now, and makes that check due.
CREATE OR REPLACE FUNCTION rowpost._keep_extra_rows(capture integer) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    UPDATE _copy_state SET unlisted_extra = true, needs_recheck = true WHERE capture_id = capture;
END $$;

-- Lists keys to delete, except those that a check has found before the cause. Returns how many of the keys weren't listed already.
CREATE OR REPLACE FUNCTION rowpost._list_deletes(r rowpost._repair, keys jsonb, OUT new_keys bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off AS $$
BEGIN
    WITH given AS (
        SELECT key, hash, EXISTS (SELECT FROM _unexplained_key WHERE capture_id = r.capture_id AND digest = hash) AS is_kept
        FROM jsonb_array_elements(keys) key, _key_digest(key) hash
    ), listed AS (
        INSERT INTO _repair_key (repair_id, op, digest, key, event_id) SELECT r.id, 'd', hash, key, nextval('_event_id') FROM given WHERE NOT is_kept
        ON CONFLICT DO NOTHING RETURNING 1
    )
    SELECT (SELECT count(*) FROM listed) + count(*) INTO new_keys FROM given WHERE is_kept;
END $$;

CREATE OR REPLACE FUNCTION rowpost._explains_extra_rows(c rowpost._capture) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN EXISTS (SELECT FROM _suspicion WHERE capture_id = c.id AND scope = 'extra_rows');
END $$;

-- For workers: the result of a step of find_extra. "last" is NULL at the end of the copy. "unkeyed" rows have no key that an event could name.
CREATE OR REPLACE FUNCTION rowpost._save_extra_keys(repair bigint, step bigint, last text[], read bigint, keys jsonb, unkeyed bigint, by_text boolean)
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '200ms' SET jit = off AS $$
DECLARE
    r _repair := _take_step(repair, step);
    c constant _capture := (SELECT s FROM _capture s WHERE id = r.capture_id);
    q constant _queue := (SELECT s FROM _queue s WHERE id = c.queue_id);
    extra bigint := jsonb_array_length(keys);
BEGIN
    IF r.id IS NULL THEN
        RETURN;
    ELSIF _may_delete(q, r) THEN
        extra := _list_deletes(r, keys);
    ELSIF extra > 0 AND q.repair <> 'keep_extra' THEN
        -- A migration that no worker has noticed yet may explain them.
        PERFORM _inspect_partitions(_refresh_capture(c.id));
        IF NOT _explains_extra_rows(c) THEN
            INSERT INTO _unexplained_key SELECT c.id, _key_digest(key) FROM jsonb_array_elements(keys) key ON CONFLICT DO NOTHING;
        ELSIF q.repair = 'exact' THEN
            PERFORM _stop_repair(r), _start_repair(q, c);
            RETURN;
        END IF;
    END IF;
    UPDATE _repair SET rows_extra = CASE WHEN position IS NULL THEN 0 ELSE rows_extra END + extra + unkeyed, position = last,
        rows_read = rows_read + read, by_text = _save_extra_keys.by_text
    WHERE id = r.id RETURNING * INTO r;
    IF last IS NULL THEN
        PERFORM _decide_deletes(q, c, r);
    END IF;
END $$;

-- Ends find_extra.
CREATE OR REPLACE FUNCTION rowpost._decide_deletes(q rowpost._queue, c rowpost._capture, r rowpost._repair) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    s constant _copy_state := (SELECT t FROM _copy_state t WHERE capture_id = c.id);
    listed constant bigint := (SELECT count(*) FROM _repair_key WHERE repair_id = r.id AND op = 'd');
    -- Neither the rows that stay in any case nor those that a waiting repair has added may make the deletes look like fewer than half.
    in_copy constant bigint := least(s.rows_before, r.rows_read - (r.rows_extra - listed));
BEGIN
    IF listed > greatest(CASE WHEN NOT s.unlisted_extra THEN in_copy / 2 END, r.rows_allowed) THEN
        DELETE FROM _repair_key WHERE repair_id = r.id AND op = 'd';
        UPDATE _copy_state SET rows_before = in_copy WHERE capture_id = c.id;
        UPDATE _repair SET rows_in_copy = in_copy, rows_withheld = listed, state = 'waiting' WHERE id = r.id;
    ELSE
        UPDATE _copy_state SET rows_before = NULL, unlisted_extra = false
        WHERE capture_id = c.id AND (unlisted_extra OR rows_before IS NOT NULL) AND (_may_delete(q, r) OR NOT _explains_extra_rows(c));
        IF _may_delete(q, r) AND NOT _is_view(c) THEN
            r.rows_extra := r.rows_extra + _list_deletes(r, _parked_keys_without_row(c));
        END IF;
        UPDATE _repair SET rows_in_copy = in_copy, rows_extra = r.rows_extra, rows_withheld = 0, state = 'running', paced = kind <> 'repair',
            writers = CASE WHEN _may_delete(q, r) AND r.rows_extra > 0 THEN _writers_of(c) END
        WHERE id = r.id;
    END IF;
    PERFORM _begin_phase(r, 'compare');
END $$;

-- The keys of events that have failed or wait for a retry, and whose rows are gone. Such an event would bring its row to the copy later.
CREATE OR REPLACE FUNCTION rowpost._parked_keys_without_row(c rowpost._capture) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    keys jsonb;
BEGIN
    EXECUTE format($sql$
        SELECT jsonb_agg(ARRAY(SELECT key -> name FROM unnest($2) name)) FROM _parked_%s
        WHERE capture_id = $1 AND status IN ('failed', 'retrying') AND op <> 'd' AND key ?& $2
        $sql$, c.queue_id) INTO keys USING c.id, c.key_names;
    RETURN (SELECT jsonb_agg(keys -> n) FROM _verify_absent(c.id, keys, false) WHERE keys IS NOT NULL);
EXCEPTION WHEN data_exception THEN
    RETURN NULL; -- The key has another type now.
END $$;

-- A step of the phase "delete". Returns false while it has to wait for writers.
CREATE OR REPLACE FUNCTION rowpost._delete_extra_rows(q rowpost._queue, r rowpost._repair) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off AS $$
DECLARE
    keys jsonb;
    ids bigint[];
    queued bigint;
BEGIN
    IF NOT EXISTS (SELECT FROM _repair_key WHERE repair_id = r.id AND op = 'd') OR NOT _may_delete(q, r) THEN
        PERFORM _begin_phase(r, 'await_own');
        RETURN true;
    ELSIF _are_running(r.writers) THEN
        RETURN false;
    END IF;
    WITH taken AS (
        DELETE FROM _repair_key WHERE repair_id = r.id AND op = 'd'
            AND digest = ANY (ARRAY(SELECT digest FROM _repair_key WHERE repair_id = r.id AND op = 'd' LIMIT 2000))
        RETURNING key, event_id
    )
    SELECT jsonb_agg(key), array_agg(event_id) INTO keys, ids FROM taken;
    queued := _repair_delete(r.capture_id, keys, r.by_text, ids);
    UPDATE _repair SET rows_repaired = rows_repaired + queued, rows_extra = rows_extra - cardinality(ids), next_step_at = clock_timestamp(),
        failures = 0, last_error = NULL
    WHERE id = r.id;
    RETURN true;
END $$;
