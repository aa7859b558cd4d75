-- Pieces of the queries that read a captured table. The table's alias is always "new", as in a trigger's condition.

CREATE OR REPLACE FUNCTION rowpost._table_sql(source regclass) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT CASE relkind WHEN 'p' THEN '' ELSE 'ONLY ' END || source::text || ' new' FROM pg_class WHERE oid = source
$$;

CREATE OR REPLACE FUNCTION rowpost._image_sql(c rowpost._capture) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN format('((# new.*)%s)', _pick_sql(c));
END $$;

-- The key as an array of each value's text. format calls the type's output function, and never a user's cast. With no key, a backfill
-- goes by the rows' places in their files.
CREATE OR REPLACE FUNCTION rowpost._key_sql(c rowpost._capture) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT format('ARRAY[%s]', string_agg(format('format(''%%s'', new.%I)', name), ', '))
    FROM unnest(CASE WHEN _has_key(c) THEN c.key_names ELSE '{ctid,tableoid}' END) name
$$;

-- The condition that a row's key is =, > or <= the key with these texts.
CREATE OR REPLACE FUNCTION rowpost._compare_sql(c rowpost._capture, comparison text, texts text[]) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF NOT _has_key(c) THEN
        RETURN format('new.ctid %s %L::tid', comparison, texts[1]) || CASE comparison WHEN '=' THEN format(' AND new.tableoid = %L', texts[2]) ELSE '' END;
    END IF;
    RETURN (
        WITH sides AS (
            SELECT place, operators, format('new.%I::%s', name, type) AS mine, format('%L::%s', texts[place], type) AS other
            FROM _key_columns(c)
        ), tests AS (
            SELECT *, format('%s OPERATOR(%s.%s) %s', mine, operators, left(comparison, 1), other) AS decides,
                format('%s OPERATOR(%s.=) %s', mine, operators, other) AS ties
            FROM sides
        )
        SELECT CASE
            WHEN comparison = '=' THEN string_agg(ties, ' AND ')
            WHEN count(DISTINCT operators::oid) = 1 THEN format('(%s) OPERATOR(%s.%s) (%s)',
                string_agg(mine, ', ' ORDER BY place), min(operators::text), comparison, string_agg(other, ', ' ORDER BY place))
            -- A row comparison takes all its operators from one schema.
            ELSE min(format('%s OPERATOR(%s.%s=) %s', mine, operators, left(comparison, 1), other)) FILTER (WHERE place = 1)
                || ' AND ' || string_agg(format('(%s OR %s AND ', decides, ties), '' ORDER BY place)
                || (comparison = '<=')::text || repeat(')', count(*)::integer) END
        FROM tests);
END $$;

-- A statement that queues an event for each image that a query returns. id_sql and was_sql may use the query's other columns.
CREATE OR REPLACE FUNCTION rowpost._enqueue_sql(
    c rowpost._capture, op "char", images text, backfill_id bigint DEFAULT NULL, id_sql text DEFAULT '_next_event_id()',
    was_sql text DEFAULT 'NULL::_image')
RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN format($sql$
        INSERT INTO %s (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was, context, backfill_id, part)
        SELECT %s, hash, txid_current(), clock_timestamp(), %s, pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
            abs(hash %% %s), %L, image & %L::text[], image, was, context, %L, %L
        FROM (SELECT *, %s AS hash, %s AS was FROM (SELECT * FROM (%s) given OFFSET 0) images (image) OFFSET 0) hashed,
            _context() context
        $sql$, _current_segment(c.queue_id), id_sql, c.id, (SELECT lanes FROM _queue WHERE id = c.queue_id), op, c.key_names,
        backfill_id, _current_part(('_pointer_' || c.queue_id)::regclass), _hash_sql(c, 'image'), was_sql, images);
END $$;
