-- A row of _repair is a job that makes one capture's copy equal to its source. Any worker takes its next step. Its kind says why it runs:
--
--   repair   _suspicion has a cause
--   check    verify_every has passed
--   recheck  an earlier job has changed rows, and this one is to confirm that the copy is equal now
--   refresh  the view calls a function whose result can change with no write
--
-- A capture has at most one open job. A cause that comes during a repair waits for the next one, so that frequent causes can't keep
-- a long repair from ending. R__fn_repair_step.sql has the phases.

-- It sets no search_path, so that callers inline it.
CREATE OR REPLACE FUNCTION rowpost._open_repairs(of_queue integer) RETURNS SETOF rowpost._repair
LANGUAGE sql STABLE AS $$
    SELECT * FROM rowpost._repair WHERE queue_id = of_queue AND state IN ('running', 'waiting')
$$;

-- Whether all changes of the source reach the queue. Until they do, a repair couldn't end.
CREATE OR REPLACE FUNCTION rowpost._can_repair(c rowpost._capture) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN c.active AND EXISTS (SELECT FROM pg_class WHERE oid = c.source) AND NOT c.key_lost
        AND c.observed -> 'view' -> 'outdated' IS DISTINCT FROM 'true' AND _capture_is_whole(c.id);
END $$;

CREATE OR REPLACE FUNCTION rowpost._add_copy_states(captures integer[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    INSERT INTO _copy_state (capture_id, shape_id)
    SELECT capture_id, min(id) FROM _shape WHERE capture_id IN (SELECT unnest(captures) EXCEPT SELECT capture_id FROM _copy_state) GROUP BY capture_id
    ON CONFLICT DO NOTHING;
END $$;

-- Starts a repair for a capture's causes, if it has new ones and no repair is under way. With "off" it only has the copy altered.
CREATE OR REPLACE FUNCTION rowpost._start_repair(q rowpost._queue, c rowpost._capture) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    old constant _repair := (SELECT r FROM _repair r WHERE capture_id = c.id AND state IN ('running', 'waiting'));
    causes record;
BEGIN
    SELECT array_agg(id) AS ids, (array_agg(scope ORDER BY array_position('{extra_rows,rows}', scope)))[1] AS scope,
        coalesce(string_agg(DISTINCT reason, '; ') FILTER (WHERE scope <> 'schema'), string_agg(DISTINCT reason, '; ')) AS reasons
    INTO causes FROM _suspicion WHERE capture_id = c.id AND (q.repair <> 'off' OR scope = 'schema');
    IF causes.ids IS NULL OR causes.ids <@ old.suspicions
        OR old.kind = 'repair' AND old.state = 'running' AND old.last_error IS NULL AND old.phase NOT IN ('alter', 'await_earlier')
        OR NOT _can_repair(c) THEN
        RETURN;
    END IF;
    PERFORM _stop_repair(old) WHERE old.id IS NOT NULL;
    -- A repair that waits has added rows to the copy. They must not make its deletes look like fewer than half.
    INSERT INTO _repair (queue_id, capture_id, kind, cause, suspicions, scope, phase, paced, rows_in_copy)
    VALUES (q.id, c.id, 'repair', left(causes.reasons, 1000), causes.ids, causes.scope, 'alter', false,
        CASE WHEN old.rows_withheld > 0 THEN old.rows_in_copy END)
    ON CONFLICT DO NOTHING;
END $$;

-- Starts the check that is longest overdue, unless the queue has one running.
CREATE OR REPLACE FUNCTION rowpost._start_check(q rowpost._queue, verify_every interval) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    refresh_every constant interval := least(verify_every, '15 s');
    due record;
BEGIN
    IF EXISTS (SELECT FROM _open_repairs(q.id) WHERE kind <> 'repair' AND state = 'running' AND last_error IS NULL) THEN
        RETURN;
    END IF;
    FOR due IN
        WITH changing AS (
            SELECT id FROM _views_of(q.id) id WHERE EXISTS (SELECT FROM _view_functions((SELECT source FROM _capture c WHERE c.id = id.id)))
        )
        SELECT c AS capture, CASE WHEN changing.id IS NOT NULL THEN 'refresh' WHEN s.needs_recheck THEN 'recheck' ELSE 'check' END AS kind
        FROM _copy_state s JOIN _capture c ON c.id = s.capture_id LEFT JOIN changing ON changing.id = c.id
        WHERE c.queue_id = q.id AND c.active
            AND (s.needs_recheck OR s.checked_at <= clock_timestamp() - CASE WHEN changing.id IS NULL THEN verify_every ELSE refresh_every END)
            AND NOT EXISTS (SELECT FROM _repair WHERE capture_id = c.id AND state IN ('running', 'waiting'))
            AND NOT EXISTS (SELECT FROM _backfill WHERE capture_id = c.id AND state = 'running')
        ORDER BY s.checked_at
    LOOP
        CONTINUE WHEN NOT _can_repair(due.capture);
        INSERT INTO _repair (queue_id, capture_id, kind, cause, suspicions, scope, phase, paced)
        VALUES (q.id, (due.capture).id, due.kind,
            CASE due.kind WHEN 'refresh' THEN 'the view''s result can change with no write' ELSE 'a check found rows that differ' END,
            ARRAY(SELECT id FROM _suspicion WHERE capture_id = (due.capture).id AND q.repair = 'off' AND scope <> 'schema'),
            CASE due.kind WHEN 'refresh' THEN 'extra_rows' ELSE 'rows' END, 'find_extra', true)
        ON CONFLICT DO NOTHING;
        RETURN;
    END LOOP;
END $$;

-- For workers. With no verify_every, they make no checks. If their sink doesn't support repairs, problems goes on reporting the causes.
CREATE OR REPLACE FUNCTION rowpost._start_repairs(queue text, supported boolean, verify_every interval) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '200ms' SET jit = off AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{worker}');
BEGIN
    IF NOT supported THEN
        PERFORM _stop_repair(r) FROM _open_repairs(q.id) r;
        DELETE FROM _suspicion WHERE scope = 'schema' AND capture_id IN (SELECT id FROM _capture WHERE queue_id = q.id);
        RETURN;
    END IF;
    PERFORM _add_copy_states(ARRAY(SELECT id FROM _capture WHERE queue_id = q.id AND active));
    PERFORM _start_repair(q, c) FROM _capture c WHERE queue_id = q.id AND active AND id IN (SELECT capture_id FROM _suspicion) ORDER BY id;
    IF verify_every IS NULL THEN
        PERFORM _stop_repair(r) FROM _open_repairs(q.id) r WHERE kind <> 'repair';
    ELSE
        PERFORM _start_check(q, verify_every);
    END IF;
EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
    NULL; -- A step has the job in hand. The next call tries again.
END $$;
