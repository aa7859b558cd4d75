-- For verify and repair: reads a captured table by a list of keys, each a JSON array of texts. With by_text, a key matches only a
-- row whose key has the same text, because the copy may keep 'a' and 'A' apart even if the source doesn't.

-- The keys in $1 as a relation k (n, texts, c1, c2, ...): a position from 0, the texts as an event has them, and the
-- values. jsonb_to_record calls the base types' input functions, where a cast could run a user's code as the definer.
CREATE OR REPLACE FUNCTION rowpost._keys_sql(c rowpost._capture, by_text boolean) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT format($sql$(
        SELECT (n - 1)::integer AS n, ARRAY[%s] AS texts, typed.*
        FROM jsonb_array_elements($1) WITH ORDINALITY given (key, n), jsonb_to_record(jsonb_object(ARRAY[%s])) typed (%s)
        ) k$sql$,
        string_agg(CASE WHEN by_text THEN given ELSE format('format(%L, c%s::%s)', '%s', place, type) END, ', ' ORDER BY place),
        string_agg(format('%L, %s', 'c' || place, given), ', '),
        -- As jsonb the text would stay a string, so _has_key_sql is left to cast it.
        string_agg(format('c%s %s', place, CASE type WHEN 'jsonb' THEN 'text' ELSE type END), ', '))
    FROM unnest(c.key_names) WITH ORDINALITY k (name, place) JOIN pg_attribute a ON a.attrelid = c.source AND a.attname = k.name,
        format_type((_base_type(a.atttypid, -1)).type, -1) type, format('key ->> %s', place - 1) given
$$;

-- The condition that the row "new" passes the filter and has the key of k.
CREATE OR REPLACE FUNCTION rowpost._has_key_sql(c rowpost._capture, by_text boolean) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT concat_ws(' AND ', string_agg(format('new.%I::%s OPERATOR(%s.=) k.c%s::%2$s', name, type, operators, place), ' AND '),
        CASE WHEN by_text THEN _key_sql(c) || ' COLLATE "C" = k.texts' END, _filter_sql(c))
    FROM _key_columns(c)
$$;

-- Returns each key's row, in order. For a key with no row, version is NULL and the image has only the key.
CREATE OR REPLACE FUNCTION rowpost._verify_find(capture integer, keys jsonb, by_text boolean) RETURNS TABLE (version xid, image bytea)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off SET jit = off
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
SET bytea_output = 'hex' SET lc_monetary = 'C' SET array_nulls = on AS $$
DECLARE
    c constant _capture := _followed(_capture_to_verify(capture));
BEGIN
    RETURN QUERY EXECUTE format(
        'SELECT new.xmin, CASE WHEN new.ctid IS NULL THEN %s ELSE %s END FROM %s LEFT JOIN %s ON %s ORDER BY k.n',
        _send_sql('_image_of($2, k.texts)'), _send_sql(_image_sql(c)), _keys_sql(c, by_text), _table_sql(c.source),
        _has_key_sql(c, by_text)) USING keys, c.key_names;
END $$;

CREATE OR REPLACE FUNCTION rowpost._verify_absent(capture integer, keys jsonb, by_text boolean) RETURNS TABLE (n integer)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off SET jit = off
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
SET bytea_output = 'hex' SET lc_monetary = 'C' SET array_nulls = on AS $$
DECLARE
    c constant _capture := _capture_to_verify(capture);
BEGIN
    RETURN QUERY EXECUTE format('SELECT k.n FROM %s WHERE NOT EXISTS (SELECT FROM %s WHERE %s)',
        _keys_sql(c, by_text), _table_sql(c.source), _has_key_sql(c, by_text)) USING keys;
END $$;

-- The keys that have undelivered events, with the first such event and whether one has failed. A pending event of a kind that
-- repair queues ('r' or 'd') replaces failed ones, so verify waits for that event instead.
CREATE OR REPLACE FUNCTION rowpost._verify_undelivered(capture integer, keys jsonb, by_text boolean)
RETURNS TABLE (n integer, first_id bigint, failed boolean)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off SET jit = off
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
SET bytea_output = 'hex' SET lc_monetary = 'C' SET array_nulls = on
SET enable_nestloop = off AS $$
DECLARE
    c constant _capture := _capture_to_verify(capture);
BEGIN
    RETURN QUERY EXECUTE format($sql$
        SELECT n, coalesce(min(id) FILTER (WHERE repairs), min(id)), bool_or(failed) AND NOT bool_or(repairs)
        FROM (SELECT n, %s AS key_hash FROM (SELECT n, _image_of($2, texts) AS image FROM %s OFFSET 0) images OFFSET 0) wanted
        JOIN (
            SELECT id, key_hash, false AS failed, op IN ('r', 'd') AS repairs FROM _pending_%s
            UNION ALL
            SELECT id, key_hash, status = 'failed', status = 'pending' AND op IN ('r', 'd') FROM _parked_%3$s
        ) undelivered USING (key_hash)
        GROUP BY n
        $sql$, _hash_sql(c, 'image'), _keys_sql(c, by_text), c.queue_id) USING keys, c.key_names;
END $$;

-- How many events are pending up to this id. Verify uses it only to see whether a worker is making progress.
CREATE OR REPLACE FUNCTION rowpost._verify_pending(capture integer, up_to bigint) RETURNS bigint
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    pending bigint;
BEGIN
    EXECUTE format($sql$
        SELECT (SELECT count(*) FROM _pending_%1$s WHERE id <= $1) + count(*) FROM _parked_%1$s WHERE id <= $1 AND status IN ('pending', 'held')
        $sql$, (_capture_to_verify(capture)).queue_id) INTO pending USING up_to;
    RETURN pending;
END $$;
