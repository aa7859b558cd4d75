-- Failures count only against the revision that had them.
CREATE OR REPLACE VIEW rowpost._endpoint_state AS
SELECT e.queue_id, e.route, e.url, e.types,
    CASE WHEN e.disabled THEN 'disabled' WHEN h.revision = e.revision AND h.failing_since IS NOT NULL THEN 'failing' ELSE 'active' END AS state,
    CASE WHEN h.revision = e.revision THEN h.failing_since END AS failing_since,
    CASE WHEN h.revision = e.revision THEN h.last_error END AS last_error, h.last_success_at
FROM rowpost._endpoint e LEFT JOIN rowpost._endpoint_health h ON h.endpoint_id = e.id;

CREATE OR REPLACE VIEW rowpost.endpoints WITH (security_barrier) AS
SELECT q.name AS queue, e.route, e.url, e.types, e.state, rowpost._waiting_for_route(q.id, e.route) AS waiting,
    e.failing_since, e.last_error, e.last_success_at
FROM rowpost._endpoint_state e JOIN rowpost._queue q ON q.id = e.queue_id
WHERE q.id = ANY ((SELECT rowpost._queues_for('{operator,admin}'))::integer[]);

COMMENT ON VIEW rowpost.endpoints IS 'Each customer''s endpoint, and whether it is active, failing or disabled. It shows no secret or header.';
