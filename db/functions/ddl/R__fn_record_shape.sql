-- Stores a table's names and types if they have changed. A column keeps its id through renames and restores.
CREATE OR REPLACE FUNCTION rowpost._record_shape(c rowpost._capture) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET quote_all_identifiers = off AS $$
DECLARE
    previous constant jsonb := (SELECT shape FROM _shape WHERE capture_id = c.id ORDER BY id DESC LIMIT 1);
    last_id constant integer := (
        SELECT coalesce(max((col ->> 'id')::integer), 0) FROM _shape, jsonb_array_elements(shape -> 'columns') col WHERE capture_id = c.id);
    same_numbers constant boolean := previous -> 'oid' = c.observed -> 'oid';
    names constant text[] := ARRAY(SELECT col ->> 'name' FROM jsonb_array_elements(previous -> 'columns') col);
    numbers constant smallint[] := ARRAY(SELECT col ->> 'attnum' FROM jsonb_array_elements(previous -> 'columns') col);
    present constant text[] := _column_names(c.source);
    today jsonb;
    first_seq bigint := 0;
BEGIN
    WITH columns AS (
        SELECT a.*, coalesce((old ->> 'id')::integer, last_id + count(*) FILTER (WHERE old IS NULL) OVER (ORDER BY attnum)) AS id
        FROM pg_attribute a LEFT JOIN jsonb_array_elements(previous -> 'columns') WITH ORDINALITY known (old, place)
            ON place = CASE
                WHEN same_numbers THEN array_position(numbers, attnum)
                WHEN attname = ANY (names) THEN array_position(names, attname::text)
                -- It was renamed since a restore, or in the table that has taken this one's place.
                WHEN names[attnum] <> ALL (present) AND previous -> 'columns' -> (attnum - 1) ->> 'sql' = format_type(atttypid, atttypmod)
                    THEN attnum END
        WHERE attrelid = c.source AND attnum > 0 AND NOT attisdropped
    )
    SELECT jsonb_build_object('oid', r.oid, 'schema', n.nspname, 'table', r.relname,
        'key', ARRAY(SELECT id FROM columns WHERE attname = ANY (c.key_names) ORDER BY array_position(c.key_names, attname::text)),
        'columns', ARRAY(
            SELECT jsonb_build_object('id', id, 'attnum', attnum, 'name', attname, 'sql', format_type(atttypid, atttypmod),
                'base_sql', _portable_type(atttypid, atttypmod), 'captured', attname = ANY (c.known_columns),
                'virtual', attgenerated = 'v', 'type', _describe_type(atttypid))
            FROM columns ORDER BY attnum))
    || CASE WHEN _is_view(c) THEN '{"view": true}' WHEN c.observed ? 'has_children' THEN '{"has_children": true}' ELSE '{}' END::jsonb
    INTO today FROM pg_class r JOIN pg_namespace n ON n.oid = r.relnamespace WHERE r.oid = c.source;

    IF today = previous THEN
        RETURN;
    ELSIF previous IS NOT NULL THEN
        -- The new types apply from about the first event whose transaction is no older than the DDL.
        EXECUTE format($sql$
            SELECT coalesce(min(id), nextval('rowpost._event_id')) FROM (
                SELECT id, capture_id, txid FROM _pending_%1$s UNION ALL SELECT id, capture_id, txid FROM _parked_%1$s WHERE NOT replayed
            ) undelivered WHERE capture_id = $1 AND txid >= $2 AND id > $3
            $sql$, c.queue_id) INTO first_seq USING c.id,
            (SELECT max(_full_xid(version)::text::bigint) FROM _type_versions(c.source) version WHERE same_numbers),
            (SELECT max(s.first_seq) FROM _shape s WHERE capture_id = c.id);
    END IF;
    INSERT INTO _new_copy (capture_id, is_renamed) SELECT c.id, true
    WHERE (today -> 'schema', today -> 'table') <> (previous -> 'schema', previous -> 'table') ON CONFLICT DO NOTHING;
    INSERT INTO _shape (capture_id, first_seq, shape) VALUES (c.id, first_seq, today);
END $$;
