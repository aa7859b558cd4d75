-- For workers and receive: does one short step of a queue's running backfills, and returns whether any made progress. Only the first
-- unfinished table is read, so that parents come first. It is read only while few events are pending, so that live changes don't
-- wait behind the backfill. "walked" means that the table has been read to its end. With a chunk of 0 it reads no further.
-- A backfill sends no deletes, so it leaves "needs repair" in place for a copy sink, which may still have rows that are gone.
CREATE OR REPLACE FUNCTION rowpost._backfill_step(queue text, chunk integer, for_copy boolean DEFAULT false) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off SET lock_timeout = '200ms' SET jit = off
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
SET bytea_output = 'hex' SET lc_monetary = 'C' SET array_nulls = on SET standard_conforming_strings = on AS $$
DECLARE
    q _queue := _queue_for(queue, '{worker,consumer}');
    b _backfill;
    c _capture;
    unsent boolean;
    moved boolean := false;
BEGIN
    PERFORM _require_read_committed('a backfill', 'to queue each row as it is now');
    IF q.paused OR NOT pg_try_advisory_xact_lock('_backfill'::regclass::oid::bigint << 31 | q.id) THEN
        RETURN false;
    END IF;
    FOR b IN SELECT s.* FROM _backfill s JOIN _capture t ON t.id = s.capture_id WHERE t.queue_id = q.id AND state = 'running' ORDER BY s.id LOOP
        CONTINUE WHEN _is_building(b) OR _awaits_acceptance(b.capture_id);
        BEGIN
            EXIT WHEN NOT b.walked AND _has_pending(q.id, 2 * chunk);
            IF NOT b.walked OR EXISTS (SELECT FROM _backfill_skip WHERE backfill_id = b.id) THEN
                SELECT * INTO c FROM _capture WHERE id = b.capture_id;
                IF _table_sql(c.source) IS NULL THEN
                    RAISE undefined_table USING MESSAGE = 'the table was dropped';
                END IF;
                EXIT WHEN for_copy AND NOT _has_key(c); -- Only a load can tell which rows the copy lacks.
                PERFORM _wait_for_claims(q.id);
                EXECUTE format('SELECT FROM %s LIMIT 0', _table_sql(c.source)); -- Locks the table against DDL.
                c := _refresh_capture(c.id);
                SELECT * INTO b FROM _backfill WHERE id = b.id AND state = 'running' FOR NO KEY UPDATE;
                CONTINUE WHEN NOT FOUND;
                IF NOT b.walked THEN
                    PERFORM _backfill_chunk(b, c, chunk);
                    RETURN true;
                END IF;
                moved := _backfill_skipped(b, c) OR moved;
            ELSE
                EXECUTE format($sql$
                    SELECT EXISTS (SELECT FROM _pending_%1$s WHERE backfill_id = $1)
                        OR EXISTS (SELECT FROM _parked_%1$s WHERE backfill_id = $1 AND status IN ('pending', 'leased'))
                    $sql$, q.id) INTO unsent USING b.id;
                CONTINUE WHEN unsent;
                UPDATE _backfill SET state = 'done' WHERE id = b.id AND state = 'running' AND walked;
                DELETE FROM _suspicion WHERE FOUND AND NOT for_copy AND capture_id = b.capture_id AND noted_at < b.started_at AND b.filter IS NULL;
                moved := true;
            END IF;
        EXCEPTION
            WHEN lock_not_available OR transaction_rollback OR insufficient_resources THEN
                EXIT;
            WHEN OTHERS THEN
                -- A data error's message may quote a row, which the monitor role must not see.
                UPDATE _backfill SET state = 'failed',
                    last_error = CASE WHEN left(SQLSTATE, 2) IN ('42', '54', '55') THEN SQLERRM
                        ELSE 'reading or filtering a row raised error ' || SQLSTATE END
                WHERE id = b.id;
                moved := true;
        END;
    END LOOP;
    RETURN moved;
END $$;

-- Whether at least this many of a queue's events are pending. It reads no more than that.
CREATE OR REPLACE FUNCTION rowpost._has_pending(queue_id integer, events integer) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    counted bigint;
BEGIN
    EXECUTE format('SELECT count(*) FROM (SELECT FROM _pending_%s LIMIT $1) few', queue_id) INTO counted USING events;
    RETURN counted >= events;
END $$;

-- For a capture whose keys may sort differently now, so that saved positions mean nothing.
CREATE OR REPLACE FUNCTION rowpost._restart_backfills(of_capture integer) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    PERFORM _stop_repair(r) FROM _repair r WHERE capture_id = of_capture AND state IN ('running', 'waiting');
    WITH restarted AS (
        UPDATE _backfill SET position = NULL, walked = false, rows_sent = 0, rows_read = 0
        WHERE capture_id = of_capture AND state = 'running' RETURNING id
    )
    DELETE FROM _backfill_skip WHERE backfill_id IN (TABLE restarted);
END $$;
