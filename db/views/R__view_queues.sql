CREATE OR REPLACE VIEW rowpost.queues WITH (security_barrier) AS
SELECT q.name AS queue, q.paused, q.lanes, n.pending, n.retrying, n.held, n.failed, n.oldest_pending_age, n.bytes, q.keep_processed,
    q.outage, a.views, a.unbuilt, a.replaying, a.awaiting_route
FROM rowpost._queue q CROSS JOIN rowpost._counts(q.id) n CROSS JOIN rowpost._activity(q.id) a
WHERE q.id = ANY ((SELECT rowpost._queues_for('{monitor,operator,worker,admin}'))::integer[]);

COMMENT ON VIEW rowpost.queues IS 'Each queue''s depth, oldest age and size. Past 512 MB of backlog, pending is an estimate.';
