-- A backfill locks no row, because the application's NOWAIT would fail on it and its SKIP LOCKED would skip it. A row's event still
-- needs its place among the other events of its key:
--
--  * A writer draws its id after it has changed the row. So if no writer has touched the row by the time that the backfill's id is
--    drawn, each later change has a higher id.
--  * The caller has locked all lanes, so no such change is delivered before the backfill's event has committed.

-- Waits until no claim is open, and keeps all lanes until the commit. A table lock leaves no trace in the lanes' rows, so a
-- backfill that is killed doesn't count as a crash of their events.
CREATE OR REPLACE FUNCTION rowpost._wait_for_claims(queue_id integer) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '3s' AS $$
BEGIN
    EXECUTE format('LOCK TABLE _lane_%s IN EXCLUSIVE MODE', queue_id);
END $$;

-- Queues the rows that a FROM clause and its WHERE give, in which $1 stands for keys. A row that a writer has touched is skipped, and
-- its key is returned as a JSON array of texts.
CREATE OR REPLACE FUNCTION rowpost._queue_rows(c rowpost._capture, rows text, keys jsonb, backfill_id bigint, OUT sent bigint, OUT skipped jsonb)
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    version constant text := 'concat(new.tableoid, new.ctid, new.xmin)';
    ids jsonb; -- by the version of the row
BEGIN
    -- Each of the three statements has a new snapshot. A writer that drew its id before the first has ended is either still running
    -- in the second, or has committed by the third, which then sees another version.
    EXECUTE format($sql$SELECT coalesce(jsonb_object_agg(%s, nextval('rowpost._event_id')), '{}') %s$sql$, version, rows) INTO ids USING keys;
    EXECUTE format($sql$SELECT $2 - ARRAY(SELECT %s %s AND CASE WHEN new.xmax <> '0' THEN _may_be_changing(new.xmax, new.tableoid) END)$sql$,
        version, rows) INTO ids USING keys, ids;
    EXECUTE format($sql$
        WITH queued AS (%s RETURNING 1)
        SELECT count(*), (SELECT coalesce(jsonb_agg(%s), '[]') %s AND NOT $2 ? %s) FROM queued
        $sql$, _enqueue_sql(c, 'r', format('SELECT %s, $2 ->> %s AS drawn %s AND $2 ? %2$s', _image_sql(c), version, rows), backfill_id, 'drawn::bigint'),
        _key_sql(c), rows, version) INTO sent, skipped USING keys, ids;
END $$;

-- Queues the rows in a range of keys, and returns how many. Those that are skipped go to _backfill_skip, to be tried later.
CREATE OR REPLACE FUNCTION rowpost._backfill_range(b rowpost._backfill, c rowpost._capture, range text) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    result constant record := _queue_rows(c, format('FROM %s WHERE %s AND %s', _table_sql(c.source), range, _backfill_filter_sql(b, c)), NULL, b.id);
BEGIN
    INSERT INTO _backfill_skip (backfill_id, key) SELECT b.id, ARRAY(SELECT jsonb_array_elements_text(key)) FROM jsonb_array_elements(result.skipped) key;
    RETURN result.sent;
END $$;

-- Whether a running transaction may have updated or deleted the row that has this xmax. That number is either a transaction's id
-- or a multixact's, and SQL can't see which, so both are tried.
CREATE OR REPLACE FUNCTION rowpost._may_be_changing(xmax xid, relation oid) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    IF _is_running(xmax) THEN
        RETURN true;
    ELSIF mxid_age(xmax) <= 0 THEN
        RETURN false;
    ELSIF mxid_age(xmax) > (SELECT mxid_age(relminmxid) FROM pg_class WHERE oid = relation) THEN
        RETURN false;
    END IF;
    RETURN EXISTS (SELECT FROM pg_get_multixact_members(xmax) m WHERE m.mode IN ('upd', 'nokeyupd') AND _is_running(m.xid));
END $$;

-- Also for a subtransaction's id, and for a number that no transaction has had yet.
CREATE OR REPLACE FUNCTION rowpost._is_running(id xid) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    RETURN pg_xact_status(_full_xid(id)) IS NOT DISTINCT FROM 'in progress';
EXCEPTION WHEN invalid_parameter_value THEN
    RETURN false; -- It is in the future.
END $$;
