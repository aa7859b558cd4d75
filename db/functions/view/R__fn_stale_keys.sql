-- _stale has the keys whose documents are still to be built, in batches. Each batch belongs to one of its view's 16 lanes.

-- Adds keys to _stale, as one batch for each lane. Keys that compare equal get one lane.
CREATE OR REPLACE FUNCTION rowpost._add_stale(c rowpost._capture, keys text[], op "char", bulk boolean, backfill bigint, since timestamptz)
RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET array_nulls = on SET jit = off AS $$
DECLARE
    current_part constant bigint := _lock_view_part(_view_pointer(c.id));
BEGIN
    INSERT INTO _stale (lane, keys, size, part, capture_id, op, is_bulk, backfill_id, captured_at)
    SELECT hashtext(CASE WHEN 'exact' = ALL (c.key_kinds) THEN k
            ELSE _hash(c, _image_of(c.key_names, _key_texts(k, cardinality(c.key_names))))::text END) & 15,
        array_agg(k), count(*), current_part, c.id, op, bulk, backfill, since
    FROM unnest(keys) k GROUP BY 1;
END $$;

-- _add_stale for the link and walk steps, which run with the worker's rights.
CREATE OR REPLACE FUNCTION rowpost._mark_stale(capture integer, keys text[], bulk boolean, backfill bigint, since timestamptz) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    PERFORM _add_stale(_capture_for_step(capture), keys, CASE WHEN backfill IS NULL THEN 'u' ELSE 'r' END::"char", bulk, backfill, since);
END $$;

-- Rewrites the batches that links have added, so that each key is in only the first of them, and joins small batches. The row locks
-- show that no worker is building these keys from an older snapshot.
--
-- One transaction's batches have no key in common. A merge reads all batches, so it waits until the others amount to a quarter of
-- the largest such group. Its cost for each added key is then constant. A small batch counts as 64 keys, to keep their number low.
CREATE OR REPLACE FUNCTION rowpost._merge_stale(capture integer) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off
SET plan_cache_mode = force_generic_plan SET jit = off SET work_mem = '64MB' AS $$
DECLARE
    c constant _capture := _capture_for_step(capture);
    current_part constant bigint := _lock_view_part(_view_pointer(c.id));
    parts constant bigint[] := _open_view_parts(capture);
BEGIN
    PERFORM FROM (SELECT sum(greatest(size, 64)) FROM _stale WHERE part = ANY (parts) AND capture_id = c.id AND op = 'u' GROUP BY txid) groups (weight)
    HAVING sum(weight) >= 1.25 * max(weight);
    IF NOT FOUND THEN
        RETURN;
    END IF;
    WITH batches AS (
        DELETE FROM _stale WHERE id = ANY (ARRAY(SELECT id FROM _stale WHERE part = ANY (parts) AND capture_id = c.id AND op = 'u' FOR UPDATE SKIP LOCKED))
        RETURNING *
    ), firsts AS (
        SELECT DISTINCT ON (key COLLATE "C") id, captured_at, is_bulk, lane, joined, key
        FROM (SELECT *, (sum(size) OVER (PARTITION BY is_bulk, lane ORDER BY id) - size) / 256 AS joined FROM batches) numbered, unnest(keys) key
        ORDER BY key COLLATE "C", is_bulk, id
    )
    INSERT INTO _stale (id, captured_at, part, capture_id, op, is_bulk, lane, size, keys)
    SELECT min(id), min(captured_at), current_part, c.id, 'u', is_bulk, lane, count(*), array_agg(key) FROM firsts GROUP BY is_bulk, lane, joined;
END $$;
