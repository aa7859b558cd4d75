CREATE OR REPLACE VIEW rowpost.repairs WITH (security_barrier) AS
SELECT q.name AS queue, coalesce(n.nspname || '.' || t.relname, c.schema_name || '.' || c.table_name) COLLATE "default" AS source,
    r.cause, r.state,
    -- The search for extra rows counts as a quarter of the work.
    CASE WHEN r.state = 'done' THEN 1 ELSE CASE r.phase
        WHEN 'find_extra' THEN read.share / 4 WHEN 'delete' THEN 0.99 WHEN 'resend' THEN 0.99 WHEN 'await_own' THEN 0.99
        WHEN 'compare' THEN CASE WHEN r.rows_in_copy IS NULL THEN read.share ELSE 0.25 + read.share * 0.74 END ELSE 0 END END AS share_done,
    r.rows_repaired, r.started_at, r.finished_at, r.rows_extra, r.last_error
FROM rowpost._repair r
CROSS JOIN LATERAL (
    SELECT least(0.99, r.rows_read::float8 / greatest(r.rows_estimated, r.rows_in_copy, r.rows_read + r.range_rows))
) read (share)
JOIN rowpost._capture c ON c.id = r.capture_id
JOIN rowpost._queue q ON q.id = c.queue_id
LEFT JOIN pg_class t ON t.oid = c.source
LEFT JOIN pg_namespace n ON n.oid = t.relnamespace
WHERE (r.kind = 'repair' AND (r.scope <> 'schema' OR r.last_error IS NOT NULL) OR r.rows_repaired > 0 OR r.state = 'waiting')
    AND q.id = ANY ((SELECT rowpost._queues_for('{monitor,operator,worker,admin}'))::integer[]);

COMMENT ON VIEW rowpost.repairs IS 'The last repairs of each copied table: running, waiting for an operator, done or cancelled.';
