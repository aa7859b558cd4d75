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

-- Whether all changes of the source reach the queue. Until they do, a repair couldn't end. Nor may it send a held partition, or write to
-- a table of the target that no one has accepted.
CREATE OR REPLACE FUNCTION rowpost._can_repair(c rowpost._capture) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN c.active AND EXISTS (SELECT FROM pg_class WHERE oid = c.source) AND NOT c.key_lost
        AND c.observed -> 'view' -> 'outdated' IS DISTINCT FROM 'true' AND _capture_is_whole(c.id) AND NOT _awaits_acceptance(c.id)
        AND NOT EXISTS (SELECT FROM _queue q, _held_partitions(q, c.source) WHERE q.id = c.queue_id);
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
    under_way boolean;
BEGIN
    SELECT array_agg(id) AS ids, (array_agg(scope ORDER BY array_position('{extra_rows,rows}', scope)))[1] AS scope,
        coalesce(string_agg(DISTINCT reason, '; ') FILTER (WHERE scope <> 'schema'), string_agg(DISTINCT reason, '; ')) AS reasons
    INTO causes FROM _suspicion WHERE capture_id = c.id AND (q.repair <> 'off' OR scope = 'schema');
    IF causes.scope = 'rows' AND NOT _has_key(c) THEN
        causes.scope := 'extra_rows'; -- A row with another value is one row too many, and one too few.
    END IF;
    -- A repair that is stuck, or hasn't read any rows yet, starts again with all causes.
    under_way := old.kind = 'repair' AND old.state = 'running' AND old.last_error IS NULL
        AND (old.phase IN ('find_extra', 'compare', 'await_own') OR old.phase = 'delete' AND NOT _are_running(old.writers));
    IF causes.ids IS NULL OR causes.ids <@ old.suspicions OR under_way OR NOT _can_repair(c) THEN
        RETURN;
    END IF;
    PERFORM _stop_repair(old) WHERE old.id IS NOT NULL;
    INSERT INTO _repair (queue_id, capture_id, kind, cause, suspicions, scope, phase)
    VALUES (q.id, c.id, 'repair', left(causes.reasons, 1000), causes.ids, causes.scope, 'alter') ON CONFLICT DO NOTHING;
END $$;

-- A queue's views whose result can change with no write.
CREATE OR REPLACE FUNCTION rowpost._changing_views(q rowpost._queue) RETURNS integer[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
BEGIN
    RETURN ARRAY(SELECT c.id FROM _views_of(q.id) capture JOIN _capture c ON c.id = capture WHERE EXISTS (SELECT FROM _view_functions(c.source)));
END $$;

-- Starts the check that is longest overdue, and the refresh. A queue runs one of each at a time.
CREATE OR REPLACE FUNCTION rowpost._start_checks(q rowpost._queue, verify_every interval) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    changing constant integer[] := _changing_views(q);
    refresh boolean;
    due record;
BEGIN
    FOR refresh IN
        SELECT false UNION SELECT true WHERE changing <> '{}'
        EXCEPT SELECT kind = 'refresh' FROM _open_repairs(q.id) WHERE kind <> 'repair' AND state = 'running' AND last_error IS NULL
    LOOP
        FOR due IN
            SELECT s.capture_id, CASE WHEN refresh THEN 'refresh' WHEN s.needs_recheck THEN 'recheck' ELSE 'check' END AS kind
            FROM _copy_state s JOIN _capture c ON c.id = s.capture_id
            WHERE (s.needs_recheck OR s.checked_at <= clock_timestamp() - least(verify_every, CASE WHEN refresh THEN interval '15 s' END))
                AND c.queue_id = q.id AND c.active AND refresh = (c.id = ANY (changing) AND NOT s.unlisted_extra)
                AND NOT EXISTS (SELECT FROM _repair WHERE capture_id = c.id AND state IN ('running', 'waiting'))
                AND NOT EXISTS (SELECT FROM _backfill WHERE capture_id = c.id AND state = 'running')
            ORDER BY s.checked_at
        LOOP
            INSERT INTO _repair (queue_id, capture_id, kind, cause, suspicions, scope, phase, paced)
            SELECT q.id, c.id, due.kind, CASE WHEN refresh THEN 'the view''s result can change with no write' ELSE 'a check found rows that differ' END,
                ARRAY(SELECT id FROM _suspicion WHERE capture_id = c.id AND q.repair = 'off' AND scope <> 'schema'),
                CASE WHEN refresh THEN 'extra_rows' ELSE 'rows' END, 'find_extra', true
            FROM _capture c WHERE c.id = due.capture_id AND _can_repair(c) ON CONFLICT DO NOTHING;
            EXIT WHEN FOUND;
        END LOOP;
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
    PERFORM _note_history(q);
    PERFORM _start_repair(q, c) FROM _capture c WHERE queue_id = q.id AND active AND id IN (SELECT capture_id FROM _suspicion) ORDER BY id;
    IF verify_every IS NULL THEN
        PERFORM _stop_repair(r) FROM _open_repairs(q.id) r WHERE kind <> 'repair';
    ELSE
        PERFORM _start_checks(q, verify_every);
    END IF;
EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
    NULL; -- A step has the job in hand. The next call tries again.
END $$;
