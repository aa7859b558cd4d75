-- The trigger behind UPDATE rowpost.events.
CREATE OR REPLACE FUNCTION rowpost._change_event() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    wanted text;
BEGIN
    IF TG_OP <> 'UPDATE' THEN
        RAISE feature_not_supported USING MESSAGE = format('%s is not allowed on rowpost.events', TG_OP),
            HINT = 'Events come from triggers and rowpost.emit. To drop one, set its status to ''discarded''.';
    END IF;
    wanted := NEW.status;
    NEW.status := OLD.status;
    IF NEW IS DISTINCT FROM OLD THEN
        RAISE feature_not_supported USING MESSAGE = 'only an event''s status can be changed',
            HINT = 'To send other values, update the source row.';
    END IF;
    NEW.status := wanted;

    IF wanted = OLD.status THEN
        RETURN NEW;
    ELSIF OLD.status NOT IN ('failed', 'retrying', 'held') OR wanted IS NULL OR wanted NOT IN ('pending', 'discarded') THEN
        RAISE feature_not_supported USING MESSAGE = format('event %s is %s, and can''t become %L', OLD.id, OLD.status, wanted),
            HINT = 'A failed, retrying or held event can become pending or discarded. To send rows again, use rowpost.backfill.';
    ELSIF wanted = 'discarded' THEN
        RETURN CASE WHEN _discard_even_if_released(OLD.queue, OLD.id) THEN NEW END;
    ELSIF OLD.status = 'held' THEN
        -- A held event is released with the event that it waits for, which this statement may still requeue. _check_held checks
        -- that.
        PERFORM set_config('rowpost.held', concat_ws(',', OLD.id, nullif(held, '')), true)
        FROM current_setting('rowpost.held', true) held WHERE coalesce(length(held), 0) < 10000;
        RETURN NEW;
    END IF;
    RETURN CASE WHEN requeue(OLD.queue, ARRAY[OLD.id]) > 0 THEN NEW END;
END $$;

-- A statement that discards all parked events of a key releases the held ones with its first row. This parks such an event again,
-- and discards it.
CREATE OR REPLACE FUNCTION rowpost._discard_even_if_released(queue text, event_id bigint) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q _queue := _queue_for(queue, '{operator,admin}');
BEGIN
    IF discard(queue, ARRAY[event_id]) > 0 THEN
        RETURN true;
    END IF;
    EXECUTE format($sql$
        WITH released AS (
            DELETE FROM _pending_%1$s
            WHERE lane = ANY ($2) AND id = $1 AND pg_xact_status(_full_xid(xmin)) = 'in progress' RETURNING *
        )
        INSERT INTO _parked_%1$s SELECT *, 'held', NULL, false FROM released
        $sql$, q.id) USING event_id, ARRAY(SELECT generate_series(0, q.lanes - 1))::smallint[];
    RETURN discard(queue, ARRAY[event_id]) > 0;
END $$;

-- After the statement: fails it if an event that it set to pending is still held.
CREATE OR REPLACE FUNCTION rowpost._check_held() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    ids bigint[] := string_to_array(current_setting('rowpost.held', true), ',');
    still_held bigint := (SELECT min(id) FROM events WHERE status = 'held' AND id = ANY (ids));
BEGIN
    IF still_held IS NOT NULL THEN
        RAISE feature_not_supported USING MESSAGE = format('event %s is held behind another event of its key', still_held),
            HINT = 'Requeue or discard the earlier event, which releases this one.';
    END IF;
    PERFORM set_config('rowpost.held', '', true);
    RETURN NULL;
END $$;
