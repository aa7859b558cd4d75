-- Generates the PL/pgSQL that inserts one pending event. docs/ARCHITECTURE.md shows the result, under "Capture".
--
-- The pending table is split into segments, and a sequence, the pointer, holds the number ("slot") of the one to write to.
-- Each segment has its own INSERT, so the plans are cached and only the one that runs takes a lock. That INSERT reads the
-- pointer again once it has the lock, so it never writes to a segment that claims have stopped reading. If it inserts
-- nothing, the event goes to the segments' parent table.
--
-- The code needs the variables event_id, slot, hash, op, key, image, was and context.
CREATE OR REPLACE FUNCTION rowpost._insert_sql(q rowpost._queue, capture_id integer, indent integer) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    pointer constant text := quote_literal('rowpost._pointer_' || q.id);
    columns constant text := 'id, key_hash, txid, capture_id, size, lane, op, key, image, was, context';
    event constant text := _fill('event_id, hash, txid_current(), {capture_id},
        pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
        abs(hash % {lanes}), op, key, image, was, context',
        jsonb_build_object('capture_id', quote_nullable(capture_id), 'lanes', q.lanes));
BEGIN
    RETURN replace(E'IF current_setting(''rowpost.context'', true) <> '''' THEN\n    context := _context();\nEND IF;\n'
        || format(E'event_id := _next_event_id();\nslot := pg_sequence_last_value(%s);\nIF ', pointer)
        || string_agg(format(E'slot = %s THEN\n    INSERT INTO rowpost._pending_%s_%1$s (%3$s)\n    SELECT %4$s\n'
            '    WHERE pg_sequence_last_value(%5$s) = %1$s;', s.slot, q.id, columns, event, pointer), E'\nELSIF ' ORDER BY s.slot)
        || format(E'\nELSE\n    FOUND := false;\nEND IF;\nIF NOT FOUND THEN\n    INSERT INTO rowpost._pending_%s (%s, part)\n'
            '    VALUES (%s, _current_part(%s));\nEND IF;', q.id, columns, event, pointer), E'\n', E'\n' || repeat(' ', indent))
    FROM _segment s WHERE s.queue_id = q.id AND s.kind = 'pending';
END $$;

-- Generates again all functions that name a queue's segments.
CREATE OR REPLACE FUNCTION rowpost._generate_writers(q rowpost._queue) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    PERFORM _generate_emit(q), _generate_timers(q), _generate_next_events(q);
    PERFORM _refresh_capture(id) FROM _capture WHERE queue_id = q.id AND active;
    PERFORM _generate_capture(c) FROM _capture c JOIN pg_class ON pg_class.oid = c.source WHERE queue_id = q.id AND active;
END $$;
