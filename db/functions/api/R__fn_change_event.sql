-- The row trigger behind UPDATE rowpost.events. It checks the change, locks the event's lane, and adds the event to a list.
-- _apply_event_changes then moves all events at once. The list is spread over 64 settings, so that adding to it stays fast.
CREATE OR REPLACE FUNCTION rowpost._change_event() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    wanted text;
    payload jsonb;
    is_corrected boolean;
    q _queue;
    lane smallint;
    list constant text := 'rowpost.changed_events_' || (OLD.id & 63)::text;
BEGIN
    IF TG_OP <> 'UPDATE' THEN
        RAISE feature_not_supported USING MESSAGE = format('%s is not allowed on rowpost.events', TG_OP),
            HINT = 'Events come from triggers and rowpost.emit. To drop one, set its status to ''discarded''.';
    END IF;
    wanted := NEW.status;
    payload := NEW.after;
    is_corrected := payload::text IS DISTINCT FROM OLD.after::text;
    NEW.status := OLD.status;
    NEW.after := OLD.after;
    IF NEW IS DISTINCT FROM OLD OR is_corrected AND OLD.op <> 'm' THEN
        RAISE feature_not_supported USING MESSAGE = 'only an event''s status can be changed, and the payload of an emitted one',
            HINT = 'To send other values, update the source row.';
    ELSIF is_corrected AND (OLD.status NOT IN ('failed', 'retrying') OR wanted IS DISTINCT FROM 'pending') THEN
        RAISE feature_not_supported USING MESSAGE = format('event %s is %s, and can''t be corrected as %L', OLD.id, OLD.status, wanted),
            HINT = 'To correct a failed or retrying event, set its after, and its status to ''pending''.';
    END IF;
    NEW.status := wanted;
    NEW.after := payload;

    IF wanted = OLD.status THEN
        RETURN NEW;
    ELSIF OLD.status = 'scheduled' AND wanted = 'discarded' THEN
        RETURN CASE WHEN _discard_scheduled((_queue_for(OLD.queue, '{operator,admin}')).id, ARRAY[OLD.id]) > 0 THEN NEW END;
    ELSIF OLD.status NOT IN ('failed', 'retrying', 'held', 'leased') OR wanted IS NULL OR wanted NOT IN ('pending', 'discarded')
        OR OLD.status = 'leased' AND wanted = 'pending' THEN
        RAISE feature_not_supported USING MESSAGE = format('event %s is %s, and can''t become %L', OLD.id, OLD.status, wanted),
            HINT = 'A failed, retrying or held event can become pending or discarded. To send a processed one again, use rowpost.replay.';
    END IF;

    q := _queue_for(OLD.queue, '{operator,admin}');
    WHILE wanted = 'discarded' OR OLD.status <> 'held' LOOP
        EXIT WHEN EXISTS (SELECT FROM _view_failure WHERE id = OLD.id); -- It has no lane.
        EXECUTE format('SELECT lane FROM _parked_%s WHERE id = $1 AND status <> ALL ($2)', q.id)
            INTO lane USING OLD.id, CASE wanted WHEN 'pending' THEN '{pending,held,leased}' ELSE '{pending}' END::text[];
        IF lane IS NULL THEN
            RETURN NULL; -- Another transaction has moved it since the statement began.
        END IF;
        EXIT WHEN strpos(current_setting('rowpost.locked_lanes', true), format('(%s %s)', q.id, lane)) > 0;
        PERFORM set_config('rowpost.locked_lanes', format('%s(%s %s)', current_setting('rowpost.locked_lanes', true), q.id, locked), true)
        FROM unnest(_lock_lanes_of(q.id, ARRAY[OLD.id])) locked;
    END LOOP;
    IF is_corrected THEN
        EXECUTE format('UPDATE _parked_%s SET image = $2, size = pg_column_size($2) + coalesce(octet_length(context), 0) WHERE id = $1', q.id)
            USING OLD.id, _emitted_image(OLD.source, payload);
    END IF;
    PERFORM set_config(list, format('%s%s %s %s,', current_setting(list, true), q.id, wanted, OLD.id), true);
    RETURN NEW;
END $$;

-- The statement trigger behind UPDATE rowpost.events. It fails the statement if a held event was to pass an earlier one.
CREATE OR REPLACE FUNCTION rowpost._apply_event_changes() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    change record;
    still_held bigint;
BEGIN
    FOR change IN
        SELECT q.id AS queue_id, q.name AS queue, part[2] AS wanted, array_agg(part[3]::bigint) AS ids
        FROM generate_series(0, 63) n, string_to_table(current_setting('rowpost.changed_events_' || n, true), ',') entry,
            string_to_array(entry, ' ') part JOIN _queue q ON q.id::text = part[1]
        GROUP BY 1, 2, 3 ORDER BY 1, 3 -- Discards go first, while their events are still parked.
    LOOP
        IF change.wanted = 'discarded' THEN
            PERFORM discard(change.queue, change.ids);
            CONTINUE;
        END IF;
        PERFORM requeue(change.queue, change.ids);
        EXECUTE format($sql$
            SELECT min(id) FROM (
                SELECT id, status, bool_or(status IN ('failed', 'retrying', 'leased')) OVER (PARTITION BY key_hash ORDER BY id) AS blocked
                FROM _parked_%1$s WHERE key_hash = ANY (ARRAY(SELECT DISTINCT key_hash FROM _parked_%1$s WHERE id = ANY ($1)))
            ) parked WHERE id = ANY ($1) AND status = 'held' AND blocked
            $sql$, change.queue_id) INTO still_held USING change.ids;
        IF still_held IS NOT NULL THEN
            RAISE feature_not_supported USING MESSAGE = format('event %s is held behind another event of its key', still_held),
                HINT = 'Requeue or discard the earlier event, which releases this one.';
        END IF;
    END LOOP;
    PERFORM set_config('rowpost.locked_lanes', '', true), set_config('rowpost.changed_events_' || n, '', true) FROM generate_series(0, 63) n;
    RETURN NULL;
END $$;
