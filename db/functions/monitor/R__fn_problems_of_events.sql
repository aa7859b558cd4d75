-- Failed and retrying events, grouped by table and cause. Of each status it reads the oldest 5,000, and shows the ten largest groups.
-- A sink gives the cause, the advice and the fix with no row data, unlike last_error.
CREATE OR REPLACE FUNCTION rowpost._problems_of_events(q rowpost._queue)
RETURNS TABLE (severity text, problem text, fix text, next_step text, alternative text)
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    most constant integer := 5000;
    -- The count and the statements share these conditions. A route that is down and a disabled endpoint have problems of their own.
    usual constant text := 'reason NOT IN (''route_down'', ''endpoint_disabled'', ''sink_busy'', ''missing_row'')';
    -- These two count only if their cause has a fix. As a rule a missing row comes soon.
    put_off constant text := 'reason = ''sink_busy'' AND route IS NULL';
    overdue constant text := 'reason = ''missing_row'' AND (attempts > 2 OR captured_at < now() - interval ''5 min'')';
    wanted text;
    g record;
    of_group text;
BEGIN
    -- During an outage, its own row has the cause of the retries.
    FOREACH wanted IN ARRAY CASE WHEN q.outage IS NULL THEN '{failed,retrying}' ELSE '{failed}' END::text[] LOOP
        FOR g IN EXECUTE format($sql$
            WITH oldest AS (
                SELECT id, capture_id, cause, advice, fix, reason, op IN ('c', 'u', 'd') AS is_change FROM _parked_%1$s
                WHERE status = $1 AND (%2$s OR fix IS NOT NULL AND (%3$s OR NOT $3 AND %4$s))
                UNION ALL
                SELECT id, capture_id, 'an error in ' || CASE WHEN link_id IS NULL THEN 'the view' ELSE 'a link' END,
                    'Correct the source row, or change the ' || CASE WHEN link_id IS NULL THEN 'view' ELSE 'link' END, NULL, 'rejected', false
                FROM _view_failure WHERE $1 = 'failed' AND capture_id IN (SELECT _views_of(%1$s))
                ORDER BY id LIMIT $2
            ), names AS MATERIALIZED (
                -- A table that was dropped and created again has two captures with one name.
                SELECT c.id AS capture_id, _source_name(c) AS source FROM _capture c WHERE c.id IN (SELECT capture_id FROM oldest)
            )
            SELECT source, cause, array_agg(DISTINCT reason) AS reasons,
                (array_agg(advice ORDER BY fix IS NULL, id))[1] AS advice, (array_agg(fix ORDER BY fix IS NULL, id))[1] AS fix,
                bool_or(is_change AND capture_id NOT IN (SELECT _views_of(%1$s))) AS is_of_table,
                count(*) AS events, min(id) AS id, sum(count(*)) OVER () = $2 AS is_cut
            FROM oldest LEFT JOIN names USING (capture_id) GROUP BY source, cause ORDER BY events DESC, min(id) LIMIT 10
        $sql$, q.id, usual, put_off, overdue) USING wanted, most, _is_backfilling(q.id)
        LOOP
            severity := CASE WHEN wanted = 'failed' OR g.fix IS NOT NULL THEN 'error' ELSE 'warning' END;
            problem := format('%s%s %s %s with %s (event %s)%s. %s.', CASE WHEN g.is_cut THEN 'at least ' END, g.events,
                coalesce(CASE g.events WHEN 1 THEN 'event of ' ELSE 'events of ' END || g.source,
                    CASE g.events WHEN 1 THEN 'emitted event' ELSE 'emitted events' END),
                CASE WHEN wanted = 'failed' THEN CASE g.events WHEN 1 THEN 'has' ELSE 'have' END || ' failed'
                     ELSE CASE g.events WHEN 1 THEN 'is' ELSE 'are' END || ' retrying' END,
                g.cause, g.id, CASE WHEN q.sink_keeps_transactions AND g.is_of_table THEN ', so a transaction is incomplete in the copy' END,
                coalesce(nullif(g.advice, ''), 'Read the error'));
            fix := coalesce(g.fix || ';  -- in the target',
                format('SELECT key, last_error FROM rowpost.events WHERE queue = %L AND status = %L AND id = %s;', q.name, wanted, g.id));
            of_group := format('FROM rowpost.events WHERE queue = %L AND status = %L AND %s AND %s AND (%s);', q.name, wanted,
                coalesce('op <> ''m'' AND source = ' || quote_literal(g.source), 'op = ''m'''),
                coalesce('cause = ' || quote_literal(g.cause), 'cause IS NULL'),
                concat_ws(' OR ', usual, CASE WHEN 'sink_busy' = ANY (g.reasons) THEN put_off END,
                    CASE WHEN 'missing_row' = ANY (g.reasons) THEN overdue END));
            next_step := format('SELECT rowpost.requeue(%L, array_agg(id)) %s', q.name, of_group);
            alternative := CASE wanted WHEN 'failed' THEN format('SELECT rowpost.discard(%L, array_agg(id)) %s', q.name, of_group) END;
            RETURN NEXT;
        END LOOP;
    END LOOP;
END $$;
