-- Queues the events that repair a copy, for workers and for verify --repair. No writer waits for any of it. A key is a JSON array of
-- its columns' texts. For a view the keys are marked as stale, and a worker then sends each one's document or a delete.
--
-- A row is resent as a backfill sends it. A delete can't be: an open transaction may be inserting its key, and no row shows that. So:
--
--  1. _reserve_deletes draws the deletes' ids, and then lists the transactions that are writing to the table.
--  2. Once those have ended, each change that is still to commit has a higher id.
--  3. _repair_delete locks the lanes, and queues the keys that still have no row. A later insert is delivered after its delete.

-- Locks all lanes, and the table against DDL. Returns the capture as it is then.
CREATE OR REPLACE FUNCTION rowpost._lock_for_repair(c rowpost._capture) RETURNS rowpost._capture
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '200ms' AS $$
BEGIN
    PERFORM _require_read_committed('a repair', 'to see each row as it is now');
    PERFORM _wait_for_claims(c.queue_id);
    EXECUTE format('SELECT FROM %s LIMIT 0', _table_sql(c.source));
    RETURN _refresh_capture(c.id);
END $$;

-- Queues those of these rows that exist. It skips a row that a writer has touched, and returns its key.
CREATE OR REPLACE FUNCTION rowpost._repair_send(capture integer, keys jsonb, OUT sent bigint, OUT skipped jsonb)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off SET jit = off
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
SET bytea_output = 'hex' SET lc_monetary = 'C' SET array_nulls = on SET enable_seqscan = off AS $$
DECLARE
    c _capture := _capture_to_verify(capture);
BEGIN
    IF _is_view(c) THEN
        PERFORM _add_stale(c, _verify_view_keys(keys), 'r', false, NULL, clock_timestamp());
        SELECT jsonb_array_length(keys), '[]' INTO sent, skipped;
        RETURN;
    END IF;
    c := _lock_for_repair(c);
    SELECT * INTO sent, skipped
    FROM _queue_rows(c, format('FROM %s WHERE EXISTS (SELECT FROM %s WHERE %s)', _table_sql(c.source), _keys_sql(c, false), _has_key_sql(c, false)),
        keys, NULL);
END $$;

CREATE OR REPLACE FUNCTION rowpost._reserve_deletes(capture integer, deletes integer, OUT ids bigint[], OUT writers bigint[])
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    c constant _capture := _capture_to_verify(capture);
BEGIN
    ids := ARRAY(SELECT nextval('_event_id') FROM generate_series(1, deletes));
    writers := _writers_of(c);
END $$;

-- The other transactions that have written to a captured table or one of its partitions, prepared ones too.
CREATE OR REPLACE FUNCTION rowpost._writers_of(c rowpost._capture) RETURNS bigint[]
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN ARRAY(
        WITH locks AS MATERIALIZED (SELECT * FROM pg_locks WHERE granted AND pid IS DISTINCT FROM pg_backend_pid())
        SELECT transactionid::text::bigint FROM locks WHERE locktype = 'transactionid' AND mode = 'ExclusiveLock' AND virtualtransaction IN (
            SELECT virtualtransaction FROM locks
            WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database()) AND relation IN (SELECT _members(c.source))
                AND mode NOT IN ('AccessShareLock', 'RowShareLock')));
END $$;

CREATE OR REPLACE FUNCTION rowpost._are_running(writers bigint[]) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN EXISTS (SELECT FROM unnest(writers) id WHERE _is_running(id::text::xid));
END $$;

-- Returns how many deletes it queued. It leaves out a key with a newer parked event, because a key's parked events must be its oldest.
CREATE OR REPLACE FUNCTION rowpost._repair_delete(capture integer, keys jsonb, by_text boolean, ids bigint[]) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off SET jit = off
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
SET bytea_output = 'hex' SET lc_monetary = 'C' SET array_nulls = on AS $$
DECLARE
    c _capture := _capture_to_verify(capture);
    queued bigint;
BEGIN
    IF _is_view(c) THEN
        RETURN (_repair_send(capture, keys)).sent;
    END IF;
    c := _lock_for_repair(c);
    EXECUTE _enqueue_sql(c, 'd', format($sql$
        SELECT * FROM (
            SELECT _image_of($2, NULL) || _image_of($3, k.texts) AS deleted, $4[k.n + 1] AS reserved FROM %s WHERE NOT EXISTS (SELECT FROM %s WHERE %s)
        ) absent WHERE NOT EXISTS (SELECT FROM _parked_%s WHERE key_hash = %s AND id > reserved)
        $sql$, _keys_sql(c, by_text), _table_sql(c.source), _has_key_sql(c, by_text), c.queue_id, _hash_sql(c, 'deleted')), NULL, 'reserved')
        USING keys, c.known_columns, c.key_names, ids;
    GET DIAGNOSTICS queued = ROW_COUNT;
    RETURN queued;
END $$;
