CREATE OR REPLACE FUNCTION rowpost._has_parked_events(c rowpost._capture) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    has_events boolean;
BEGIN
    EXECUTE format('SELECT EXISTS (SELECT FROM _parked_%s WHERE capture_id = $1)', c.queue_id) INTO has_events USING c.id;
    RETURN has_events;
END $$;

-- What repairs and checks have left for a person.
CREATE OR REPLACE FUNCTION rowpost._problems_of_copies(q rowpost._queue)
RETURNS TABLE (severity text, problem text, fix text, next_step text, alternative text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT 'error', format('the %s table %s waits, because the target has a table of that name with rows. The fix lets the sink overwrite '
            'them. To keep them, rename that table first, or call rowpost.uncapture instead',
            CASE WHEN is_renamed THEN 'renamed' ELSE 'new' END, _source_name(c)),
        format('SELECT rowpost.accept_copy(%L, %L);', q.name, c.source), NULL, NULL
    FROM _new_copy JOIN _capture c ON c.id = capture_id WHERE is_held AND c.queue_id = q.id AND c.active;
    RETURN QUERY
    SELECT 'warning', format('%s is no longer captured, and its events still wait, because the target has a table of that name with rows. '
            'The fix discards them', _source_name(c)),
        format('SELECT rowpost.discard(%1$L, ARRAY(SELECT id FROM rowpost.events WHERE queue = %1$L AND source = %2$L AND status IN (''retrying'', ''held'')));',
            q.name, _source_name(c)), NULL, NULL
    FROM _new_copy n JOIN _capture c ON c.id = n.capture_id
    WHERE n.is_held AND c.queue_id = q.id AND NOT c.active AND _has_parked_events(c);
    RETURN QUERY
    SELECT p.severity, format(p.problem, VARIADIC _source_name(c) || p.details), p.fix, NULL, p.alternative
    FROM _copy_state s JOIN _capture c ON c.id = s.capture_id JOIN pg_class t ON t.oid = c.source
    LEFT JOIN _repair r ON r.capture_id = c.id AND r.state IN ('running', 'waiting'),
        format('rowpost verify %s %s', _shell_word(q.name), _shell_word(c.source::text)) verify, LATERAL (VALUES
        (r.state = 'waiting', 'error', ARRAY[r.rows_withheld::text, r.rows_in_copy::text,
                r.cause || CASE WHEN s.unlisted_extra THEN '; some may be left from a restore, a failover or a cancelled repair' ELSE '' END],
            'the repair of %s waits for an operator, because it would delete %s of the copy''s %s rows (%s). The fix deletes them. '
            'To keep them, call rowpost.cancel_repair instead', format('SELECT rowpost.confirm_repair(%L, %L);', q.name, c.source),
            format('SELECT rowpost.cancel_repair(%L, %L);', q.name, c.source)),
        (r.failures > 1, 'warning', ARRAY[CASE r.kind WHEN 'repair' THEN 'repair' ELSE 'check' END, r.last_error],
            'the %2$s of %1$s fails, and is tried again: %3$s', verify || ' --repair', NULL),
        (s.rows_different > 0, 'warning', ARRAY[s.rows_different::text, CASE WHEN q.repair <> 'off' THEN ', which a repair didn''t mend' END],
            'the last check of the copy of %s found %s missing or different row(s)%s', verify || CASE q.repair WHEN 'off' THEN ' --repair' ELSE '' END, NULL),
        (s.rows_extra > 0 AND NOT _has_key(c), 'warning', ARRAY[s.rows_extra::text],
            'the copy of %s has %s extra row(s). The table has no key, so workers repair none of its rows meanwhile. The fix deletes them', verify || ' --repair', NULL),
        (s.rows_extra > 0 AND q.repair <> 'keep_extra' AND _has_key(c), 'warning', ARRAY[s.rows_extra::text],
            'the copy of %s has %s extra row(s), with no known cause. The fix deletes them. To keep such rows, set the queue''s repair to keep_extra',
            verify || ' --repair', NULL)
    ) p (applies, severity, details, problem, fix, alternative)
    WHERE c.queue_id = q.id AND c.active AND q.sink_is_copy AND (r.id IS NOT NULL OR s.rows_different + s.rows_extra > 0) AND p.applies;
END $$;

-- That a copy needs repair, for these reasons.
CREATE OR REPLACE FUNCTION rowpost._problem_of_causes(q rowpost._queue, c rowpost._capture, reasons text[])
RETURNS TABLE (severity text, problem text, fix text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    r _repair;
BEGIN
    reasons := ARRAY(SELECT reason FROM _suspicion WHERE capture_id = c.id AND scope <> 'schema' UNION SELECT unnest(reasons) ORDER BY 1);
    IF reasons = '{}' THEN
        RETURN;
    END IF;
    SELECT * INTO r FROM _repair WHERE capture_id = c.id AND kind = 'repair' AND state IN ('running', 'waiting');
    RETURN QUERY
    SELECT 'warning', format('the copy of %s needs repair: %s%s', _source_name(c), left(array_to_string(reasons, '; '), 1000),
            CASE WHEN r.phase = 'delete' AND _are_running(r.writers) THEN '. Its repair waits for the open transaction of ' || (
                    SELECT string_agg(DISTINCT coalesce('process ' || pid, 'a prepared transaction'), ', ') FROM pg_locks
                    WHERE transactionid::text::bigint = ANY (r.writers) AND mode = 'ExclusiveLock' AND granted)
                WHEN r.state = 'running' THEN '. Workers are repairing it; see rowpost.repairs' END),
        format(CASE q.sink_is_copy
            WHEN true THEN 'rowpost verify %s %s --repair' || CASE q.repair WHEN 'keep_extra' THEN ' --keep-extra' ELSE '' END
            WHEN false THEN 'rowpost backfill %s %s'
            ELSE 'rowpost verify %s %s --repair  # for a stream sink: rowpost backfill %1$s %2$s' END,
            _shell_word(q.name), _shell_word(c.source::text))
    WHERE r.state IS DISTINCT FROM 'waiting';
END $$;
