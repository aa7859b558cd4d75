-- For the postgres sink, inside the claim that holds these keys' lanes. An event from before a change of type may have values that the
-- copy no longer takes, so its row is queued again as it is now. keys has the texts of one key after another.
-- Returns whether each row is queued or gone, false if some have to be tried again, and NULL if it can't be done.
CREATE OR REPLACE FUNCTION rowpost._resend_rows(queue text, first_schema text, first_name text, keys text[]) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off SET jit = off
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
SET bytea_output = 'hex' SET lc_monetary = 'C' SET array_nulls = on SET enable_seqscan = off SET lock_timeout = '200ms' AS $$
DECLARE
    c constant _capture := (SELECT s FROM _captured_as(queue, first_schema, first_name) s);
    width constant integer := cardinality(c.key_names);
BEGIN
    IF c.id IS NULL OR _is_view(c) THEN
        RETURN NULL;
    END IF;
    EXECUTE format('SELECT FROM %s LIMIT 0', _table_sql(c.source));
    IF EXISTS (SELECT FROM _source_columns(queue, first_schema, first_name) WHERE NOT is_current) THEN
        RETURN false;
    END IF;
    RETURN (
        SELECT skipped = '[]' FROM _queue_rows(c,
            format('FROM %s WHERE EXISTS (SELECT FROM %s WHERE %s)', _table_sql(c.source), _keys_sql(c, false), _has_key_sql(c, false)),
            (SELECT jsonb_agg(keys[start : start + width - 1]) FROM generate_series(1, cardinality(keys), width) start), NULL));
EXCEPTION
    WHEN lock_not_available OR transaction_rollback THEN
        RETURN false;
    WHEN data_exception OR insufficient_privilege THEN
        RETURN NULL; -- The key itself has an old value, or row-level security hides rows.
END $$;
