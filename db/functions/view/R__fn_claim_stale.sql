-- Takes a view's oldest stale keys, and locks their lanes. The lanes stay locked until the events are committed, and the view is
-- read after they were locked. So a key's later event has a higher id and a newer document.
--
-- A key stays stale while it has a pending event, so a slow sink gets one event for all of the key's changes meanwhile. A queue with
-- four times most_pending events is too long to search for keys. There a batch waits until no older event is pending.
--
-- Bulk keys, those of large rebuilds and backfills, come last and only while fewer than most_pending events are pending, so that
-- other changes don't wait behind them.
CREATE OR REPLACE FUNCTION rowpost._claim_stale(capture integer, most integer, most_pending integer,
    OUT claimed text[], OUT claimed_op "char", OUT backfill bigint)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off
SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    c constant _capture := _begin_view_step(capture);
    parts constant bigint[] := _open_view_parts(capture);
    batch record;
    bulk boolean;
    is_long boolean;
    pending_keys _image;
    oldest_pending bigint;
    ready text[];
    kept text[];
    wanted integer := most;
BEGIN
    FOR batch IN
        SELECT oldest.* FROM unnest('{false,true}'::boolean[]) kind, LATERAL (
            SELECT id, lane, op, is_bulk, backfill_id, keys FROM _stale
            WHERE part = ANY (parts) AND capture_id = c.id AND is_bulk = kind ORDER BY part, id) oldest
    LOOP
        EXIT WHEN wanted <= 0 OR claimed IS NOT NULL AND (batch.is_bulk <> bulk OR batch.op <> claimed_op OR batch.backfill_id IS DISTINCT FROM backfill);
        IF batch.is_bulk IS DISTINCT FROM bulk THEN
            bulk := batch.is_bulk;
            SELECT * INTO is_long, pending_keys FROM _pending_keys(c, CASE WHEN bulk THEN most_pending ELSE 4 * most_pending END);
            oldest_pending := CASE WHEN is_long AND NOT bulk THEN _oldest_pending(c.queue_id) END;
        END IF;
        EXIT WHEN is_long AND (bulk OR batch.id > oldest_pending);
        CONTINUE WHEN pending_keys ?& batch.keys;
        CONTINUE WHEN NOT pg_try_advisory_xact_lock(_view_lock(c.id, batch.lane::text));
        SELECT keys INTO ready FROM _stale WHERE id = batch.id FOR UPDATE SKIP LOCKED;
        CONTINUE WHEN NOT FOUND;
        -- A backfill that has ended leaves its keys unsent, except those that an operator has requeued, which are never bulk.
        IF bulk AND batch.backfill_id IS NOT NULL AND NOT EXISTS (SELECT FROM _backfill WHERE id = batch.backfill_id AND state = 'running') THEN
            DELETE FROM _stale WHERE id = batch.id;
            CONTINUE;
        END IF;
        kept := '{}';
        IF pending_keys ?| ready THEN
            kept := ARRAY(SELECT key FROM unnest(ready) key WHERE pending_keys ?| ARRAY[key]);
            ready := ARRAY(SELECT key FROM unnest(ready) key WHERE NOT pending_keys ?| ARRAY[key]);
        END IF;
        kept := ready[wanted + 1:] || kept;
        IF kept = '{}' THEN
            DELETE FROM _stale WHERE id = batch.id;
        ELSE
            UPDATE _stale SET keys = kept, size = cardinality(kept) WHERE id = batch.id;
        END IF;
        claimed := claimed || ready[:wanted];
        wanted := wanted - cardinality(ready);
        claimed_op := batch.op;
        backfill := batch.backfill_id;
    END LOOP;
    IF claimed IS NOT NULL THEN
        UPDATE _view SET last_error = NULL WHERE capture_id = c.id AND last_error IS NOT NULL;
    END IF;
END $$;
