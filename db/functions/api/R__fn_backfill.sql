CREATE OR REPLACE FUNCTION rowpost.backfill(queue text, source regclass DEFAULT NULL) RETURNS SETOF bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q _queue := _lock_queue(queue, '{operator,admin}');
    c _capture;
    backfill_id bigint;
BEGIN
    -- Parent tables go first: the order is by the length of the longest chain of foreign keys from each table.
    FOR c IN
        WITH RECURSIVE chains (id, reached, depth) AS (
            SELECT s.id, r.oid, 0 FROM _capture s JOIN pg_class r ON r.oid = s.source
            WHERE s.queue_id = q.id AND s.active AND coalesce(s.source = backfill.source, true)
            UNION
            SELECT id, confrelid, depth + 1 FROM chains JOIN pg_constraint ON conrelid = reached AND contype = 'f'
            WHERE confrelid <> reached AND depth < 50
        )
        SELECT s.* FROM _capture s JOIN chains USING (id) GROUP BY s.id ORDER BY max(depth), s.id
    LOOP
        PERFORM _refresh_capture(c.id);
        -- A running backfill is reused, unless it began before the copy came to need repair.
        UPDATE _backfill b SET state = 'cancelled', last_error = 'a new backfill took its place'
        WHERE capture_id = c.id AND state = 'running' AND started_at < ANY (SELECT noted_at FROM _suspicion WHERE capture_id = c.id);
        SELECT id INTO backfill_id FROM _backfill WHERE capture_id = c.id AND state = 'running';
        IF NOT FOUND THEN
            INSERT INTO _backfill (capture_id, rows_estimated) VALUES (c.id, (
                SELECT sum(CASE WHEN reltuples > 0 AND relpages > 0 THEN reltuples / relpages * pg_relation_size(m) / 8192
                    ELSE pg_stat_get_live_tuples(m) END)
                FROM _members(c.source) m JOIN pg_class r ON r.oid = m AND r.relkind = 'r'))
            RETURNING id INTO backfill_id;
        END IF;
        RETURN NEXT backfill_id;
    END LOOP;
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('queue %L does not capture %s', queue, coalesce(source::text, 'any table')),
            HINT = format('First run SELECT rowpost.capture(%L, %L).', queue, coalesce(source::text, 'schema.table'));
    END IF;
END $$;

COMMENT ON FUNCTION rowpost.backfill IS 'Asks workers to send the existing rows of one captured table, or of all. Returns an id for each.';
