-- How many of a queue's endpoints fail or are disabled. A route is row data, so none is named.
CREATE OR REPLACE FUNCTION rowpost._problems_of_endpoints(q rowpost._queue)
RETURNS TABLE (severity text, problem text, fix text, next_step text, alternative text)
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
BEGIN
    RETURN QUERY
    SELECT 'warning', format('%s %s', CASE count(*) WHEN 1 THEN '1 endpoint is' ELSE count(*) || ' endpoints are' END,
            CASE state WHEN 'failing' THEN 'failing. Tell the customer, or correct the URL with rowpost.set_endpoint.'
                ELSE 'disabled. Events are kept as failed until rowpost.enable_endpoint or rowpost.drop_endpoint is called.' END),
        format('SELECT route, waiting, failing_since, last_error%s FROM rowpost.endpoints WHERE queue = %L AND state = %L;',
            CASE state WHEN 'disabled' THEN ', format(''SELECT rowpost.enable_endpoint(%L, %L);'', queue, route) AS to_enable' END, q.name, state),
        -- A failing endpoint is tried again by itself. A disabled one may be so on purpose, so no statement enables them all.
        NULL::text, NULL::text
    FROM _endpoint_state WHERE queue_id = q.id AND state <> 'active' GROUP BY state ORDER BY state;
END $$;
