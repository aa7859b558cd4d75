CREATE OR REPLACE FUNCTION rowpost.cancel_backfill(id bigint) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    queue constant text := (
        SELECT q.name FROM _backfill b JOIN _capture c ON c.id = b.capture_id JOIN _queue q ON q.id = c.queue_id
        WHERE b.id = cancel_backfill.id);
BEGIN
    IF queue IS NULL THEN
        RAISE undefined_object USING MESSAGE = format('backfill %s does not exist', id), HINT = 'rowpost.backfills lists them.';
    END IF;
    PERFORM _queue_for(queue, '{operator,admin}');
    UPDATE _backfill b SET state = 'cancelled' WHERE b.id = cancel_backfill.id AND state = 'running';
    DELETE FROM _backfill_skip WHERE backfill_id = cancel_backfill.id;
END $$;

COMMENT ON FUNCTION rowpost.cancel_backfill IS 'Stops a running backfill. The rows that it has queued are still delivered.';
