CREATE OR REPLACE VIEW rowpost.links WITH (security_barrier) AS
SELECT q.name AS queue, coalesce(n.nspname || '.' || r.relname, c.schema_name || '.' || c.table_name) COLLATE "default" AS source,
    (tn.nspname || '.' || t.relname) COLLATE "default" AS base_table, l.query, l.derived, v.time_zone
FROM rowpost._link l
JOIN rowpost._capture c ON c.id = l.capture_id
JOIN rowpost._view v ON v.capture_id = c.id
JOIN rowpost._queue q ON q.id = c.queue_id
JOIN pg_class t ON t.oid = l.base_table
JOIN pg_namespace tn ON tn.oid = t.relnamespace
LEFT JOIN pg_class r ON r.oid = c.source
LEFT JOIN pg_namespace n ON n.oid = r.relnamespace
WHERE c.active AND q.id = ANY ((SELECT rowpost._queues_for('{monitor,operator,worker,admin}'))::integer[]);

COMMENT ON VIEW rowpost.links IS 'For each table beneath a captured view, the query that finds the keys which a change can affect.';
