-- A load sends a backfill's chunk straight to a copy, and writes no event for its rows. The worker plans the chunk, locks all
-- lanes, reads the rows and writes them to the copy, and then saves the position. A writer that commits after the read has an
-- event, which waits for the lanes and so comes after the chunk.

-- The next chunk, if the first unfinished backfill can be loaded. "ready" is false while the queue should be emptied first,
-- because it has a backlog or rows of a backfill, which may be the parents of these.
CREATE OR REPLACE FUNCTION rowpost._load_plan(queue text, chunk integer)
RETURNS TABLE (backfill bigint, capture integer, after text[], last text[], ready boolean)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off SET lock_timeout = '200ms' SET jit = off
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
SET bytea_output = 'hex' SET lc_monetary = 'C' SET array_nulls = on AS $$
DECLARE
    q _queue := _queue_for(queue, '{worker}');
    b _backfill;
    c _capture;
BEGIN
    SELECT s.* INTO b FROM _backfill s JOIN _capture t ON t.id = s.capture_id JOIN pg_class r ON r.oid = t.source
    WHERE t.queue_id = q.id AND state = 'running' AND NOT walked AND r.relkind IN ('r', 'p')
        AND NOT EXISTS (SELECT FROM _new_copy WHERE capture_id = t.id AND is_held) ORDER BY s.id LIMIT 1;
    IF NOT FOUND OR q.paused THEN
        RETURN;
    END IF;
    SELECT * INTO c FROM _capture WHERE id = b.capture_id;
    EXECUTE format('SELECT count(*) < 20000 AND max(backfill_id) IS NULL FROM (SELECT backfill_id FROM _pending_%s LIMIT 20000) few', q.id)
        INTO ready;
    -- A table with no key is one chunk, which fails if a parent is missing.
    ready := ready AND (_has_key(c) OR NOT EXISTS (
        SELECT FROM _backfill s JOIN _capture t ON t.id = s.capture_id WHERE t.queue_id = q.id AND state = 'running' AND walked AND s.id < b.id));
    RETURN QUERY SELECT b.id, c.id, b.position, CASE WHEN ready AND _has_key(c) THEN _chunk_end(b, c, chunk) END, ready;
END $$;

-- The backfill, if it is running and no one has moved its position.
CREATE OR REPLACE FUNCTION rowpost._backfill_at(backfill bigint, after text[]) RETURNS SETOF rowpost._backfill
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    PERFORM _capture_to_load(capture_id) FROM _backfill WHERE id = backfill;
    RETURN QUERY SELECT * FROM _backfill b WHERE id = backfill AND state = 'running' AND NOT walked AND b.position IS NOT DISTINCT FROM after;
END $$;

-- The capture, if the caller is a worker of its queue.
CREATE OR REPLACE FUNCTION rowpost._capture_to_load(capture integer) RETURNS rowpost._capture
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    PERFORM _queue_for(q.name, '{worker}') FROM _capture c JOIN _queue q ON q.id = c.queue_id WHERE c.id = capture;
    RETURN (SELECT c FROM _capture c WHERE id = capture AND active);
END $$;

-- Locks the table against DDL. It fails if a column has another name by now, since an excluded one may have taken a captured one's.
CREATE OR REPLACE FUNCTION rowpost._lock_unchanged(c rowpost._capture) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    EXECUTE format('SELECT FROM %s LIMIT 0', _table_sql(c.source));
    IF NOT _has_names(c.source, _column_numbers(c)) THEN
        RAISE undefined_column USING MESSAGE = 'the table was altered';
    END IF;
END $$;

-- Locks all lanes until the commit. Returns whether the chunk is still the backfill's next one, if it has a backfill.
CREATE OR REPLACE FUNCTION rowpost._load_begin(queue text, backfill bigint, after text[]) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    PERFORM _wait_for_claims((_queue_for(queue, '{worker,operator,admin}')).id);
    RETURN backfill IS NULL OR EXISTS (SELECT FROM _backfill_at(backfill, after));
END $$;

-- The condition that a row must go through the queue. Either its key is in "present", the keys that the copy has already, or the
-- key has an undelivered event, which would set the copy back if the row came first.
CREATE OR REPLACE FUNCTION rowpost._load_excludes_sql(c rowpost._capture, present text[]) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN format('(EXISTS (%1$s) AND %2$s IN (%1$s) OR %3$s)',
        format('SELECT key_hash FROM _pending_%1$s WHERE capture_id = %2$s UNION ALL SELECT key_hash FROM _parked_%1$s WHERE capture_id = %2$s',
            c.queue_id, c.id),
        _hash_sql(c, format('_image_of(%L, %s)', c.key_names, _key_sql(c))),
        CASE WHEN present = '{}' THEN 'false' ELSE format('%s::text = ANY (%L::text[])', _key_sql(c), present) END);
END $$;

-- The chunk's rows, with these columns as text. They are collected before the first is returned, and the table's lock is given
-- up by then, so a worker that freezes keeps no lock that the application waits for. A repair's chunk has no backfill.
CREATE OR REPLACE FUNCTION rowpost._load_rows(capture integer, backfill bigint, after text[], last text[], names text[], present text[])
RETURNS SETOF record
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off SET lock_timeout = '200ms' SET jit = off
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
SET bytea_output = 'hex' SET lc_monetary = 'C' SET array_nulls = on SET standard_conforming_strings = on
SET work_mem = '64MB' SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    c constant _capture := _capture_to_verify(capture);
    b constant _backfill := (SELECT s FROM _backfill s WHERE id = backfill AND capture_id = c.id);
    texts text[];
    rows text;
BEGIN
    BEGIN
        PERFORM _lock_unchanged(c);
        -- concat calls the type's output function, and never a user's cast. A NOT NULL that is NOT VALID leaves room for NULL.
        texts := ARRAY(
            SELECT format('CASE WHEN num_nulls(new.%1$I) = 0 THEN concat(new.%1$I) END', name)
            FROM unnest(names) WITH ORDINALITY wanted (name, place)
            JOIN pg_attribute ON attrelid = c.source AND attname = name AND attgenerated <> 'v' AND name = ANY (c.known_columns) ORDER BY place);
        IF cardinality(texts) <> cardinality(names) THEN
            RAISE undefined_column USING MESSAGE = 'a column is not captured';
        END IF;
        rows := format('SELECT %s FROM %s WHERE %s', array_to_string(texts, ', '), _table_sql(c.source), _backfill_filter_sql(b, c));
        RETURN QUERY EXECUTE CASE WHEN _has_key(c) THEN format('%s AND %s AND NOT %s', rows, _range_sql(c, after, last), _load_excludes_sql(c, present))
            ELSE _delivered_rows_sql(c, rows, names) END;
        RAISE SQLSTATE 'RP001';
    EXCEPTION WHEN SQLSTATE 'RP001' THEN
        NULL; -- Undoing the block has released the lock.
    END;
END $$;

-- The worker's COPY calls this for a row over its size limit, so that the row is never sent to it.
CREATE OR REPLACE FUNCTION rowpost._load_refuse_row() RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RAISE program_limit_exceeded USING MESSAGE = 'a row is too large to skip the queue';
END $$;

CREATE OR REPLACE FUNCTION rowpost._has_undelivered(c rowpost._capture, OUT any_event boolean)
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    EXECUTE format('SELECT EXISTS (SELECT FROM _pending_%1$s WHERE capture_id = $1) OR EXISTS (SELECT FROM _parked_%1$s WHERE capture_id = $1)',
        c.queue_id) INTO any_event USING c.id;
END $$;

-- Saves the position once the copy has committed the rows, and queues those that were excluded. The lanes are still locked, so
-- every key that had an undelivered event still has it.
CREATE OR REPLACE FUNCTION rowpost._load_end(backfill bigint, after text[], last text[], present text[], loaded bigint) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off SET lock_timeout = '200ms' SET jit = off
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
SET bytea_output = 'hex' SET lc_monetary = 'C' SET array_nulls = on SET standard_conforming_strings = on AS $$
DECLARE
    b _backfill;
    c _capture;
BEGIN
    PERFORM FROM _backfill WHERE id = backfill FOR NO KEY UPDATE;
    SELECT * INTO b FROM _backfill_at(backfill, after);
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    c := _capture_to_load(b.capture_id);
    IF _has_key(c) AND (_has_undelivered(c) OR present <> '{}') THEN
        PERFORM _lock_unchanged(c);
        loaded := loaded + _backfill_range(b, c, _range_sql(c, after, last) || ' AND ' || _load_excludes_sql(c, present));
    END IF;
    PERFORM _advance_backfill(b, c, last, loaded);
    RETURN true;
END $$;
