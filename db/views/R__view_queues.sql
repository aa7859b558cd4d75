CREATE OR REPLACE VIEW rowpost.queues WITH (security_barrier) AS
SELECT q.name AS queue, q.paused, q.lanes, n.pending, n.retrying, n.held, n.failed, n.oldest_pending_age, n.bytes, q.keep_processed,
    q.outage, n.views, n.unbuilt, n.replaying, n.awaiting_route, n.leased, q.repair, n.applying, n.applied, n.scheduled,
    (SELECT count(*) FROM rowpost._endpoint_state e WHERE e.queue_id = q.id AND e.state = 'failing') AS endpoints_failing,
    (SELECT count(*) FROM rowpost._endpoint e WHERE e.queue_id = q.id AND e.disabled) AS endpoints_disabled,
    (SELECT count(*) FROM rowpost._endpoint e WHERE e.queue_id = q.id) AS endpoints
FROM rowpost._queue q CROSS JOIN rowpost._queue_figures(q.id) n
WHERE q.id = ANY ((SELECT rowpost._queues_for('{monitor,operator,worker,admin}'))::integer[]);

COMMENT ON VIEW rowpost.queues IS 'Each queue''s depth, oldest age and size. Past 512 MB of backlog, pending is an estimate.';

-- The views of versions 1 and 2 used these functions. Dropping them any earlier would drop the view too, with its grants and users' views over it.
DROP FUNCTION IF EXISTS rowpost._counts(integer), rowpost._queue_counts(integer);
