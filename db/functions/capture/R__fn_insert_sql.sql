-- PL/pgSQL that inserts one event into the current segment. Each branch is static, so its plan is cached, and only the
-- branch that runs takes a lock. It needs the variables slot, hash, op, key, image and was.
CREATE OR REPLACE FUNCTION rowpost._insert_sql(q rowpost._queue, capture_id integer, event_id_sql text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    rest constant text := format('(id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (%s, hash, txid_current(), clock_timestamp(), %L,
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash %% %s), op, key, image, was);',
        event_id_sql, capture_id, q.lanes);
BEGIN
    RETURN (
        SELECT format(E'slot := pg_sequence_last_value(''rowpost._pointer_%s'');\n    IF ', q.id)
            || string_agg(format(E'slot = %s THEN\n        INSERT INTO rowpost._pending_%s_%1$s %3$s', s.slot, q.id, rest),
                E'\n    ELSIF ' ORDER BY s.slot)
            || format(E'\n    ELSE\n        INSERT INTO rowpost._pending_%s %s\n    END IF;', q.id, rest)
        FROM _segment s WHERE s.queue_id = q.id AND s.kind = 'pending');
END $$;

-- Rewrites all functions that name a queue's segments.
CREATE OR REPLACE FUNCTION rowpost._generate_writers(q rowpost._queue) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    PERFORM _generate_emit(q);
    PERFORM _refresh_capture(id) FROM _capture WHERE queue_id = q.id AND active;
    PERFORM _generate_capture(c) FROM _capture c JOIN pg_class ON pg_class.oid = c.source WHERE queue_id = q.id AND active;
END $$;
