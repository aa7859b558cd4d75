-- The tables of a schema that a queue doesn't capture, by themselves or as partitions. Parents come before their partitions.
CREATE OR REPLACE FUNCTION rowpost._uncaptured(queue_id integer, namespace oid, except_tables text[])
RETURNS TABLE (source regclass, name text, excepted boolean)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
BEGIN
    RETURN QUERY
    SELECT r.oid::regclass, r.relname::text COLLATE "default", r.oid IN (
        SELECT _members(e.oid) FROM pg_class e WHERE e.relnamespace = namespace AND e.relname = ANY (except_tables))
    FROM pg_class r
    WHERE r.relnamespace = namespace AND r.relkind IN ('r', 'p')
        AND r.oid NOT IN (SELECT _members(c.source) FROM _capture c WHERE c.queue_id = _uncaptured.queue_id AND c.active)
        -- An extension fills its own tables.
        AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = r.oid AND deptype = 'e')
    ORDER BY (SELECT count(*) FROM pg_partition_ancestors(r.oid) a WHERE a <> r.oid), r.relname;
END $$;

-- The part of capture_schema that runs as the schema's owner. It stores the call, and returns each table that is still to
-- capture with the key to use, and each other table with what to say of it.
CREATE OR REPLACE FUNCTION rowpost._register_schema(queue text, schema text, except_tables text[])
RETURNS TABLE (source regclass, captured boolean, reason text, key text[])
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
#variable_conflict use_variable
DECLARE
    q _queue := _lock_queue(queue, '{admin}');
    namespace constant pg_namespace := (SELECT n FROM pg_namespace n WHERE schema IN (nspname, quote_ident(nspname)) ORDER BY nspname = schema DESC LIMIT 1);
    excepted text[] := '{}';
    given text;
BEGIN
    IF namespace.oid IS NULL OR namespace.nspname ~ '^(pg_.*|information_schema|rowpost)$' THEN
        RAISE invalid_schema_name USING MESSAGE = format('the application has no schema %s', quote_nullable(schema)),
            HINT = 'Name one as in ''public''.';
    END IF;
    FOREACH given IN ARRAY coalesce(except_tables, '{}') LOOP
        SELECT excepted || relname::text INTO excepted FROM pg_class
        WHERE relnamespace = namespace.oid AND relkind IN ('r', 'p', 'f')
            AND given IN (relname, quote_ident(relname), namespace.nspname || '.' || relname, format('%I.%I', namespace.nspname, relname));
        IF NOT FOUND THEN
            RAISE undefined_table USING MESSAGE = format('schema %I has no table %s', namespace.nspname, quote_nullable(given)),
                HINT = 'Correct except_tables.';
        END IF;
    END LOOP;
    INSERT INTO _captured_schema VALUES (q.id, namespace.nspname, _sorted(excepted))
    ON CONFLICT ON CONSTRAINT _captured_schema_pkey DO UPDATE SET except_tables = excluded.except_tables;

    RETURN QUERY
    SELECT c.source, true, 'it was captured already', NULL::text[] FROM _capture c JOIN pg_class r ON r.oid = c.source
    WHERE c.queue_id = q.id AND c.active AND r.relnamespace = namespace.oid AND r.relkind IN ('r', 'p') ORDER BY r.relname;
    RETURN QUERY
    SELECT oid::regclass, false, 'it is a foreign table', NULL::text[] FROM pg_class WHERE relnamespace = namespace.oid AND relkind = 'f';
    RETURN QUERY
    SELECT u.source, false, CASE WHEN u.excepted THEN 'it is in except_tables' END, _key_argument(u.source)
    FROM _uncaptured(q.id, namespace.oid, excepted) u;
END $$;

-- Locks all of these tables or none. Taking them one by one could deadlock with a transaction of the application, and the
-- server might end that one. So no try lasts as long as deadlock_timeout, and a failed one releases what it has.
CREATE OR REPLACE FUNCTION rowpost._lock_tables(tables regclass[], exclusive boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '2s' AS $$
DECLARE
    budget constant interval := least(current_setting('deadlock_timeout')::interval, '1 s') / 2;
    give_up constant timestamptz := clock_timestamp() + '10 s';
    deadline timestamptz;
    one regclass;
BEGIN
    LOOP
        BEGIN
            deadline := clock_timestamp() + budget;
            FOR one IN SELECT m FROM unnest(tables) WITH ORDINALITY given (t, place), _members(t) m
                WHERE has_table_privilege(m, 'UPDATE, DELETE, TRUNCATE') AND (SELECT relkind IN ('r', 'p') FROM pg_class WHERE oid = m)
                ORDER BY place
            LOOP
                PERFORM set_config('lock_timeout', greatest(1, extract(epoch FROM deadline - clock_timestamp()) * 1000)::integer::text, true);
                EXECUTE format('LOCK TABLE ONLY %s IN %s EXCLUSIVE MODE', one, CASE WHEN exclusive THEN 'ACCESS' ELSE 'SHARE ROW' END);
            END LOOP;
            RETURN;
        EXCEPTION WHEN lock_not_available THEN
            IF clock_timestamp() > give_up THEN
                RAISE lock_not_available USING MESSAGE = format('a long transaction is using table %s, so nothing was changed', one),
                    HINT = 'Try again when it has ended; pg_stat_activity shows it.';
            END IF;
            -- The next try waits for the busy table first, while it has no other lock.
            tables := one || array_remove(tables, one);
            PERFORM pg_sleep(0.1);
        END;
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION rowpost.capture_schema(queue text, schema text, except_tables text[] DEFAULT '{}')
RETURNS TABLE (source text, captured boolean, reason text)
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    t record;
    done regclass[] := '{}';
    partitions regclass[] := '{}';
    hint text;
BEGIN
    PERFORM _lock_tables(ARRAY(SELECT s.source FROM _register_schema(queue, schema, except_tables) s WHERE s.reason IS NULL), false);
    FOR t IN SELECT * FROM _register_schema(queue, schema, except_tables) LOOP
        CONTINUE WHEN t.source = ANY (partitions); -- of a table that is captured now
        source := t.source::text;
        captured := t.captured;
        reason := t.reason;
        IF reason IS NULL THEN
            BEGIN
                PERFORM _install_capture(queue, t.source, NULL, NULL, NULL, t.key, NULL, false, NULL);
                captured := true;
                done := done || t.source;
                partitions := partitions || ARRAY(SELECT m FROM _members(t.source) m WHERE m <> t.source);
            EXCEPTION WHEN syntax_error_or_access_rule_violation THEN
                GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
                reason := concat_ws('. ', SQLERRM, nullif(hint, ''));
            END;
        END IF;
        RETURN NEXT;
    END LOOP;
    PERFORM _lend_sequences(done);
END $$;

COMMENT ON FUNCTION rowpost.capture_schema IS
    'Captures every table of a schema that it can. Returns a row for each, with the reason if it was not captured now.';
