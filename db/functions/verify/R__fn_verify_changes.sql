-- For cutover --live: finds what has changed in a queue's tables since an earlier reading, from the queue's own events. A reading
-- has a snapshot, and an event is new if that snapshot doesn't see its transaction. So a late commit is never passed over.

-- The snapshot, and the state of the queue's history. A claim that began before history turned to another segment may still
-- write to the old one, so a segment counts as closed only after a minute.
CREATE OR REPLACE FUNCTION rowpost._verify_reading(queue text) RETURNS jsonb
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{operator,admin,worker}');
BEGIN
    RETURN jsonb_build_object(
        'snapshot', txid_current_snapshot()::text,
        'segments', (
            SELECT jsonb_object_agg(slot, jsonb_build_object(
                'file', pg_relation_filenode(format('_history_%s_%s', q.id, slot)),
                'version', xmin::text,
                'closed', slot <> q.history_slot AND turned_at < now() - interval '1 minute'))
            FROM _segment WHERE queue_id = q.id AND kind = 'history'));
END $$;

-- The segments of history that may have got events since a reading, with their files at that reading.
CREATE OR REPLACE FUNCTION rowpost._history_since(q rowpost._queue, since jsonb) RETURNS TABLE (segment regclass, file oid)
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT format('_history_%s_%s', q.id, s.slot)::regclass, (was ->> 'file')::oid
    FROM _segment s, jsonb_extract_path(since, 'segments', s.slot::text) was
    WHERE s.queue_id = q.id AND s.kind = 'history' AND NOT (was -> 'closed' = 'true' AND was ->> 'version' = s.xmin::text)
$$;

-- False if history has lost a segment that may have got events since a reading. Call it after the events have been read.
CREATE OR REPLACE FUNCTION rowpost._verify_has_events(queue text, since jsonb) RETURNS boolean
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{operator,admin,worker}');
BEGIN
    RETURN NOT EXISTS (SELECT FROM _history_since(q, since) WHERE pg_relation_filenode(segment) <> file);
END $$;

-- The query for all undelivered events, and for those in history that are new since a reading. It locks their tables first,
-- because a query whose snapshot is older than a TRUNCATE would find an event neither there nor in history.
CREATE OR REPLACE FUNCTION rowpost._events_since_sql(q rowpost._queue, since jsonb) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    columns constant text := 'capture_id, txid, op, key, image, backfill_id';
BEGIN
    EXECUTE format('LOCK TABLE _pending_%1$s, _parked_%1$s, _history_%1$s IN ACCESS SHARE MODE', q.id);
    RETURN format('SELECT %2$s, false AS replayed FROM _pending_%1$s UNION ALL SELECT %2$s, replayed FROM _parked_%1$s', q.id, columns) || (
        SELECT string_agg(format(' UNION ALL SELECT %s, replayed FROM %s WHERE NOT txid_visible_in_snapshot(txid, %L)',
            columns, segment, since ->> 'snapshot'), '')
        FROM _history_since(q, since));
END $$;

-- The keys of those events, for some captures. A key has a NULL if its event is older than a change of the key's columns.
CREATE OR REPLACE FUNCTION rowpost._verify_changed_keys(queue text, since jsonb, captures integer[])
RETURNS TABLE (capture_id integer, key text[])
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    events constant text := _events_since_sql(_queue_for(queue, '{operator,admin,worker}'), since);
BEGIN
    RETURN QUERY EXECUTE format($sql$
        SELECT DISTINCT c.id, ARRAY(SELECT e.key -> name FROM unnest(c.key_names) name)
        FROM (%s) e JOIN _capture c ON c.id = e.capture_id WHERE c.id = ANY ($1)
        $sql$, events) USING captures;
END $$;

-- Each capture of the queue. version changes with whatever can change its rows with no event, and causes has its reasons for a repair.
-- has_events says whether every write makes an event that history keeps.
CREATE OR REPLACE FUNCTION rowpost._verify_versions(queue text)
RETURNS TABLE (capture_id integer, version text, causes text[], has_events boolean)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{operator,admin,worker}');
BEGIN
    RETURN QUERY
    SELECT c.id, concat_ws(' ', h.hash, c.xmin, (SELECT p.xmin FROM pg_proc p WHERE p.oid = to_regproc('_capture_' || c.id))),
        ARRAY(SELECT 'cause ' || s.id FROM _suspicion s WHERE s.capture_id = c.id AND s.scope <> 'schema'
            UNION ALL SELECT 'repair ' || r.id FROM _repair r WHERE r.capture_id = c.id AND r.kind = 'repair'),
        h.hash IS NOT NULL AND c.always AND NOT c.key_lost AND q.keep_processed > '0' AND _capture_is_whole(c.id)
    FROM _capture c JOIN pg_class t ON t.oid = c.source
        LEFT JOIN _catalog_hashes(ARRAY(SELECT s.id FROM _capture s WHERE s.queue_id = q.id AND s.active)) h ON h.capture_id = c.id
    WHERE c.queue_id = q.id AND c.active ORDER BY c.id;
END $$;
