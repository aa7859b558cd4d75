-- These tables, with parents first: the order is by how many tables each one reaches through foreign keys, its partitions' too. A child
-- reaches more than its parent, unless they refer to each other.
CREATE OR REPLACE FUNCTION rowpost._parents_first(tables regclass[]) RETURNS SETOF regclass
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
BEGIN
    RETURN QUERY
    WITH RECURSIVE keys (child, parent) AS MATERIALIZED (
        SELECT DISTINCT coalesce(pg_partition_root(conrelid)::oid, conrelid), coalesce(pg_partition_root(confrelid)::oid, confrelid)
        FROM pg_constraint WHERE contype = 'f'
    ), chains (place, reached) AS (
        SELECT place, coalesce(pg_partition_root(r.oid)::oid, r.oid) FROM unnest(tables) WITH ORDINALITY given (t, place) JOIN pg_class r ON r.oid = t
        UNION
        SELECT place, parent FROM chains JOIN keys ON child = reached
    )
    SELECT tables[place] FROM chains GROUP BY place ORDER BY count(*), place;
END $$;

-- Locks the queue, and returns the captured tables to backfill.
CREATE OR REPLACE FUNCTION rowpost._backfill_sources(queue text, wanted regclass) RETURNS SETOF regclass
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q _queue := _lock_queue(queue, '{operator,admin}');
BEGIN
    RETURN QUERY
    SELECT _parents_first(ARRAY(SELECT source FROM _capture WHERE queue_id = q.id AND active AND coalesce(source = wanted, true) ORDER BY id));
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('queue %L does not capture %s', queue, coalesce(wanted::text, 'any table')),
            HINT = format('First run SELECT rowpost.capture(%L, %L).', queue, coalesce(wanted::text, 'schema.table'));
    END IF;
END $$;

-- About how many rows a table has. NULL for a view.
CREATE OR REPLACE FUNCTION rowpost._estimate_rows(source regclass) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN (
        SELECT sum(CASE WHEN reltuples > 0 AND relpages > 0 THEN reltuples / relpages * pg_relation_size(m) / 8192
            ELSE pg_stat_get_live_tuples(m) END)
        FROM _members(source) m JOIN pg_class r ON r.oid = m AND r.relkind = 'r');
END $$;

-- Starts the backfill of one table. With a filter, checked_table is a temporary table that has it as a CHECK constraint.
CREATE OR REPLACE FUNCTION rowpost._start_backfill(queue text, relation regclass, filter text, checked_table regclass) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q _queue := _lock_queue(queue, '{operator,admin}');
    c _capture;
    started bigint;
BEGIN
    SELECT * INTO STRICT c FROM _capture WHERE queue_id = q.id AND source = relation AND active;
    PERFORM _refresh_capture(c.id);
    IF filter IS NULL THEN
        -- A running backfill of all rows is reused, unless it began before the copy came to need repair.
        UPDATE _backfill b SET state = 'cancelled', last_error = 'a new backfill took its place'
        WHERE capture_id = c.id AND state = 'running' AND started_at < ANY (SELECT noted_at FROM _suspicion WHERE capture_id = c.id AND scope <> 'schema');
        SELECT id INTO started FROM _backfill b WHERE capture_id = c.id AND state = 'running' AND b.filter IS NULL;
    END IF;
    IF started IS NULL THEN
        INSERT INTO _backfill (capture_id, rows_estimated) VALUES (c.id, _estimate_rows(c.source)) RETURNING id INTO started;
    END IF;
    IF filter IS NOT NULL THEN
        PERFORM _add_backfill_filter(started, c.source, filter, checked_table);
    END IF;
    RETURN started;
END $$;

-- It sets no search_path, because the filter is parsed with the caller's, and with the caller's rights.
CREATE OR REPLACE FUNCTION rowpost.backfill(queue text, source regclass DEFAULT NULL, filter text DEFAULT NULL) RETURNS SETOF bigint
LANGUAGE plpgsql AS $$
DECLARE
    checked_table constant text := pg_catalog.concat('r', pg_catalog.md5(pg_catalog.gen_random_uuid()::text));
    relation regclass;
BEGIN
    FOR relation IN SELECT rowpost._backfill_sources(queue, source) LOOP
        IF filter IS NULL THEN
            RETURN NEXT rowpost._start_backfill(queue, relation, NULL, NULL);
            CONTINUE;
        END IF;
        EXECUTE pg_catalog.format('CREATE TEMPORARY TABLE %s (LIKE %s, CHECK (%s))',
            checked_table, relation, rowpost._filter_condition(relation, filter, checked_table));
        RETURN NEXT rowpost._start_backfill(queue, relation, filter, pg_catalog.concat('pg_temp.', checked_table)::regclass);
        EXECUTE pg_catalog.format('DROP TABLE pg_temp.%s', checked_table);
    END LOOP;
END $$;

COMMENT ON FUNCTION rowpost.backfill IS
    'Asks workers to send the existing rows of one captured table, or of all; with a filter, only those that meet it. Returns an id for each.';
