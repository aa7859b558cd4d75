CREATE OR REPLACE VIEW rowpost.captures WITH (security_barrier) AS
SELECT q.name AS queue, coalesce(n.nspname || '.' || r.relname, c.schema_name || '.' || c.table_name) COLLATE "default" AS source,
    c.columns, c.except_columns, c.filter, c.key_names AS key, c.always, rowpost._capture_is_whole(c.id) AS enabled,
    c.send_new_columns, s.verified_at, coalesce(s.rows_extra, 0) AS rows_extra,
    (SELECT nullif(v.remember, '{}') FROM rowpost._view v WHERE v.capture_id = c.id) AS remember
FROM rowpost._capture c
JOIN rowpost._queue q ON q.id = c.queue_id
LEFT JOIN rowpost._copy_state s ON s.capture_id = c.id
LEFT JOIN pg_class r ON r.oid = c.source
LEFT JOIN pg_namespace n ON n.oid = r.relnamespace
WHERE c.active AND q.id = ANY ((SELECT rowpost._queues_for('{monitor,operator,worker,admin}'))::integer[]);

COMMENT ON VIEW rowpost.captures IS 'Each captured table or view with its options. enabled says whether all its triggers exist and are enabled.';
