-- For verify --repair. Both functions return how many events they queued.

CREATE OR REPLACE FUNCTION rowpost._capture_to_repair(capture integer, lock_mode text) RETURNS rowpost._capture
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    c constant _capture := _capture_to_verify(capture);
BEGIN
    PERFORM _require_read_committed('a repair', 'to see each row as it is now');
    EXECUTE format('LOCK TABLE %s IN %s MODE', c.source, lock_mode);
    RETURN _refresh_capture(c.id);
END $$;

-- Queues rows again. Each event gets its id while its row is locked, which orders it among the key's other events. A row that a
-- writer has locked is skipped.
CREATE OR REPLACE FUNCTION rowpost._repair_send(capture integer, keys jsonb) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off SET jit = off
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
SET bytea_output = 'hex' SET lc_monetary = 'C' SET array_nulls = on AS $$
DECLARE
    c constant _capture := _capture_to_repair(capture, 'ACCESS SHARE');
    queued bigint;
BEGIN
    EXECUTE _enqueue_sql(c, 'r', format('SELECT %s FROM %s JOIN %s ON %s FOR SHARE OF new SKIP LOCKED',
        _image_sql(c), _keys_sql(c, false), _table_sql(c.source), _has_key_sql(c, false))) USING keys;
    GET DIAGNOSTICS queued = ROW_COUNT;
    RETURN queued;
END $$;

-- Queues deletes for keys that have no row. An open transaction may be inserting such a key, and this delete would then follow
-- its event and undo it. A missing row can't be locked, so the table is locked against writers, which waits for those
-- transactions.
CREATE OR REPLACE FUNCTION rowpost._repair_delete(capture integer, keys jsonb, by_text boolean, lock_millis integer) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off SET jit = off
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
SET bytea_output = 'hex' SET lc_monetary = 'C' SET array_nulls = on
SET lock_timeout = '100ms' AS $$
DECLARE
    c _capture;
    queued bigint;
BEGIN
    PERFORM set_config('lock_timeout', least(greatest(lock_millis, 1), 2000)::text, true);
    c := _capture_to_repair(capture, 'SHARE');
    EXECUTE _enqueue_sql(c, 'd', format(
        'SELECT _image_of($2, NULL) || _image_of($3, k.texts) FROM %s WHERE NOT EXISTS (SELECT FROM %s WHERE %s)',
        _keys_sql(c, by_text), _table_sql(c.source), _has_key_sql(c, by_text))) USING keys, c.known_columns, c.key_names;
    GET DIAGNOSTICS queued = ROW_COUNT;
    RETURN queued;
END $$;
