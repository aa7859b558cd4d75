CREATE OR REPLACE FUNCTION rowpost.resume(queue text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    UPDATE _queue SET paused = false WHERE id = (SELECT id FROM _queue_for(queue, '{operator,admin}'));
END $$;

COMMENT ON FUNCTION rowpost.resume IS 'Lets workers deliver a paused queue again.';
