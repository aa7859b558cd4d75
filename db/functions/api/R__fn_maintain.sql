-- One short step of a task that a worker would do. Returns whether there may be more to do at once. An error stops only this task.
CREATE OR REPLACE FUNCTION rowpost._maintain(queue text, task text) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '2s' SET jit = off AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{worker}');
BEGIN
    CASE task
    WHEN 'refresh' THEN
        PERFORM _refresh(queue);
        RETURN false;
    WHEN 'follow' THEN
        PERFORM _follow_step(queue, action, capture_id, relation::oid) FROM (SELECT * FROM _follow_plan(queue) WHERE due_in = 0 LIMIT 1) due;
        RETURN FOUND;
    WHEN 'views' THEN
        RETURN _has_consumers(q.id) AND NOT q.paused AND 0 < (
            SELECT coalesce(sum(CASE step WHEN 'link' THEN _link_step(capture_id, link_id, 1000) WHEN 'walk' THEN _walk_step(capture_id, 1000)
                ELSE _build_step(capture_id, 1000, 100000) END), 0)
            FROM _view_work(q.id));
    WHEN 'tidy' THEN
        RETURN _tidy(queue, false);
    END CASE;
EXCEPTION
    WHEN lock_not_available OR transaction_rollback THEN
        RETURN false;
    WHEN OTHERS THEN
        -- A data error's message may quote a row.
        RAISE WARNING 'the task % of queue % failed: %', task, quote_literal(queue),
            CASE WHEN left(SQLSTATE, 2) IN ('42', '54', '55') THEN SQLERRM ELSE 'error ' || SQLSTATE END;
        RETURN false;
END $$;

-- A procedure that commits can't set a search_path, so it has the caller's rights and qualifies each name.
CREATE OR REPLACE PROCEDURE rowpost.maintain()
LANGUAGE plpgsql AS $$
DECLARE
    queue pg_catalog.text;
    task pg_catalog.text;
    more boolean;
BEGIN
    COMMIT;
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    FOR queue IN SELECT name FROM rowpost._queue WHERE id OPERATOR(pg_catalog.=) ANY (rowpost._queues_for('{worker}')) ORDER BY id LOOP
        FOREACH task IN ARRAY ARRAY['refresh', 'follow', 'views', 'tidy'] LOOP
            FOR step IN 1..100 LOOP
                more := rowpost._maintain(queue, task);
                COMMIT AND CHAIN;
                EXIT WHEN NOT more;
            END LOOP;
        END LOOP;
    END LOOP;
END $$;

COMMENT ON PROCEDURE rowpost.maintain IS
    'Frees space, follows DDL and builds views, for queues that have no worker. Call it outside a transaction, every few seconds.';
