-- Generates the function with which receive locks lanes and finds their next events. Each queue has its own, so that the plans are cached.
--
-- It locks as many lanes as it takes to find "wanted" events, and then returns up to "depth" of their next ones. An event is free if no
-- other of its key is before it or leased. The lanes are only locked, not updated, so an old snapshot keeps no versions of their rows.
CREATE OR REPLACE FUNCTION rowpost._generate_next_events(q rowpost._queue) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    due_timers constant text := format('SELECT FROM _scheduled_%s WHERE lane = number AND deliver_at <= statement_timestamp()', q.id);
BEGIN
    EXECUTE format($ddl$
CREATE OR REPLACE FUNCTION rowpost._next_events_%1$s(wanted integer, depth integer) RETURNS rowpost._next_event[]
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET plan_cache_mode = force_generic_plan SET enable_sort = off AS $body$
DECLARE
    first_lane constant integer := floor(random() * %2$s);
    lanes smallint[];
    any_timer boolean;
BEGIN
    -- Dead rows gather at a lane's old end, so the count starts at the other.
    WITH open (names) AS MATERIALIZED (SELECT _unsealed_segments(%1$s))
    SELECT array_agg(DISTINCT lane), bool_or(timers > 0) INTO lanes, any_timer FROM (
        SELECT locked.lane, timers
        FROM (SELECT ((first_lane + generate_series(1, %2$s)) %% %2$s)::smallint) in_turn (number),
            LATERAL (SELECT count(*) FROM (%6$s LIMIT wanted) few) events (events),
            LATERAL (SELECT count(*) FROM (%4$s ORDER BY deliver_at LIMIT wanted) few) timers (timers),
            LATERAL (SELECT lane FROM _lane_%1$s WHERE lane = number AND events + timers > 0 FOR UPDATE SKIP LOCKED) locked,
            generate_series(1, events + timers)
        LIMIT wanted
    ) enough;
    IF any_timer THEN
        PERFORM _queue_due_events(%1$s, lanes, wanted);
    END IF;

    -- This statement's snapshot is newer than the locks.
    RETURN ARRAY(
        WITH open (names) AS MATERIALIZED (SELECT _unsealed_segments(%1$s))
        SELECT (id, number, key_hash, size, stored_in, place, goes_alone,
            id = coalesce((SELECT p.id FROM _parked_%1$s p WHERE p.key_hash BETWEEN e.key_hash AND e.key_hash ORDER BY p.key_hash, p.id LIMIT 1),
                min(id) OVER (PARTITION BY key_hash))
            AND (stored_in <> '_parked_%1$s'::regclass OR (%5$s AND key_hash = e.key_hash AND id <> e.id LIMIT 1) IS NULL))::_next_event
        FROM (SELECT * FROM unnest(lanes) number, LATERAL (%3$s LIMIT depth) of_lane LIMIT depth) e);
END $body$
        $ddl$, q.id, q.lanes, _lane_events_sql(q, 'ASC'), due_timers, _leased_keys_sql(q.id), _lane_events_sql(q, 'DESC'));
END $$;

-- The query for the events of the lane "number": the parked ones that are due, and then the pending ones by id, in this direction.
-- It leaves out what is sealed, by the names in "open".
CREATE OR REPLACE FUNCTION rowpost._lane_events_sql(q rowpost._queue, direction text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    columns constant text := 'id, key_hash, size, tableoid AS stored_in, ctid AS place, false AS goes_alone';
    segments constant text := (
        SELECT string_agg(format($sql$
                    UNION ALL (SELECT %1$s FROM %2$s
                        WHERE (SELECT names = '{}' OR %2$L = ANY (names) FROM open) AND lane = number ORDER BY id %3$s)$sql$,
            columns, concat('_pending_', q.id, '_', slot), direction), '' ORDER BY slot)
        FROM _segment WHERE queue_id = q.id AND kind = 'pending');
BEGIN
    RETURN format($sql$
                (SELECT id, key_hash, size, tableoid AS stored_in, ctid AS place, reason = 'lease_ended' AND attempts >= 2 AS goes_alone FROM _parked_%1$s
                    WHERE lane = number AND next_attempt_at <= statement_timestamp() ORDER BY next_attempt_at %3$s, id %3$s)
                UNION ALL (
                    (SELECT %2$s FROM ONLY _pending_%1$s WHERE (TABLE open) = '{}' AND lane = number ORDER BY id %3$s)
                    UNION ALL (
                        SELECT * FROM (
                            SELECT %2$s FROM ONLY _pending_%1$s WHERE part IS NULL AND abs(lane) = number
                            UNION ALL
                            SELECT of_part.* FROM _seal, unnest(open_parts) open_part, LATERAL (
                                SELECT %2$s FROM ONLY _pending_%1$s WHERE part = open_part AND abs(lane) = number ORDER BY id %3$s LIMIT depth
                            ) of_part WHERE queue_id = %1$s
                        ) of_parent WHERE (TABLE open) <> '{}' ORDER BY id %3$s)%4$s
                    ORDER BY id %3$s)$sql$, q.id, columns, direction, segments);
END $$;
