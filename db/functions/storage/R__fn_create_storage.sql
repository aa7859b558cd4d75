-- Creates a queue's tables. Pending events are stored in segments, which inherit from _pending_N. That parent table takes an
-- event only if the current segment is unknown or sealed. The janitor empties segments and history with TRUNCATE, so they need no
-- vacuum.
CREATE OR REPLACE FUNCTION rowpost._create_storage(q rowpost._queue) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    EXECUTE format($ddl$
        CREATE TABLE rowpost._pending_%1$s (LIKE _pending, PRIMARY KEY (lane, id)) WITH (vacuum_truncate = off);
        CREATE TABLE rowpost._parked_%1$s (LIKE _parked, PRIMARY KEY (id));
        CREATE INDEX ON _parked_%1$s (key_hash, id);
        CREATE INDEX ON _parked_%1$s (lane, key_hash);
        CREATE INDEX ON _parked_%1$s (next_attempt_at) WHERE status = 'retrying';
        CREATE TABLE rowpost._history_%1$s (LIKE _history) PARTITION BY LIST (slot);
        CREATE TABLE rowpost._lane_%1$s (LIKE _lane INCLUDING DEFAULTS, PRIMARY KEY (lane));
        INSERT INTO _lane_%1$s (lane) SELECT generate_series(0, %2$s - 1);
        -- The current segment's number, and the time of the last delivery. They are sequences because every snapshot sees a
        -- sequence's newest value, and setting it leaves no dead row.
        CREATE SEQUENCE rowpost._pointer_%1$s;
        CREATE SEQUENCE rowpost._moved_%1$s;
        SELECT setval('_pointer_%1$s', 1);
        $ddl$, q.id, q.lanes);
    PERFORM _create_segment(q.id, slot) FROM generate_series(1, 3) slot;
    FOR slot IN 1..6 LOOP
        EXECUTE format('CREATE TABLE rowpost._history_%1$s_%2$s PARTITION OF _history_%1$s FOR VALUES IN (%2$s)
            WITH (autovacuum_enabled = off, toast_tuple_target = 8160)', q.id, slot);
        INSERT INTO _segment (queue_id, kind, slot) VALUES (q.id, 'history', slot);
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION rowpost._create_segment(queue_id integer, slot integer) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    command text;
BEGIN
    -- With a high toast_tuple_target, writers don't compress rows that fit in a page.
    EXECUTE format('CREATE TABLE rowpost._pending_%1$s_%2$s (PRIMARY KEY (lane, id)) INHERITS (_pending_%1$s)
        WITH (autovacuum_enabled = off, vacuum_truncate = off, toast_tuple_target = 8160)', queue_id, slot);
    INSERT INTO _segment (queue_id, kind, slot) VALUES (queue_id, 'pending', slot);
    -- A role with privileges on the parent, such as a worker or a backup role, needs them on the segment too.
    FOR command IN
        SELECT format('GRANT %s ON _pending_%s_%s TO %s', a.privilege_type, queue_id, slot,
            coalesce(nullif(a.grantee, 0)::regrole::text, 'PUBLIC'))
        FROM pg_class, aclexplode(relacl) a WHERE oid = ('_pending_' || queue_id)::regclass AND a.grantee <> relowner
    LOOP
        EXECUTE command;
    END LOOP;
END $$;

-- The table that takes a queue's new events.
CREATE OR REPLACE FUNCTION rowpost._current_segment(queue_id integer) RETURNS regclass
LANGUAGE sql SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT coalesce(
        (SELECT t FROM to_regclass(format('_pending_%s_%s', queue_id, pg_sequence_last_value(('_pointer_' || queue_id)::regclass))) t
            WHERE NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = t AND tgname = 'seal')),
        ('_pending_' || queue_id)::regclass)
$$;

-- Every table that stores a queue's events.
CREATE OR REPLACE FUNCTION rowpost._storage(queue_id integer) RETURNS SETOF regclass
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT to_regclass(name) FROM (
        VALUES ('_pending_' || queue_id), ('_parked_' || queue_id)
        UNION ALL
        SELECT format('_%s_%s_%s', s.kind, s.queue_id, s.slot) FROM _segment s WHERE s.queue_id = _storage.queue_id
    ) tables (name)
$$;
