-- For verify and repair: a captured table by lists of keys, each a JSON array of texts. With by_text, a key matches only
-- a row whose key has the same text, since the copy keeps 'a' and 'A' apart even if the source doesn't.

-- The relation k (n, texts, c1, c2, ...): a key's position from 0, its texts as an event has them, and its values.
-- They are literals of the base types, because a cast from text could run a user's function as the definer.
CREATE OR REPLACE FUNCTION rowpost._keys_sql(c rowpost._capture, keys jsonb, by_text boolean) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    types constant text[] := ARRAY(
        SELECT format_type((_base_type(a.atttypid, -1)).type, -1)
        FROM unnest(c.key_names) WITH ORDINALITY k (name, place) JOIN pg_attribute a ON a.attrelid = c.source AND a.attname = k.name
        ORDER BY place);
BEGIN
    RETURN (
        SELECT format('(SELECT *, ARRAY[%s] AS texts FROM (VALUES %s) given (n, %s)) k',
            string_agg(format(CASE WHEN by_text THEN 't%s' ELSE 'format(''%%s'', c%s)' END, place), ', '),
            (SELECT string_agg(format('(%s, %s)', n - 1, (
                SELECT string_agg(format('%L::text, %1$L::%s', key ->> (i - 1), types[i]), ', ') FROM generate_subscripts(types, 1) i)), ', ')
            FROM jsonb_array_elements(keys) WITH ORDINALITY e (key, n)),
            string_agg(format('t%s, c%1$s', place), ', '))
        FROM generate_subscripts(types, 1) place);
END $$;

-- The condition that the row "new" passes the filter and has the key of k.
CREATE OR REPLACE FUNCTION rowpost._has_key_sql(c rowpost._capture, by_text boolean) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT concat_ws(' AND ', string_agg(format('new.%I::%s OPERATOR(%s.=) k.c%s::%2$s', name, type, operators, place), ' AND '),
        CASE WHEN by_text THEN _key_sql(c) || ' COLLATE "C" = k.texts' END, _filter_sql(c))
    FROM _key_columns(c)
$$;

-- For each key in turn its row, or no version and the key alone.
CREATE OR REPLACE FUNCTION rowpost._verify_find(capture integer, keys jsonb, by_text boolean) RETURNS TABLE (version xid, image bytea)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off SET jit = off
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
SET bytea_output = 'hex' SET lc_monetary = 'C' SET array_nulls = on AS $$
DECLARE
    c constant _capture := _followed(_capture_to_verify(capture));
BEGIN
    RETURN QUERY EXECUTE format(
        'SELECT new.xmin, CASE WHEN new.ctid IS NULL THEN %s ELSE %s END FROM %s LEFT JOIN %s ON %s ORDER BY k.n',
        _send_sql('_image_of($1, k.texts)'), _send_sql(_image_sql(c)), _keys_sql(c, keys, by_text), _table_sql(c.source),
        _has_key_sql(c, by_text)) USING c.key_names;
END $$;

CREATE OR REPLACE FUNCTION rowpost._verify_absent(capture integer, keys jsonb, by_text boolean) RETURNS TABLE (n integer)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off SET jit = off
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
SET bytea_output = 'hex' SET lc_monetary = 'C' SET array_nulls = on AS $$
DECLARE
    c constant _capture := _capture_to_verify(capture);
BEGIN
    RETURN QUERY EXECUTE format('SELECT k.n FROM %s WHERE NOT EXISTS (SELECT FROM %s WHERE %s)',
        _keys_sql(c, keys, by_text), _table_sql(c.source), _has_key_sql(c, by_text));
END $$;

-- The keys that have undelivered events, with the first of them, and whether one has failed.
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
        SELECT n, min(id), bool_or(failed)
        FROM (SELECT n, %s AS key_hash FROM (SELECT n, _image_of($1, texts) AS image FROM %s OFFSET 0) images OFFSET 0) wanted
        JOIN (
            SELECT id, key_hash, false AS failed FROM _pending_%s
            UNION ALL
            SELECT id, key_hash, status = 'failed' FROM _parked_%3$s
        ) undelivered USING (key_hash)
        GROUP BY n
        $sql$, _hash_sql(c, 'image'), _keys_sql(c, keys, by_text), c.queue_id) USING c.key_names;
END $$;

-- Tells verify whether a worker is getting nearer to an event that it waits for, and nothing else.
CREATE OR REPLACE FUNCTION rowpost._verify_pending(capture integer, up_to bigint) RETURNS bigint
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    pending bigint;
BEGIN
    EXECUTE format('SELECT count(*) FROM _pending_%s WHERE id <= $1', (_capture_to_verify(capture)).queue_id) INTO pending USING up_to;
    RETURN pending;
END $$;
