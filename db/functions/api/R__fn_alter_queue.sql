CREATE OR REPLACE FUNCTION rowpost._check_keep_processed(keep_processed interval) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF keep_processed IS NULL OR keep_processed NOT BETWEEN '0' AND '100 years' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'keep_processed must be an interval from 0 to 100 years';
    END IF;
END $$;

CREATE OR REPLACE FUNCTION rowpost._check_repair(repair text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF (repair IN ('exact', 'keep_extra', 'off')) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'repair must be exact, keep_extra or off';
    END IF;
END $$;

CREATE OR REPLACE FUNCTION rowpost.alter_queue(queue text, keep_processed interval DEFAULT NULL, repair text DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q _queue := _lock_queue(queue, '{admin}');
BEGIN
    IF keep_processed IS NULL AND repair IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'alter_queue needs keep_processed or repair';
    END IF;
    keep_processed := coalesce(keep_processed, q.keep_processed);
    repair := coalesce(repair, q.repair);
    PERFORM _check_keep_processed(keep_processed), _check_repair(repair);
    UPDATE _queue SET keep_processed = alter_queue.keep_processed, repair = alter_queue.repair WHERE id = q.id;
    -- A live cut-over reads history. New versions of these rows tell it of the gap, even if history is turned on again.
    UPDATE _capture c SET active = c.active WHERE c.queue_id = q.id AND c.active AND alter_queue.keep_processed = '0' AND q.keep_processed > '0';
    -- They start again under the new setting.
    PERFORM _stop_repair(r) FROM _open_repairs(q.id) r WHERE repair <> q.repair;
END $$;

COMMENT ON FUNCTION rowpost.alter_queue IS
    'Sets how long a queue keeps its processed events, or how workers repair its copy. What is left out stays as it is.';
