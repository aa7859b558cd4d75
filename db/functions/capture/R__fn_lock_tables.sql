-- Locks all of these tables within the time, or none. Returns the table that was busy, or NULL. Writers queue behind each lock, also
-- while it is only asked for, so the time is for all of them together.
CREATE OR REPLACE FUNCTION rowpost._try_lock_tables(tables regclass[], exclusive boolean, budget interval) RETURNS regclass
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '2s' AS $$
DECLARE
    deadline constant timestamptz := clock_timestamp() + budget;
    one regclass;
BEGIN
    FOR one IN SELECT m FROM unnest(tables) WITH ORDINALITY given (t, place), _descendants(t) WITH ORDINALITY tree (m, depth)
        WHERE has_table_privilege(m, 'UPDATE, DELETE, TRUNCATE')
            AND (SELECT relkind IN ('r', 'p') AND has_schema_privilege(relnamespace, 'USAGE') FROM pg_class WHERE oid = m)
        ORDER BY place, depth
    LOOP
        PERFORM set_config('lock_timeout', greatest(1, extract(epoch FROM deadline - clock_timestamp()) * 1000)::integer::text, true);
        EXECUTE format('LOCK TABLE ONLY %s IN %s EXCLUSIVE MODE', one, CASE WHEN exclusive THEN 'ACCESS' ELSE 'SHARE ROW' END);
    END LOOP;
    RETURN NULL;
EXCEPTION WHEN lock_not_available THEN
    RETURN one;
END $$;

-- Locks all of these tables or none. Taking them one by one could deadlock with a transaction of the application, and the
-- server might end that one. So no try lasts as long as deadlock_timeout, and a failed one releases what it has.
CREATE OR REPLACE FUNCTION rowpost._lock_tables(tables regclass[], exclusive boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    give_up constant timestamptz := clock_timestamp() + '10 s';
    busy regclass;
BEGIN
    LOOP
        busy := _try_lock_tables(tables, exclusive, least(current_setting('deadlock_timeout')::interval, '1 s') / 2);
        EXIT WHEN busy IS NULL;
        IF clock_timestamp() > give_up THEN
            RAISE lock_not_available USING MESSAGE = format('a long transaction is using table %s, so nothing was changed', busy),
                HINT = 'Try again when it has ended; pg_stat_activity shows it.';
        END IF;
        -- The next try waits for the busy table first, while it has no other lock.
        tables := busy || array_remove(tables, busy);
        PERFORM pg_sleep(0.1);
    END LOOP;
END $$;
