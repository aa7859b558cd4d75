-- Drops a capture's triggers. Returns the rights on its table that no other capture needs.
CREATE OR REPLACE FUNCTION rowpost._end_capture(c rowpost._capture) RETURNS text[]
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET client_min_messages = warning AS $$
BEGIN
    PERFORM _refresh_capture(c.id);
    UPDATE _backfill SET state = 'cancelled', last_error = 'the table is no longer captured' WHERE capture_id = c.id AND state = 'running';
    EXECUTE format('DROP FUNCTION IF EXISTS _capture_%s CASCADE', c.id);
    UPDATE _capture SET active = false, granted = '{}', key_lost = false WHERE id = c.id;
    UPDATE _capture SET granted = _sorted(granted || c.granted) WHERE source = c.source AND active;
    RETURN CASE WHEN FOUND THEN '{}' ELSE c.granted END;
END $$;

-- With no source, it ends the captures of tables that were dropped.
CREATE OR REPLACE FUNCTION rowpost._unregister_capture(queue text, source regclass) RETURNS SETOF text[]
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q _queue := _lock_queue(queue, '{admin}');
BEGIN
    RETURN QUERY
    SELECT _end_capture(c) FROM _capture c
    WHERE c.queue_id = q.id AND c.active
        AND coalesce(c.source = _unregister_capture.source, NOT EXISTS (SELECT FROM pg_class WHERE oid = c.source));
    IF NOT FOUND AND source IS NOT NULL THEN
        RAISE NOTICE 'queue % does not capture %', quote_literal(queue), source;
    END IF;
END $$;

CREATE OR REPLACE FUNCTION rowpost.uncapture(queue text, source regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '2s' AS $$
BEGIN
    PERFORM _take_back_rights(source, rights) FROM _unregister_capture(queue, source) rights;
EXCEPTION WHEN lock_not_available THEN
    RAISE lock_not_available USING MESSAGE = format('a long transaction is using table %s, so uncapture gave up', source),
        HINT = 'Try again when it has ended; pg_stat_activity shows it.';
END $$;

COMMENT ON FUNCTION rowpost.uncapture IS
    'Removes a table''s triggers; queued events stay. With a NULL source, forgets the captured tables that were dropped.';
