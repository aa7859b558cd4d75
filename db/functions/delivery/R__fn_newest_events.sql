-- For rowpost preview: a queue's newest events of any status, each once, with the columns that a claim reads.
CREATE OR REPLACE FUNCTION rowpost._newest_events(queue_id integer, most integer)
RETURNS TABLE (id bigint, key_hash bigint, lane smallint, ctid tid, size integer, capture_id integer, txid bigint, captured_at timestamptz,
    op "char", key rowpost._image, image rowpost._image, was rowpost._image, context text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
BEGIN
    PERFORM _queue_for(q.name, '{operator,admin,worker}') FROM _queue q WHERE q.id = queue_id;
    RETURN QUERY EXECUTE format($sql$
        SELECT * FROM (
            SELECT %2$s FROM _pending_%1$s
            UNION ALL SELECT %2$s FROM _parked_%1$s WHERE NOT replayed
            UNION ALL SELECT %2$s FROM _history_%1$s WHERE NOT replayed
            ORDER BY id DESC LIMIT $1
        ) newest ORDER BY id
        $sql$, queue_id, 'id, key_hash, lane, ctid, size, capture_id, txid, captured_at, op, key, image, was, context') USING most;
END $$;
