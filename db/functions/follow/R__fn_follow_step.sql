-- Following keeps a queue's captures right through DDL, by doing what a person's call of capture or capture_view would do. A worker asks
-- _follow_plan for the tasks (see R__fn_follow_tasks.sql), and gives each to _follow_step in a transaction of its own.
--
-- A step runs as the schema's owner, and takes nothing on the worker's word. It finds the task again, and does it only if
-- _missing_grants has nothing for it. It runs no view, link or filter.

-- For workers: the tasks that have their rights, each with the milliseconds until its next attempt.
CREATE OR REPLACE FUNCTION rowpost._follow_plan(queue text) RETURNS TABLE (action text, capture_id integer, relation bigint, due_in bigint)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '1s' SET jit = off AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{worker}');
BEGIN
    IF current_setting('transaction_read_only')::boolean THEN
        RETURN;
    END IF;
    PERFORM _update_left_out(q);
    RETURN QUERY
    WITH tasks AS MATERIALIZED (
        SELECT t.*, f.id AS failure, CASE WHEN NOT f.was_busy AND f.catalog_stamp <> (SELECT _catalog_stamp()) THEN NULL ELSE f.next_attempt_at END AS due_at
        FROM _follow_tasks(q) WITH ORDINALITY t LEFT JOIN _follow_failure f
            ON f.queue_id = q.id AND (f.action, f.capture_id, f.relation) IS NOT DISTINCT FROM (t.action, t.capture_id, t.relation::oid)
    ), forgotten AS (
        DELETE FROM _follow_failure WHERE queue_id = q.id AND id NOT IN (SELECT failure FROM tasks WHERE failure IS NOT NULL)
    )
    SELECT t.action, t.capture_id, t.relation::oid::bigint, greatest(0, ceil(extract(epoch FROM due_at - clock_timestamp()) * 1000))::bigint
    FROM tasks t WHERE NOT EXISTS (SELECT FROM _missing_grants(q, t.action, t.capture_id, t.relation, t.role)) ORDER BY ordinality;
END $$;

-- The role that a task acts for, in a row that is there only if the task is to be done and has its rights.
CREATE OR REPLACE FUNCTION rowpost._find_task(q rowpost._queue, wanted text, capture integer, target regclass) RETURNS SETOF text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT captured_by FROM (
        SELECT captured_by FROM _later_tables(q, target) WHERE wanted = 'add' AND target IS NOT NULL AND follow AND keyed AND original IS NULL
        UNION ALL
        SELECT c.captured_by FROM _capture c, _tasks_of_capture(q, c) t
        WHERE c.id = capture AND c.queue_id = q.id AND t.action = wanted AND t.relation IS NOT DISTINCT FROM target
    ) task WHERE NOT EXISTS (SELECT FROM _missing_grants(q, wanted, capture, target, captured_by));
END $$;

-- Takes a task's locks, and gives up after a moment.
CREATE OR REPLACE FUNCTION rowpost._lock_for_task(tables regclass[], exclusive boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    busy constant regclass := _try_lock_tables(tables, exclusive, '100 ms');
BEGIN
    IF busy IS NOT NULL THEN
        RAISE lock_not_available USING MESSAGE = format('a long transaction is using table %s', busy);
    END IF;
END $$;

-- For workers: does one task. Returns what it has done, or NULL. After a failure the delay doubles: up to 16 s if a table was busy,
-- and otherwise up to four minutes, or until the catalog changes.
CREATE OR REPLACE FUNCTION rowpost._follow_step(queue text, action text, capture integer, relation oid) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '1s' SET client_min_messages = error SET jit = off
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3 SET quote_all_identifiers = off
SET bytea_output = 'hex' SET lc_monetary = 'C' SET array_nulls = on SET standard_conforming_strings = on AS $$
#variable_conflict use_variable
DECLARE
    q constant _queue := _lock_queue(queue, '{worker}');
    c _capture;
    role text;
    failed integer;
    busy boolean;
    hint text;
    done text;
BEGIN
    PERFORM _require_read_committed('following', 'to see the catalog as it is now');
    DELETE FROM _follow_failure f WHERE f.queue_id = q.id AND (f.action, f.capture_id, f.relation) IS NOT DISTINCT FROM (action, capture, relation)
    RETURNING f.attempts INTO failed;
    BEGIN
        PERFORM _refresh_capture(s.id) FROM _capture s WHERE s.id = capture AND s.queue_id = q.id;
        SELECT * INTO role FROM _find_task(q, action, capture, relation);
        IF NOT FOUND THEN
            RETURN NULL;
        END IF;
        SELECT * INTO c FROM _capture s WHERE s.id = capture;
        -- No writer waits behind these, so they may take longer than a table's lock.
        IF action = 'recapture' AND _is_view(c) THEN
            PERFORM pg_advisory_xact_lock(_view_lock(c.id, 'steps'));
        ELSIF action = 'recapture' AND (c.key_names, c.key_kinds) <> (_next_key(c, relation), _key_kinds(relation, _next_key(c, relation))) THEN
            EXECUTE format('LOCK TABLE _lane_%s IN EXCLUSIVE MODE', q.id);
        END IF;
        PERFORM set_config('lock_timeout', '100ms', true);
        IF action IN ('add', 'recapture') AND NOT EXISTS (SELECT FROM pg_roles WHERE rolname = role) THEN
            RAISE undefined_object USING MESSAGE = 'the role that called capture or capture_schema no longer exists', HINT = 'Repeat that call.';
        ELSIF action <> 'inspect' AND NOT (action = 'recapture' AND _is_view(c)) THEN
            PERFORM _lock_for_task(ARRAY[relation::regclass] || CASE action WHEN 'recapture' THEN c.source END, action IN ('recapture', 'end'));
            -- DDL may have come before the lock.
            c := CASE WHEN c.id IS NOT NULL THEN _refresh_capture(c.id) END;
            IF NOT EXISTS (SELECT FROM _find_task(q, action, capture, relation)) THEN
                RETURN NULL;
            END IF;
        END IF;
        done := CASE action
            WHEN 'add' THEN _add_table(q, relation, role)
            WHEN 'recapture' THEN CASE WHEN _is_view(c) THEN _recapture_view(q, c, relation) ELSE _recapture_table(q, c, relation) END
            WHEN 'cover' THEN _cover_partition(c, relation)
            WHEN 'inspect' THEN _inspect_partitions(c)
            WHEN 'end' THEN _end_followed(c) END;
    EXCEPTION WHEN OTHERS OR query_canceled THEN
        GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
        busy := SQLSTATE IN ('55P03', '40P01');
        INSERT INTO _follow_failure (queue_id, action, capture_id, relation, attempts, next_attempt_at, was_busy, catalog_stamp, last_error)
        VALUES (q.id, action, capture, relation, coalesce(failed, 0) + 1,
            -- A step that ran into statement_timeout has kept writers waiting for as long.
            clock_timestamp() + interval '0.5 s' * 2 ^ CASE WHEN SQLSTATE = '57014' THEN 9 ELSE least(coalesce(failed, 0), CASE WHEN busy THEN 5 ELSE 9 END) END,
            busy, CASE WHEN NOT busy AND SQLSTATE <> '57014' THEN _catalog_stamp() END, left(concat_ws('. ', SQLERRM, nullif(hint, '')), 1000));
    END;
    RETURN done;
END $$;
