-- The last key of the chunk after the saved position, or NULL if the table ends first. It is found with no lock and no filter, so
-- a locked or filtered row can't move the end of the chunk.
CREATE OR REPLACE FUNCTION rowpost._chunk_end(b rowpost._backfill, c rowpost._capture, chunk integer) RETURNS text[]
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    row_bytes constant bigint := (SELECT sum(pg_table_size(m)) FROM _members(c.source) m) / greatest(b.rows_estimated, 1000);
    last_key text[];
BEGIN
    EXECUTE format('SELECT %s FROM (SELECT %s FROM %s WHERE %s ORDER BY %2$s OFFSET $1 LIMIT 1) new',
        _key_sql(c), _order_sql(c), _table_sql(c.source), _range_sql(c, b.position, NULL))
        INTO last_key USING least(chunk - 1, 32000000 / greatest(row_bytes, 1));
    RETURN last_key;
END $$;

-- Moves a backfill's position to the end of a chunk, and counts the chunk's rows. With a filter, more were read than sent.
CREATE OR REPLACE FUNCTION rowpost._advance_backfill(b rowpost._backfill, c rowpost._capture, last_key text[], sent bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off AS $$
DECLARE
    in_chunk bigint := sent;
BEGIN
    IF c.filter IS NOT NULL OR b.filter IS NOT NULL THEN
        EXECUTE format('SELECT count(*) FROM %s WHERE %s', _table_sql(c.source), _range_sql(c, b.position, last_key)) INTO in_chunk;
    END IF;
    UPDATE _backfill SET position = last_key, walked = last_key IS NULL, rows_sent = rows_sent + sent, rows_read = rows_read + in_chunk
    WHERE id = b.id;
END $$;

-- Queues the next chunk.
CREATE OR REPLACE FUNCTION rowpost._backfill_chunk(b rowpost._backfill, c rowpost._capture, chunk integer) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    last_key constant text[] := _chunk_end(b, c, chunk);
    sent constant bigint := _backfill_range(b, c, _range_sql(c, b.position, last_key));
BEGIN
    PERFORM _advance_backfill(b, c, last_key, sent);
END $$;

-- Tries the oldest skipped keys again. Returns whether any of them was queued or has no row any more.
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
