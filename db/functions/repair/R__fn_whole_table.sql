-- A table with no key is loaded, compared and repaired whole, in one transaction that locks all lanes, as R__fn_load.sql describes.
-- Its copy is then to have the table's rows as they were before the undelivered events. The worker's side is queue/WholeTable.java.

-- The condition that an event is from before the table's columns or its key last changed. No later event or row can be matched with it.
CREATE OR REPLACE FUNCTION rowpost._is_outdated_sql(c rowpost._capture) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT format($sql$(id < %s OR NOT key = '' OR NOT image ?& %L::text[] OR cardinality(@ image) <> %s)$sql$,
        (SELECT max(first_seq) FROM _shape WHERE capture_id = c.id), c.known_columns, cardinality(c.known_columns))
$$;

-- A query for those rows. "rows" gives the table's present ones, with these columns as text. It waits for outdated events that are
-- pending. Parked ones don't count, since the repair that follows the change takes their place.
CREATE OR REPLACE FUNCTION rowpost._delivered_rows_sql(c rowpost._capture, rows text, names text[]) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    events constant text := format($sql$(
        SELECT op, image FROM _pending_%1$s WHERE capture_id = %2$s
        UNION ALL
        SELECT op, image FROM _parked_%1$s WHERE capture_id = %2$s AND NOT replayed AND NOT %3$s) e$sql$, c.queue_id, c.id, _is_outdated_sql(c));
    any_outdated boolean;
BEGIN
    EXECUTE format('SELECT EXISTS (SELECT FROM _pending_%s WHERE capture_id = $1 AND %s)', c.queue_id, _is_outdated_sql(c)) INTO any_outdated USING c.id;
    IF any_outdated THEN
        RAISE lock_not_available USING MESSAGE = format('%s has undelivered events from before it was altered', c.source);
    END IF;
    -- Only the rows that have events are counted, since that takes a sort.
    RETURN format($sql$
        WITH changed AS MATERIALIZED (
            SELECT ROW(%3$s)::text COLLATE "C" AS line, min(ARRAY[%3$s] COLLATE "C") AS texts, sum(CASE op WHEN 'd' THEN -1 ELSE 1 END) AS added
            FROM %2$s GROUP BY 1 HAVING sum(CASE op WHEN 'd' THEN -1 ELSE 1 END) <> 0
        )
        SELECT * FROM (%1$s) r WHERE NOT EXISTS (TABLE changed)
        UNION ALL
        SELECT * FROM (%1$s) r WHERE EXISTS (TABLE changed) AND NOT EXISTS (SELECT FROM changed WHERE line = ROW(r.*)::text)
        UNION ALL
        SELECT %4$s FROM changed LEFT JOIN (
            SELECT line, count(*) AS present FROM (SELECT ROW(r.*)::text FROM (%1$s) r) lines (line) WHERE line IN (SELECT line FROM changed) GROUP BY 1
        ) counted USING (line), generate_series(1, coalesce(present, 0) - added)
        $sql$, rows, events, (SELECT string_agg(format('image -> %L::text', name), ', ') FROM unnest(names) name),
        (SELECT string_agg(format('texts[%s] COLLATE "default"', place), ', ') FROM generate_series(1, cardinality(names)) place));
END $$;

-- The size of a table, from which its time limit follows, and whether its copy has yet to be accepted. Also its
-- undelivered events up to an id, and the highest id among them.
CREATE OR REPLACE FUNCTION rowpost._verify_whole(capture integer, up_to bigint,
    OUT bytes bigint, OUT is_new boolean, OUT pending bigint, OUT waiting bigint, OUT failed bigint, OUT newest bigint)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '3s' AS $$
DECLARE
    c constant _capture := _capture_to_verify(capture);
BEGIN
    bytes := (SELECT sum(pg_table_size(m)) FROM _members(c.source) m);
    is_new := EXISTS (SELECT FROM _new_copy WHERE capture_id = c.id);
    EXECUTE format($sql$
        SELECT count(*) FILTER (WHERE status IS NULL), count(*) FILTER (WHERE status IS DISTINCT FROM 'failed'), count(*) FILTER (WHERE status = 'failed'),
            coalesce(max(id), 0)
        FROM (SELECT id, capture_id, NULL AS status FROM _pending_%1$s UNION ALL SELECT id, capture_id, status FROM _parked_%1$s WHERE NOT replayed) undelivered
        WHERE capture_id = $1 AND id <= $2
        $sql$, c.queue_id) INTO pending, waiting, failed, newest USING c.id, up_to;
END $$;

-- For workers: keeps a job from other workers until the commit. Returns false if one has saved this step.
CREATE OR REPLACE FUNCTION rowpost._lock_repair(repair bigint, given_step bigint) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '1s' AS $$
BEGIN
    PERFORM _capture_to_load(capture_id) FROM _repair WHERE id = repair AND step = given_step AND state IN ('running', 'waiting') FOR NO KEY UPDATE;
    RETURN FOUND;
END $$;

-- How many rows a job would take from the copy that only an operator may give up. If the copy may have rows of its own, any extra row
-- may be one. Otherwise an extra row and a missing one count as one that has changed, and the copy may shrink by half.
CREATE OR REPLACE FUNCTION rowpost._rows_to_confirm(r rowpost._repair, in_copy bigint, missing bigint, extra bigint) RETURNS bigint
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT CASE WHEN lost > greatest(r.rows_allowed, CASE WHEN NOT has_own THEN in_copy / 2 END) THEN lost ELSE 0 END
    FROM (SELECT unlisted_extra OR rows_extra > 0 FROM _copy_state WHERE capture_id = r.capture_id) s (has_own),
        LATERAL (SELECT extra - CASE WHEN has_own THEN 0 ELSE missing END) l (lost)
$$;

-- For workers: whether a job is to make the copy equal. It does that or nothing, since a missing row may be an extra one with other values.
CREATE OR REPLACE FUNCTION rowpost._may_repair_whole(repair bigint, in_copy bigint, missing bigint, extra bigint) RETURNS boolean
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    r constant _repair := (SELECT s FROM _repair s WHERE id = repair);
    q constant _queue := (SELECT s FROM _queue s WHERE id = (_capture_to_load(r.capture_id)).queue_id);
BEGIN
    RETURN q.repair <> 'off' AND (extra = 0 OR _may_delete(q, r) AND _rows_to_confirm(r, in_copy, missing, extra) = 0);
END $$;

-- For workers: the result of a job's comparison, which stands for its phases from find_extra to delete. "altered" rows have a value that the
-- copy's type has changed.
CREATE OR REPLACE FUNCTION rowpost._save_whole(repair bigint, step bigint, in_copy bigint, missing bigint, extra bigint, altered bigint, repaired boolean)
RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '200ms' SET jit = off AS $$
DECLARE
    r constant _repair := _take_step(repair, step);
    c constant _capture := (SELECT s FROM _capture s WHERE id = r.capture_id);
    q constant _queue := (SELECT s FROM _queue s WHERE id = c.queue_id);
    withheld constant bigint := CASE WHEN _may_delete(q, r) AND NOT repaired THEN _rows_to_confirm(r, in_copy, missing, extra) ELSE 0 END;
BEGIN
    IF extra > 0 AND NOT _may_delete(q, r) AND q.repair = 'exact' THEN
        -- A migration that no worker has noticed yet may explain them.
        PERFORM _inspect_partitions(_refresh_capture(c.id));
        IF EXISTS (SELECT FROM _suspicion WHERE capture_id = c.id AND scope <> 'schema') THEN
            PERFORM _stop_repair(r), _start_repair(q, c);
            RETURN true;
        END IF;
    END IF;
    UPDATE _repair SET rows_in_copy = in_copy, rows_different = missing + altered, rows_extra = CASE WHEN repaired THEN 0 ELSE extra END,
        rows_repaired = CASE WHEN repaired THEN greatest(missing, extra) ELSE 0 END,
        rows_withheld = withheld, state = CASE WHEN withheld > 0 THEN 'waiting' ELSE 'running' END
    WHERE id = r.id;
    PERFORM _end_parked(q.id, '''s''', 'capture_id = $1 AND NOT replayed AND ' || _is_outdated_sql(c), c.id) WHERE repaired OR missing + extra = 0;
    UPDATE _copy_state SET unlisted_extra = false, rows_extra = 0 WHERE capture_id = c.id AND (repaired OR extra = 0);
    PERFORM _begin_phase(r, 'await_own');
    RETURN true;
END $$;

-- For workers: ends a backfill that the copy has refused.
CREATE OR REPLACE FUNCTION rowpost._fail_backfill(backfill bigint, error text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    PERFORM _capture_to_load(capture_id) FROM _backfill WHERE id = backfill;
    UPDATE _backfill SET state = 'failed', last_error = left(error, 1000) WHERE id = backfill AND state = 'running';
END $$;
