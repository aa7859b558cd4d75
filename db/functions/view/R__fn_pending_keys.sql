-- What a build step needs to know of its queue's pending events.

-- A FROM item with a queue's pending events. As a claim does, it leaves out the segments and parts that are sealed.
CREATE OR REPLACE FUNCTION rowpost._open_pending_sql(queue integer) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    parent constant text := '_pending_' || queue;
    tables constant text[] := _unsealed_segments(queue);
BEGIN
    RETURN CASE WHEN tables = '{}' THEN parent ELSE (
        SELECT format('(%s) pending', string_agg(format('(SELECT %s AS lane, id, capture_id, key FROM ONLY %s ORDER BY 1, 2)', lane, source), ' UNION ALL '))
        FROM (
            SELECT 'lane', segment FROM unnest(tables) segment WHERE segment <> parent
            UNION ALL
            SELECT 'abs(lane)', parent || ' WHERE part ' || coalesce('= ' || part, 'IS NULL')
            FROM _seal, unnest(open_parts || NULL::bigint) part WHERE queue_id = queue
        ) open (lane, source)) END;
END $$;

-- Reads at most so many of a queue's pending events. If it has fewer, "keys" has the texts of this view's keys among them, as the
-- names of an image. Otherwise is_long is true.
CREATE OR REPLACE FUNCTION rowpost._pending_keys(c rowpost._capture, most integer, OUT is_long boolean, OUT keys rowpost._image)
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    images _image[];
BEGIN
    EXECUTE format('SELECT count(*) = $2, array_agg(key) FILTER (WHERE capture_id = $1) FROM (SELECT capture_id, key FROM %s ORDER BY lane, id LIMIT $2) few',
        _open_pending_sql(c.queue_id)) INTO is_long, images USING c.id, most;
    keys := _image_of(ARRAY(
        SELECT CASE cardinality(c.key_names) WHEN 1 THEN image -> c.key_names[1] ELSE ARRAY(SELECT image -> name FROM unnest(c.key_names) name)::text END
        FROM unnest(images) image WHERE NOT is_long AND image ?& c.key_names), NULL);
END $$;

-- The lowest id among a queue's pending events.
CREATE OR REPLACE FUNCTION rowpost._oldest_pending(queue_id integer) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    oldest bigint;
BEGIN
    EXECUTE format('SELECT min((SELECT id FROM %s WHERE lane = l.lane ORDER BY id LIMIT 1)) FROM _lane_%s l', _open_pending_sql(queue_id), queue_id)
        INTO oldest;
    RETURN oldest;
END $$;
