CREATE OR REPLACE FUNCTION rowpost.pause(queue text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    UPDATE _queue SET paused = true WHERE id = (SELECT id FROM _queue_for(queue, '{operator,admin}'));
END $$;

COMMENT ON FUNCTION rowpost.pause IS 'Stops delivery once the current batches end. Capture goes on.';
