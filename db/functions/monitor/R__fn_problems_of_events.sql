-- The cause in a last_error, and what to do about it first. That text may hold row data, so the cause is either fixed words or a
-- part that a pattern has found at a fixed place.
CREATE OR REPLACE FUNCTION rowpost._failure_cause(last_error text, OUT cause text, OUT advice text)
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT format(cause, substring(last_error, pattern)), advice FROM (VALUES
        ('^the view failed: ', 'an error in the view', 'Correct the source row, or change the view'),
        ('^the link for .* failed: ', 'an error in a link', 'Correct the source row, or change the link'),
        ('^HTTP (40[13])\M', 'HTTP %s', 'Check the sink''s credentials'),
        ('^HTTP (3\d\d|40[45]|410)\M', 'HTTP %s', 'Check the sink''s url, and the route if it has one'),
        ('^HTTP (408|429|5\d\d)\M', 'HTTP %s', 'Look in the receiver''s log'),
        ('^HTTP (\d{3})\M', 'HTTP %s', 'Read the receiver''s answer, and change the receiver or the transform'),
        ('^https?://\S+ didn''t answer within (\d+ms)', 'no answer within %s', 'Find out why the receiver is slow, or raise the sink''s timeout'),
        ('^can''t connect to ', 'no connection', 'Check that the receiver is up, and its name and certificate'),
        ('^https?://\S+ gave no complete answer', 'a broken connection', 'Look in the receiver''s log'),
        ('^(?:new row|duplicate key|conflicting key|insert or update|update or delete)(?: [a-z ]+(?:"[^"]*")?)? violates ([a-z ]+ constraint "[^"]{1,63}")',
            'the %s', 'Correct the source row, or change that constraint in the target'),
        ('^null value in (column "[^"]{1,63}")', 'a null in the %s', 'Correct the source row, or allow nulls in the target'),
        ('\(SQLSTATE ([0-9A-Z]{5})\)$', 'SQLSTATE %s', 'Correct the source row, or change the target''s table'),
        ('^([a-z_]{1,60}_exception):', '%s', 'Correct the source row, or change the index''s mapping'),
        ('^(transform\.(?:when|body|route|key|headers))\M', 'an error in %s', 'Change the expression, and try it with rowpost preview'),
        ('^((?:[a-z]\w*\.)+[A-Z][\w$]*(?:Exception|Error))(?::|$)', '%s', 'Find its stack trace in the worker''s log'),
        ('^the [a-z ]+(?:of \d+ bytes )?(?:is too large|has \d+ bytes)', 'a size limit', 'Raise the limit that its error names'),
        ('^Kafka at ', 'a topic that is missing or closed', 'Create the topic, or grant the right to write to it'),
        ('^every worker that took this event', 'workers that died or stalled', 'Look in the workers'' logs'),
        ('', 'an error that may quote the row', 'Read the error')
    ) rules (pattern, cause, advice)
    WHERE last_error ~ pattern LIMIT 1
$$;

-- Failed and retrying events, grouped by table and cause. Of each status it reads the oldest 5,000, and shows the ten largest groups.
CREATE OR REPLACE FUNCTION rowpost._problems_of_events(q rowpost._queue) RETURNS TABLE (severity text, problem text, fix text)
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    most constant integer := 5000;
    wanted text;
    g record;
BEGIN
    -- During an outage, its own row has the cause of the retries.
    FOREACH wanted IN ARRAY CASE WHEN q.outage IS NULL THEN '{failed,retrying}' ELSE '{failed}' END::text[] LOOP
        FOR g IN EXECUTE format($sql$
            WITH errors AS (
                SELECT capture_id, last_error, count(*) AS events, min(id) AS id FROM (
                    SELECT capture_id, coalesce(last_error, '') AS last_error, id FROM _parked_%s
                    WHERE status = $1 AND NOT _is_reported_elsewhere(status, awaits_row, last_error)
                    UNION ALL
                    SELECT capture_id, last_error, id FROM _view_failure WHERE $1 = 'failed' AND capture_id IN (SELECT _views_of(%1$s))
                    ORDER BY id LIMIT $2
                ) oldest GROUP BY 1, 2
            )
            SELECT (SELECT _source_name(c) FROM _capture c WHERE c.id = capture_id) AS source, cause, advice,
                sum(events) AS events, min(id) AS id, sum(sum(events)) OVER () = $2 AS is_cut
            FROM errors, _failure_cause(last_error) GROUP BY capture_id, cause, advice ORDER BY events DESC, id LIMIT 10
        $sql$, q.id) USING wanted, most
        LOOP
            severity := CASE wanted WHEN 'failed' THEN 'error' ELSE 'warning' END;
            problem := format('%s%s %s %s with %s (event %s). %s%s.', CASE WHEN g.is_cut THEN 'at least ' END, g.events,
                coalesce(CASE g.events WHEN 1 THEN 'event of ' ELSE 'events of ' END || g.source,
                    CASE g.events WHEN 1 THEN 'emitted event' ELSE 'emitted events' END),
                CASE WHEN wanted = 'failed' THEN CASE g.events WHEN 1 THEN 'has' ELSE 'have' END || ' failed'
                     ELSE CASE g.events WHEN 1 THEN 'is' ELSE 'are' END || ' retrying' END,
                g.cause, g.id, g.advice, CASE wanted WHEN 'failed' THEN '; then run rowpost requeue ' || _shell_word(q.name) END);
            fix := format('SELECT key, last_error FROM rowpost.events WHERE queue = %L AND status = %L AND id = %s;', q.name, wanted, g.id);
            RETURN NEXT;
        END LOOP;
    END LOOP;
END $$;

-- Whether a parked event has no failure to show, or one that has a row of its own in problems.
CREATE OR REPLACE FUNCTION rowpost._is_reported_elsewhere(status text, awaits_row boolean, last_error text) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN CASE status
    WHEN 'failed' THEN awaits_row AND strpos(last_error, ' run there: ') > 0
    ELSE awaits_row OR last_error IS NULL OR starts_with(last_error, 'its route is down: ') END;
