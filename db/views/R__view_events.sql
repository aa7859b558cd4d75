DO $$ BEGIN PERFORM rowpost._generate_all_events(); END $$;

CREATE OR REPLACE VIEW rowpost.events WITH (security_barrier) AS
SELECT e.id, e.queue, e.status, e.op::text AS op,
    rowpost._event_source(e.op, e.image, n.nspname, r.relname, c.schema_name, c.table_name) COLLATE "default" AS source,
    rowpost._event_key(e.op, e.key, e.image) AS key,
    rowpost._event_before(e.op, e.image, e.was, c.observed ? 'view') AS before,
    rowpost._event_after(e.op, e.image) AS after,
    e.txid, e.captured_at, coalesce(e.attempts, 0) AS attempts, e.last_error, e.next_attempt_at, e.processed_at,
    rowpost._context_json(e.context) AS context, e.replayed, e.reason, e.route, e.cause
FROM rowpost._all_events e
LEFT JOIN rowpost._capture c ON c.id = e.capture_id
LEFT JOIN pg_class r ON r.oid = c.source
LEFT JOIN pg_namespace n ON n.oid = r.relnamespace
WHERE e.queue_id = ANY ((SELECT rowpost._queues_for('{operator,admin}'))::integer[]);

CREATE OR REPLACE TRIGGER change INSTEAD OF INSERT OR UPDATE OR DELETE ON rowpost.events
    FOR EACH ROW EXECUTE FUNCTION rowpost._change_event();
CREATE OR REPLACE TRIGGER apply_changes AFTER UPDATE ON rowpost.events
    FOR EACH STATEMENT EXECUTE FUNCTION rowpost._apply_event_changes();

COMMENT ON VIEW rowpost.events IS
    'Every event, from pending to the end of keep_processed. Set the status of a parked one to pending or discarded.';
