-- For rowpost preview: a queue's newest events of any status, each once, with images in the form of _send_utf8. The images are
-- NULL for an event that can't be converted, or is over 16 MB.
CREATE OR REPLACE FUNCTION rowpost._newest_events(queue text, most integer)
RETURNS TABLE (id bigint, capture_id integer, op text, txid bigint, micros bigint, key bytea, image bytea, was bytea, context bytea)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
BEGIN
    RETURN QUERY EXECUTE format($sql$
        SELECT id, capture_id, op::text, txid, (extract(epoch FROM captured_at) * 1000000)::bigint, _send_utf8(key),
            CASE WHEN size <= 16 << 20 AND _is_portable(was, context) THEN _send_utf8(image) END, CASE WHEN size <= 16 << 20 THEN _send_utf8(was) END,
            CASE WHEN _is_portable(NULL, context) THEN convert_to(context, 'UTF8') END
        FROM (
            SELECT * FROM (
                SELECT %2$s FROM _pending_%1$s
                UNION ALL SELECT %2$s FROM _parked_%1$s WHERE NOT replayed UNION ALL SELECT %2$s FROM _history_%1$s WHERE NOT replayed
            ) every ORDER BY id DESC LIMIT $1
        ) newest ORDER BY id
    $sql$, (_queue_for(queue, '{operator,admin,worker}')).id, 'id, capture_id, op, txid, captured_at, size, key, image, was, context')
        USING most;
END $$;
