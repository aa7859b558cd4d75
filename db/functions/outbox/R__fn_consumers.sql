-- Records that the queue has a consumer now. The advisory lock shows the janitor when this transaction began to use the segments, so
-- that it waits for it as it does for a claim: see _blockers.
CREATE OR REPLACE FUNCTION rowpost._note_consumer(queue_id integer) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    received constant regclass := '_received_' || queue_id;
BEGIN
    PERFORM pg_advisory_xact_lock_shared('_received'::regtype::oid::integer, extract(epoch FROM now())::bigint::oid::integer);
    -- It is a write, so an idle consumer does it only now and then.
    PERFORM setval(received, _epoch_seconds()) WHERE (pg_sequence_last_value(received) > _epoch_seconds() - 10) IS NOT TRUE;
END $$;

CREATE OR REPLACE FUNCTION rowpost._epoch_seconds() RETURNS bigint
LANGUAGE sql
RETURN extract(epoch FROM clock_timestamp())::bigint;

-- Whether consumers take the queue's events. A worker that has delivered it since has taken over.
CREATE OR REPLACE FUNCTION rowpost._has_consumers(queue_id integer) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN (pg_sequence_last_value(('_received_' || queue_id)::regclass) + 60
        > coalesce(pg_sequence_last_value(('_moved_' || queue_id)::regclass), 0)) IS TRUE;
END $$;
