-- Creates all the tables that a queue will ever have. Pending events are stored in three segments, which inherit from _pending_N.
-- That parent table takes events when no segment can: see R__fn_parts.sql. The janitor empties all of these and history with
-- TRUNCATE, so they need no vacuum. With a high toast_tuple_target, writers don't compress rows that fit in a page.
CREATE OR REPLACE FUNCTION rowpost._create_storage(q rowpost._queue) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    EXECUTE format($ddl$
        -- On a logical subscriber, the capture triggers write here too, with ids of their own. captured_at keeps those rows apart.
        CREATE TABLE rowpost._pending_%1$s (LIKE _pending INCLUDING DEFAULTS, part bigint, PRIMARY KEY (lane, id, captured_at))
            WITH (autovacuum_enabled = off, vacuum_truncate = off, toast_tuple_target = 8160);
        -- A query that asks for abs(lane) can use no other index, whatever the statistics say.
        CREATE INDEX ON _pending_%1$s (part, abs(lane), id);
        CREATE TABLE rowpost._parked_%1$s (LIKE _parked INCLUDING DEFAULTS INCLUDING CONSTRAINTS, PRIMARY KEY (id));
        CREATE INDEX ON _parked_%1$s (key_hash, id);
        CREATE INDEX ON _parked_%1$s (lane, next_attempt_at, id);
        CREATE INDEX ON _parked_%1$s (route, next_attempt_at, key_hash) WHERE reason IN ('route_down', 'sink_busy') AND route IS NOT NULL;
        CREATE INDEX ON _parked_%1$s (reason) WHERE reason IN ('slow_request', 'sink_busy', 'suspected', 'undecided');
        CREATE INDEX ON _parked_%1$s (key_hash) WHERE status = 'leased';
        CREATE INDEX ON _parked_%1$s (key_hash) WHERE reason = 'behind_key';
        CREATE TABLE rowpost._scheduled_%1$s (LIKE _scheduled INCLUDING DEFAULTS, PRIMARY KEY (id))
            WITH (autovacuum_vacuum_scale_factor = 0.02, vacuum_truncate = off);
        CREATE INDEX ON _scheduled_%1$s (lane, deliver_at, id);
        CREATE INDEX ON _scheduled_%1$s (key_hash, deliver_at, id);
        CREATE TABLE rowpost._history_%1$s (LIKE _history INCLUDING DEFAULTS) PARTITION BY LIST (slot);
        CREATE INDEX ON _history_%1$s (route) WHERE route IS NOT NULL;
        CREATE INDEX ON _parked_%1$s (route, status, next_attempt_at) WHERE route IS NOT NULL;
        -- History has no key, and without this a publication of all tables would forbid purge to delete from it.
        ALTER TABLE _history_%1$s REPLICA IDENTITY FULL;
        CREATE TABLE rowpost._lane_%1$s (LIKE _lane INCLUDING DEFAULTS, PRIMARY KEY (lane));
        INSERT INTO _lane_%1$s (lane) SELECT generate_series(0, %2$s - 1);
        -- The number of the current segment or part, and the time of the last delivery. They are sequences because every snapshot
        -- sees a sequence's newest value, and setting it leaves no dead row.
        CREATE SEQUENCE rowpost._pointer_%1$s;
        CREATE SEQUENCE rowpost._moved_%1$s;
        -- When receive was last called, and when the janitor then last came.
        CREATE SEQUENCE rowpost._received_%1$s;
        CREATE SEQUENCE rowpost._tidied_%1$s;
        SELECT setval('_pointer_%1$s', 1);
        $ddl$, q.id, q.lanes);
    INSERT INTO _cut (queue_id, last_id, is_open) SELECT q.id, last_value + 1000, true FROM _event_id;
    FOR slot IN 1..3 LOOP
        EXECUTE format('CREATE TABLE rowpost._pending_%1$s_%2$s (PRIMARY KEY (lane, id)) INHERITS (_pending_%1$s)
            WITH (autovacuum_enabled = off, vacuum_truncate = off, toast_tuple_target = 8160)', q.id, slot);
        INSERT INTO _segment (queue_id, kind, slot) VALUES (q.id, 'pending', slot);
    END LOOP;
    FOR slot IN 1..6 LOOP
        EXECUTE format('CREATE TABLE rowpost._history_%1$s_%2$s PARTITION OF _history_%1$s FOR VALUES IN (%2$s)
            WITH (autovacuum_enabled = off, toast_tuple_target = 8160);
            ALTER TABLE _history_%1$s_%2$s REPLICA IDENTITY FULL', q.id, slot);
        INSERT INTO _segment (queue_id, kind, slot) VALUES (q.id, 'history', slot);
    END LOOP;
END $$;

-- The table into which this transaction may insert a queue's events. Rows for the parent table also need _current_part.
CREATE OR REPLACE FUNCTION rowpost._current_segment(queue_id integer) RETURNS regclass
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    pointer constant regclass := '_pointer_' || queue_id;
    slot constant bigint := pg_sequence_last_value(pointer);
    segment constant regclass := to_regclass(format('_pending_%s_%s', queue_id, slot));
BEGIN
    IF segment IS NOT NULL THEN
        EXECUTE format('LOCK TABLE %s IN ROW EXCLUSIVE MODE', segment);
        IF pg_sequence_last_value(pointer) = slot THEN
            RETURN segment;
        END IF;
    END IF;
    RETURN '_pending_' || queue_id;
END $$;

-- Every table that stores a queue's events.
CREATE OR REPLACE FUNCTION rowpost._storage(queue_id integer) RETURNS SETOF regclass
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT to_regclass(name) FROM (
        VALUES ('_pending_' || queue_id), ('_parked_' || queue_id), ('_scheduled_' || queue_id)
        UNION ALL
        SELECT format('_%s_%s_%s', s.kind, s.queue_id, s.slot) FROM _segment s WHERE s.queue_id = _storage.queue_id
    ) tables (name)
$$;
