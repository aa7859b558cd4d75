-- The last key of the chunk after the saved position, or NULL if the table ends first. It is found with no lock and no filter, so
-- a locked or filtered row can't move the end of the chunk.
CREATE OR REPLACE FUNCTION rowpost._chunk_end(b rowpost._backfill, c rowpost._capture, chunk integer) RETURNS text[]
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    row_bytes constant bigint := (SELECT sum(pg_table_size(m)) FROM _members(c.source) m) / greatest(b.rows_estimated, 1000);
    last_key text[];
BEGIN
    IF NOT _has_key(c) THEN
        RETURN _chunk_end_by_place(b, c, least(chunk, 32000000 / greatest(row_bytes, 1)));
    END IF;
    EXECUTE format('SELECT %s FROM (SELECT %s FROM %s WHERE %s ORDER BY %2$s OFFSET $1 LIMIT 1) new',
        _key_sql(c), _order_sql(c), _table_sql(c.source), _range_sql(c, b.position, NULL))
        INTO last_key USING least(chunk - 1, 32000000 / greatest(row_bytes, 1));
    RETURN last_key;
END $$;

-- The same for a table with no key. A chunk has the same pages of each partition.
CREATE OR REPLACE FUNCTION rowpost._chunk_end_by_place(b rowpost._backfill, c rowpost._capture, chunk bigint) RETURNS text[]
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    first_page constant bigint := coalesce((b.position[1]::point)[0], 0);
    sizes constant bigint[] := ARRAY(SELECT pg_relation_size(m) / current_setting('block_size')::integer FROM _members(c.source) m);
BEGIN
    RETURN (
        SELECT ARRAY[format('(%s,0)', next_page)] FROM (
            SELECT max(size) AS pages, first_page + greatest(1, floor(chunk / nullif(count(*) FILTER (WHERE size > first_page), 0)
                / coalesce(nullif(b.rows_estimated, 0) / nullif(sum(size), 0), 100))) AS next_page
            FROM unnest(sizes) size
        ) chunk_end WHERE next_page < pages);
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
