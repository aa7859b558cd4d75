CREATE OR REPLACE VIEW rowpost.backfills WITH (security_barrier) AS
WITH parked AS MATERIALIZED (
    SELECT f.* FROM (SELECT DISTINCT queue_id FROM rowpost._capture c JOIN rowpost._backfill b ON b.capture_id = c.id) c,
        rowpost._backfill_figures(c.queue_id) f
)
SELECT b.id, q.name AS queue, coalesce(n.nspname || '.' || r.relname, c.schema_name || '.' || c.table_name) COLLATE "default" AS source,
    b.state, b.rows_sent, CASE WHEN b.filter IS NULL THEN b.rows_estimated END AS rows_estimated, b.last_error, b.started_at, b.filter,
    coalesce(parked.failed, 0) AS rows_failed,
    CASE WHEN b.walked THEN 1 WHEN b.rows_estimated > 0 THEN least(0.99, greatest(b.rows_read, b.rows_sent)::float8 / b.rows_estimated) END AS share_done,
    coalesce(parked.waiting, 0) AS rows_waiting
FROM rowpost._backfill b
JOIN rowpost._capture c ON c.id = b.capture_id
JOIN rowpost._queue q ON q.id = c.queue_id
LEFT JOIN parked ON parked.backfill_id = b.id
LEFT JOIN pg_class r ON r.oid = c.source
LEFT JOIN pg_namespace n ON n.oid = r.relnamespace
WHERE q.id = ANY ((SELECT rowpost._queues_for('{monitor,operator,worker,admin}'))::integer[]);

COMMENT ON VIEW rowpost.backfills IS 'Each backfill: running, done (no row of it is still pending), failed or cancelled.';

-- The view of version 2 used this function. Dropping it any earlier would drop the view too.
DROP FUNCTION IF EXISTS rowpost._backfill_failures(integer);
