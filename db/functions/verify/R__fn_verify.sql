-- For verify: the captures of one table or of all. Each comes with its _suspicion rows, which a clean comparison may then delete.
CREATE OR REPLACE FUNCTION rowpost._verify_start(queue text, only_source regclass)
RETURNS TABLE (capture_id integer, rows_estimated bigint, suspicions bigint[])
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q _queue := _queue_for(queue, '{operator,admin,worker}');
BEGIN
    PERFORM _refresh(queue);
    RETURN QUERY
    SELECT c.id,
        (SELECT sum(greatest(r.reltuples, 0))::bigint FROM _members(c.source) m JOIN pg_class r ON r.oid = m AND r.relkind = 'r'),
        ARRAY(SELECT s.id FROM _suspicion s WHERE s.capture_id = c.id AND scope <> 'schema')
    FROM _capture c JOIN pg_class t ON t.oid = c.source
    WHERE c.queue_id = q.id AND c.active AND coalesce(c.source = only_source, true) ORDER BY c.id;
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('queue %L does not capture %s', queue, coalesce(only_source::text, 'any table')),
            HINT = 'rowpost.captures lists the captured tables.';
    END IF;
END $$;

-- Records a comparison that found no difference, but for this many extra rows that it was told to keep.
CREATE OR REPLACE FUNCTION rowpost._verify_clear(capture integer, cleared bigint[], kept bigint) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    c constant _capture := _capture_to_verify(capture);
BEGIN
    PERFORM _stop_repair(r) FROM _repair r WHERE capture_id = c.id AND state IN ('running', 'waiting') AND (suspicions && cleared OR kind <> 'repair');
    DELETE FROM _suspicion WHERE capture_id = c.id AND id = ANY (cleared);
    PERFORM _add_copy_states(ARRAY[c.id]);
    PERFORM _record_comparison(c, extra => kept, different => 0);
END $$;

-- Waits until no claim is open, and keeps new ones waiting until the transaction ends. The server ends it if verify freezes.
CREATE OR REPLACE FUNCTION rowpost._verify_stop_delivery(capture integer) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '3s' AS $$
BEGIN
    PERFORM set_config('idle_in_transaction_session_timeout', '20s', true);
    EXECUTE format('LOCK TABLE _lane_%s IN EXCLUSIVE MODE', (_capture_to_verify(capture)).queue_id);
END $$;

-- The capture, if the caller may verify its queue.
CREATE OR REPLACE FUNCTION rowpost._capture_to_verify(capture integer) RETURNS rowpost._capture
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    c constant _capture := (SELECT s FROM _capture s JOIN pg_class t ON t.oid = s.source WHERE s.id = capture AND s.active);
BEGIN
    IF c.id IS NULL THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'the table is no longer captured';
    END IF;
    PERFORM _queue_for(name, '{operator,admin,worker}') FROM _queue WHERE id = c.queue_id;
    RETURN c;
END $$;

-- The same, if it still sends these columns.
CREATE OR REPLACE FUNCTION rowpost._capture_with_columns(capture integer, columns text[]) RETURNS rowpost._capture
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    c constant _capture := _capture_to_verify(capture);
BEGIN
    IF NOT columns <@ c.known_columns THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('the captured columns of %s have changed', c.source),
            HINT = 'Run the command again.';
    END IF;
    RETURN c;
END $$;

-- The expression for an image's binary form, which the worker's decoder reads.
CREATE OR REPLACE FUNCTION rowpost._send_sql(image text) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT format('%s(%s)', CASE getdatabaseencoding() WHEN 'UTF8' THEN typsend::regproc::text ELSE 'rowpost._send_utf8' END, image)
    FROM pg_type WHERE oid = '_image'::regtype
$$;
