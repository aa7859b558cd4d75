-- Queues the rows in a range of keys. Each gets its id while it is locked, and so has its place among its key's events.
-- A row that a writer holds is noted for later. Returns how many were queued.
CREATE OR REPLACE FUNCTION rowpost._backfill_range(b rowpost._backfill, c rowpost._capture, range text) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    rows constant text := format('FROM %s WHERE %s AND %s', _table_sql(c.source), range, _filter_sql(c));
    sent bigint;
BEGIN
    EXECUTE format($sql$
        WITH queued AS (
            %s RETURNING key
        ), skipped AS (
            INSERT INTO _backfill_skip (backfill_id, key)
            SELECT $1, texts FROM (
                SELECT %s %s EXCEPT SELECT ARRAY(SELECT key -> name FROM unnest($2) name) FROM queued
            ) missed (texts)
            WHERE (SELECT count(*) FROM queued) < (SELECT count(*) %3$s)
        )
        SELECT count(*) FROM queued
        $sql$, _enqueue_sql(c, 'r', format('SELECT %s %s FOR SHARE SKIP LOCKED', _image_sql(c), rows), b.id), _key_sql(c), rows)
        INTO sent USING b.id, c.key_names;
    RETURN sent;
END $$;

-- The next keys after the position. They are read unlocked and unfiltered, so that no row decides where a chunk ends.
CREATE OR REPLACE FUNCTION rowpost._backfill_chunk(b rowpost._backfill, c rowpost._capture, chunk integer) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    after constant text := CASE WHEN b.position IS NULL THEN 'true' ELSE _compare_sql(c, '>', b.position) END;
    key_list constant text := (SELECT string_agg(format('new.%I', name), ', ' ORDER BY place) FROM _key_columns(c));
    row_bytes constant bigint := (SELECT sum(pg_table_size(m)) FROM _members(c.source) m) / greatest(b.rows_estimated, 1000);
    last_key text[];
    sent bigint;
BEGIN
    EXECUTE format('SELECT %s FROM (SELECT %s FROM %s WHERE %s ORDER BY %2$s OFFSET $1 LIMIT 1) new',
        _key_sql(c), key_list, _table_sql(c.source), after)
        INTO last_key USING least(chunk - 1, 32000000 / greatest(row_bytes, 1));
    sent := _backfill_range(b, c, after || CASE WHEN last_key IS NULL THEN '' ELSE ' AND ' || _compare_sql(c, '<=', last_key) END);
    UPDATE _backfill SET position = last_key, walked = last_key IS NULL, rows_sent = rows_sent + sent WHERE id = b.id;
END $$;

-- Tries the oldest of the skipped keys again. Returns whether any of them is done with.
CREATE OR REPLACE FUNCTION rowpost._backfill_skipped(b rowpost._backfill, c rowpost._capture) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    last_id constant bigint := (SELECT max(id) FROM _backfill_skip);
    tried bigint;
    keys text;
    sent bigint;
BEGIN
    WITH taken AS (
        DELETE FROM _backfill_skip WHERE id IN (SELECT id FROM _backfill_skip WHERE backfill_id = b.id ORDER BY id LIMIT 500) RETURNING key
    )
    SELECT count(*), string_agg(_compare_sql(c, '=', key), ' OR ') INTO tried, keys FROM taken;
    sent := _backfill_range(b, c, '(' || coalesce(keys, 'false') || ')');
    UPDATE _backfill SET rows_sent = rows_sent + sent WHERE id = b.id AND sent > 0;
    RETURN tried > (SELECT count(*) FROM _backfill_skip WHERE backfill_id = b.id AND id > last_id);
END $$;
