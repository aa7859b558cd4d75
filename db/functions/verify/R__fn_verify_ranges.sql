-- For verify: reads a captured table by ranges of keys. A NULL bound means no limit on that side.

CREATE OR REPLACE FUNCTION rowpost._range_sql(c rowpost._capture, after text[], last text[]) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT concat_ws(' AND ', 'true', CASE WHEN after IS NOT NULL THEN _compare_sql(c, '>', after) END,
        CASE WHEN last IS NOT NULL THEN _compare_sql(c, '<=', last) END)
$$;

CREATE OR REPLACE FUNCTION rowpost._order_sql(c rowpost._capture) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT string_agg(format('new.%I', name), ', ' ORDER BY place) FROM _key_columns(c)
$$;

-- The last key of the next "size" rows, if there are that many. It applies the filter, so it never reveals the key of a row that
-- isn't captured.
CREATE OR REPLACE FUNCTION rowpost._verify_next(capture integer, after text[], size integer) RETURNS TABLE (last text[])
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off SET jit = off
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
SET bytea_output = 'hex' SET lc_monetary = 'C' SET array_nulls = on
SET enable_seqscan = off SET enable_bitmapscan = off SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    c constant _capture := _capture_to_verify(capture);
BEGIN
    RETURN QUERY EXECUTE format('SELECT %s FROM (SELECT %s FROM %s WHERE %s AND %s ORDER BY %2$s OFFSET $1 LIMIT 1) new',
        _key_sql(c), _order_sql(c), _table_sql(c.source), _range_sql(c, after, NULL), _filter_sql(c)) USING size - 1;
END $$;

-- The digest of a range, over some captured columns.
CREATE OR REPLACE FUNCTION rowpost._verify_digest(capture integer, after text[], last text[], columns text[], most bigint)
RETURNS TABLE (total bigint, bytes bigint, hashes numeric)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off SET jit = off
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
SET bytea_output = 'hex' SET lc_monetary = 'C' SET array_nulls = on
SET enable_seqscan = off SET enable_bitmapscan = off SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    c constant _capture := _capture_with_columns(capture, columns);
BEGIN
    RETURN QUERY EXECUTE _verify_digest_sql(format('SELECT ROW(%s)::text FROM %s WHERE %s AND %s LIMIT %s',
        (SELECT string_agg(format('new.%I', name), ', ') FROM unnest(columns) name),
        _table_sql(c.source), _range_sql(c, after, last), _filter_sql(c), most));
END $$;

CREATE OR REPLACE FUNCTION rowpost._verify_rows(capture integer, after text[], last text[]) RETURNS TABLE (version xid, image bytea)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off SET jit = off
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
SET bytea_output = 'hex' SET lc_monetary = 'C' SET array_nulls = on
SET enable_seqscan = off SET enable_bitmapscan = off SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    c constant _capture := _followed(_capture_to_verify(capture));
BEGIN
    RETURN QUERY EXECUTE format('SELECT new.xmin, %s FROM %s WHERE %s AND %s ORDER BY %s',
        _send_sql(_image_sql(c)), _table_sql(c.source), _range_sql(c, after, last), _filter_sql(c), _order_sql(c));
END $$;
