-- The open repair of a table or view, locked, for an operator.
CREATE OR REPLACE FUNCTION rowpost._repair_of(queue text, relation regclass, OUT r rowpost._repair)
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{operator,admin}');
BEGIN
    SELECT s.* INTO r FROM _repair s JOIN _capture c ON c.id = s.capture_id
    WHERE c.queue_id = q.id AND c.source = relation AND state IN ('running', 'waiting') FOR NO KEY UPDATE OF s;
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('queue %L has no open repair of %s', queue, coalesce(relation::text, 'NULL')),
            HINT = 'rowpost.repairs lists the repairs.';
    END IF;
END $$;

CREATE OR REPLACE FUNCTION rowpost.confirm_repair(queue text, source regclass) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    r constant _repair := _repair_of(queue, source);
BEGIN
    IF r.state = 'waiting' THEN
        DELETE FROM _repair_key WHERE repair_id = r.id;
        UPDATE _repair SET state = 'running', rows_allowed = rows_withheld, paced = false WHERE id = r.id;
        PERFORM _begin_phase(r, 'find_extra');
    END IF;
    RETURN greatest(r.rows_withheld, r.rows_allowed);
END $$;

COMMENT ON FUNCTION rowpost.confirm_repair IS
    'Lets a waiting repair delete the rows that only the copy has. Returns how many it may delete; if it finds more, it waits again.';

CREATE OR REPLACE FUNCTION rowpost.cancel_repair(queue text, source regclass) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    r constant _repair := _repair_of(queue, source);
BEGIN
    DELETE FROM _suspicion WHERE id = ANY (r.suspicions);
    UPDATE _copy_state SET checked_at = clock_timestamp(), needs_recheck = false WHERE capture_id = r.capture_id;
    PERFORM _keep_extra_rows(r.capture_id) WHERE r.scope = 'extra_rows';
    PERFORM _stop_repair(r);
END $$;

COMMENT ON FUNCTION rowpost.cancel_repair IS 'Ends a repair and forgets its cause. The copy keeps its extra rows, which a check then reports.';
