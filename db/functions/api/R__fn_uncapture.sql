-- Hands rights that the schema's owner was lent on a table to the captures that still need them. Returns them if none does.
CREATE OR REPLACE FUNCTION rowpost._pass_on_rights(relation regclass, rights text[]) RETURNS text[]
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    UPDATE _capture SET granted = _sorted(granted || rights) WHERE source = relation AND active;
    IF NOT FOUND THEN
        UPDATE _link SET granted = _sorted(granted || rights) WHERE base_table = relation AND capture_id IN (SELECT id FROM _capture WHERE active);
    END IF;
    RETURN CASE WHEN FOUND THEN '{}' ELSE rights END;
END $$;

-- Drops a capture's triggers. Returns its tables, with the rights that no other capture needs.
CREATE OR REPLACE FUNCTION rowpost._end_capture(c rowpost._capture) RETURNS TABLE (relation regclass, rights text[])
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET client_min_messages = warning AS $$
BEGIN
    PERFORM _refresh_capture(c.id);
    UPDATE _backfill SET state = 'cancelled', last_error = 'the table is no longer captured' WHERE capture_id = c.id AND state = 'running';
    DELETE FROM _new_partition WHERE capture_id = c.id;
    EXECUTE format('DROP FUNCTION IF EXISTS _capture_%s CASCADE', c.id);
    UPDATE _capture SET active = false, granted = '{}', key_lost = false WHERE id = c.id;
    RETURN QUERY
    SELECT c.source, _pass_on_rights(c.source, c.granted)
    UNION ALL
    SELECT base_table, _pass_on_rights(base_table, granted) FROM _link WHERE capture_id = c.id;
    UPDATE _link SET granted = '{}' WHERE capture_id = c.id;
    PERFORM _purge_views(ARRAY[c.id]) WHERE NOT EXISTS (SELECT FROM pg_class WHERE oid = c.source);
END $$;

-- With no source, it ends the captures of tables that were dropped.
CREATE OR REPLACE FUNCTION rowpost._unregister_capture(queue text, source regclass) RETURNS TABLE (relation regclass, rights text[])
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q _queue := _lock_queue(queue, '{admin}');
    was_captured constant boolean := _is_captured(q, source);
BEGIN
    RETURN QUERY
    SELECT ended.* FROM _capture c, _end_capture(c) ended
    WHERE c.queue_id = q.id AND c.active
        AND CASE WHEN _unregister_capture.source IS NULL THEN NOT EXISTS (SELECT FROM pg_class WHERE oid = c.source)
            ELSE c.source = _unregister_capture.source END;
    IF NOT FOUND AND source IS NOT NULL THEN
        RAISE NOTICE 'queue % does not capture %', quote_literal(queue), source;
    END IF;
    -- A partition that is newly uncaptured needs a new admission.
    DELETE FROM _left_out l WHERE l.queue_id = q.id AND l.relation = source AND l.reason = 'admitted'
        AND NOT EXISTS (SELECT FROM _left_out_tables(q) t WHERE t.source = _unregister_capture.source AND t.why = 'uncaptured');
    PERFORM _leave_out(q.id, source, 'uncaptured');
    PERFORM _admit_partition(q, source) WHERE was_captured; -- A captured parent has been sending its rows too.
END $$;

CREATE OR REPLACE FUNCTION rowpost.uncapture(queue text, source regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '2s' AS $$
BEGIN
    PERFORM _take_back_rights(relation, rights) FROM _unregister_capture(queue, source);
EXCEPTION WHEN lock_not_available THEN
    RAISE lock_not_available USING MESSAGE = format('a long transaction is using table %s, so uncapture gave up', source),
        HINT = 'Try again when it has ended; pg_stat_activity shows it.';
END $$;

COMMENT ON FUNCTION rowpost.uncapture IS
    'Removes the triggers of a table or view; queued events stay. With a NULL source, forgets the captured tables that were dropped.';
