-- A queue's segments of one kind, pending or history. The pending ones include their parent table, whose slot is NULL.
CREATE OR REPLACE FUNCTION rowpost._segments(q rowpost._queue, of_kind text)
RETURNS TABLE (slot smallint, relation regclass, bytes bigint, is_current boolean, is_sealed boolean, turned_at timestamptz)
LANGUAGE sql SET search_path = pg_catalog, rowpost, pg_temp AS $$
    WITH own AS (SELECT slot, turned_at FROM _segment WHERE queue_id = q.id AND kind = of_kind)
    SELECT s.slot, t, pg_relation_size(t) + coalesce(pg_relation_size(nullif(r.reltoastrelid, 0)), 0),
        s.slot IS NOT DISTINCT FROM (
            SELECT slot FROM own
            WHERE slot = CASE of_kind WHEN 'history' THEN q.history_slot ELSE (SELECT pg_sequence_last_value(('_pointer_' || q.id)::regclass)) END),
        of_kind = 'pending' AND EXISTS (SELECT FROM _seal WHERE queue_id = q.id AND s.slot = ANY (sealed_slots)), s.turned_at
    FROM (TABLE own UNION ALL SELECT NULL, NULL WHERE of_kind = 'pending') s
    CROSS JOIN to_regclass(concat_ws('_', '', of_kind, q.id, s.slot)) t JOIN pg_class r ON r.oid = t
$$;

CREATE OR REPLACE FUNCTION rowpost._has_events(segment regclass) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off AS $$
DECLARE
    any_event boolean;
BEGIN
    EXECUTE format('SELECT true FROM ONLY %s ORDER BY lane DESC, id DESC LIMIT 1', segment) INTO any_event;
    RETURN any_event IS NOT NULL;
END $$;

-- The key of the advisory lock that is taken to alter a queue's segments.
CREATE OR REPLACE FUNCTION rowpost._segments_lock(queue_id integer) RETURNS bigint
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT 'rowpost._segment'::regclass::oid::bigint << 31 | queue_id
$$;
