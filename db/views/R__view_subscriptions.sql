CREATE OR REPLACE VIEW rowpost.subscriptions WITH (security_barrier) AS
SELECT q.name AS queue, s.type
FROM rowpost._subscription s JOIN rowpost._queue q ON q.id = s.queue_id
WHERE q.id = ANY ((SELECT rowpost._queues_for('{monitor,operator,worker,admin}'))::integer[]);

COMMENT ON VIEW rowpost.subscriptions IS 'The types that publish emits to each queue.';
