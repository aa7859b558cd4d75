-- Checks a replay's arguments, and returns the FROM and WHERE clauses for the rows of history that it selects. Their parameters
-- $1 to $5 are since, until, source, ids and route.
CREATE OR REPLACE FUNCTION rowpost._replay_sql(q rowpost._queue, since timestamptz, until timestamptz, ids bigint[], route text) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    kept_since timestamptz;
    found_ids bigint;
BEGIN
    IF since IS NULL AND ids IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a replay needs since or ids',
            HINT = format('For example: SELECT rowpost.replay(%L, since => now() - interval ''2 hours'').', q.name);
    ELSIF until <= since THEN
        RAISE invalid_parameter_value USING MESSAGE = 'until must be later than since';
    END IF;
    IF since < now() - q.keep_processed THEN
        EXECUTE format('SELECT least(min(processed_at), $1) FROM _history_%s', q.id) INTO kept_since USING now() - q.keep_processed;
        IF since < kept_since THEN
            RAISE WARNING 'queue % has history only since %, so earlier events can''t be replayed', quote_literal(q.name),
                date_trunc('second', kept_since)
                USING HINT = 'rowpost.backfill sends the rows as they are now, and rowpost.alter_queue keeps history for longer.';
        END IF;
    END IF;
    IF ids IS NOT NULL THEN
        EXECUTE format('SELECT count(DISTINCT id) FROM _history_%s WHERE id = ANY ($1) AND outcome IN (''p'', ''k'') AND ($2 IS NULL OR route = $2)',
            q.id) INTO found_ids USING ids, route;
        IF found_ids < (SELECT count(DISTINCT id) FROM unnest(ids) id) THEN
            RAISE WARNING 'only % of these ids are processed or skipped events in the history of queue %', found_ids,
                concat_ws(' and route ', quote_literal(q.name), quote_literal(route))
                USING HINT = 'rowpost.events has each one''s status. A failed event is sent again by rowpost.requeue.';
        END IF;
    END IF;
    -- An event that an earlier replay has yet to send is left out.
    RETURN format($sql$
        FROM _history_%1$s h
        WHERE outcome IN ('p', 'k') AND ($1 IS NULL OR processed_at >= $1) AND ($2 IS NULL OR processed_at < $2)
            AND ($3 IS NULL OR op = 'm' AND image -> 'type' = $3 OR capture_id IN (
                SELECT c.id FROM _capture c LEFT JOIN pg_class r ON r.oid = c.source LEFT JOIN pg_namespace n ON n.oid = r.relnamespace
                WHERE $3 IN (n.nspname || '.' || r.relname, r.relname, c.schema_name || '.' || c.table_name)))
            AND ($4 IS NULL OR id = ANY ($4)) AND ($5 IS NULL OR route = $5)
            AND NOT EXISTS (SELECT FROM _parked_%1$s p WHERE p.id = h.id)
    $sql$, q.id);
END $$;

-- A statement that copies rows of history into the parked table under their original ids, as replayed. There they hold
-- back the later events of their keys, and no other. _replay_step releases them a few at a time.
CREATE OR REPLACE FUNCTION rowpost._copy_for_replay_sql(q rowpost._queue, rows text) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    -- History has an event twice if it was replayed before.
    SELECT format($sql$
        INSERT INTO _parked_%s (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was, context, route, replayed, status, reason)
        SELECT id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was, context, route, true, 'pending', 'replay' %s
        ON CONFLICT DO NOTHING
    $sql$, q.id, rows)
$$;

CREATE OR REPLACE FUNCTION rowpost.replay(
    queue text, since timestamptz DEFAULT NULL, until timestamptz DEFAULT NULL, source text DEFAULT NULL, ids bigint[] DEFAULT NULL,
    route text DEFAULT NULL)
RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off SET enable_nestloop = off
SET lock_timeout = '60s' AS $$
DECLARE
    q _queue := _queue_for(queue, '{operator,admin}');
    copying text;
    copied bigint;
    meanwhile bigint;
BEGIN
    PERFORM _require_read_committed('a replay', 'to see what another replay has queued');
    PERFORM pg_advisory_xact_lock('_replay'::regclass::oid::bigint << 31 | q.id);
    copying := _copy_for_replay_sql(q, _replay_sql(q, since, until, ids, route));
    EXECUTE copying USING since, until, source, ids, route;
    GET DIAGNOSTICS copied = ROW_COUNT;
    -- Until the commit, workers go on delivering newer events of the same keys. A replay with no end must have those too, or it
    -- would leave a key at an old value. Only this second, smaller copy keeps the workers waiting. A leased event needs no copy:
    -- it is held behind its key's replayed events, and sent again.
    IF copied > 0 AND until IS NULL AND ids IS NULL THEN
        EXECUTE format('LOCK TABLE _lane_%s IN EXCLUSIVE MODE', q.id);
        EXECUTE copying USING since, until, source, ids, route;
        GET DIAGNOSTICS meanwhile = ROW_COUNT;
        copied := copied + meanwhile;
    END IF;
    INSERT INTO _replay (queue_id) SELECT q.id WHERE copied > 0;
    RETURN copied;
END $$;

COMMENT ON FUNCTION rowpost.replay IS
    'Sends processed and skipped events from history again, with their first ids, and returns how many. It needs since or ids.';

-- For rowpost replay --dry-run: how many events replay would send.
CREATE OR REPLACE FUNCTION rowpost._count_replay(queue text, since timestamptz, until timestamptz, source text, ids bigint[], route text)
RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off SET enable_nestloop = off AS $$
DECLARE
    total bigint;
BEGIN
    EXECUTE 'SELECT count(DISTINCT id)' || _replay_sql(_queue_for(queue, '{operator,admin}'), since, until, ids, route)
        INTO total USING since, until, source, ids, route;
    RETURN total;
END $$;
