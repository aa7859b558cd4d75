CREATE OR REPLACE FUNCTION rowpost._check_keep_processed(keep_processed interval) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF keep_processed IS NULL OR keep_processed NOT BETWEEN '0' AND '100 years' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'keep_processed must be an interval from 0 to 100 years';
    END IF;
END $$;

CREATE OR REPLACE FUNCTION rowpost.alter_queue(queue text, keep_processed interval) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q _queue := _lock_queue(queue, '{admin}');
BEGIN
    PERFORM _check_keep_processed(keep_processed);
    UPDATE _queue SET keep_processed = alter_queue.keep_processed WHERE id = q.id;
END $$;

COMMENT ON FUNCTION rowpost.alter_queue IS 'Sets how long a queue keeps its processed events.';
