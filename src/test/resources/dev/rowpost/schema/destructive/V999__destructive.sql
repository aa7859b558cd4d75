UPDATE rowpost._installation SET version = 999;

-- A careless rewrite, which loses the old values of parked updates.
DO $$
DECLARE
    queue_id integer;
BEGIN
    FOR queue_id IN SELECT id FROM rowpost._queue LOOP
        EXECUTE format('UPDATE rowpost._parked_%s SET was = NULL', queue_id);
    END LOOP;
END $$;
