-- For cutover: a text that changes with every write and every DDL on the queue's tables, and the open transactions that have
-- written to any of the application's tables outside except_schemas. Writes to other queues change the text too. It says nothing about
-- what has been delivered.
DROP FUNCTION IF EXISTS rowpost._write_state(text);
CREATE OR REPLACE FUNCTION rowpost._write_state(queue text, except_schemas text[], OUT version text, OUT writers text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q _queue := _queue_for(queue, '{operator,admin,worker}');
BEGIN
    version := concat(pg_sequence_last_value('_event_id'), ' ', (SELECT sum(fingerprint) FROM _installation i, _fingerprints(q.id, NULL, i.version)));
    SELECT string_agg(DISTINCT coalesce('process ' || l.pid, 'a prepared transaction'), ', ') INTO writers
    FROM pg_locks l LEFT JOIN pg_class r ON r.oid = l.relation LEFT JOIN pg_namespace n ON n.oid = r.relnamespace
    WHERE l.database = (SELECT oid FROM pg_database WHERE datname = current_database()) AND CASE
        -- Whoever creates a table locks its schema.
        WHEN l.locktype = 'object'
            THEN l.classid = 'pg_namespace'::regclass AND l.objid IN (SELECT oid FROM pg_namespace WHERE nspname !~ '^(pg_.*|rowpost)$' AND nspname <> ALL (except_schemas))
        -- A reader of large objects has this lock too, but no transaction id.
        WHEN r.oid = 'pg_largeobject'::regclass
            THEN l.mode = 'RowExclusiveLock' AND l.virtualtransaction IN (SELECT virtualtransaction FROM pg_locks WHERE locktype = 'transactionid')
        ELSE l.mode IN ('RowExclusiveLock', 'ShareRowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock') AND l.locktype = 'relation'
            AND r.relkind IN ('r', 'p', 'm') AND r.relpersistence <> 't' AND n.nspname <> ALL ('{rowpost,pg_catalog}' || except_schemas) END;
END $$;
