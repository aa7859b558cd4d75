-- For cutover --live: a table with no key is read once for the sum of its rows' hashes. Its events then keep that sum up to date.

-- The expression for the hash of an array of texts. The encoding seeds it, as in _verify_digest_sql.
-- dev.rowpost.move.LogTrigger has the same expression for the copy.
CREATE OR REPLACE FUNCTION rowpost._row_hash_sql(texts text) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT format('hashtextextended((%s)::text COLLATE "C", %s)::numeric', texts, pg_char_to_encoding(getdatabaseencoding()))
$$;

-- The sum over some captured columns, and the snapshot in which it was read.
CREATE OR REPLACE FUNCTION rowpost._verify_row_sum(capture integer, columns text[], OUT total numeric, OUT snapshot text)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off SET jit = off
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
SET bytea_output = 'hex' SET lc_monetary = 'C' SET array_nulls = on AS $$
DECLARE
    c constant _capture := _capture_with_columns(capture, columns);
BEGIN
    EXECUTE format('SELECT coalesce(sum(%s), 0), txid_current_snapshot()::text FROM %s WHERE %s',
        _row_hash_sql((
            SELECT format('ARRAY[%s]::text[]', string_agg(format('CASE WHEN num_nulls(new.%1$I) = 0 THEN concat(new.%1$I) END', name), ', '))
            FROM unnest(columns) name)),
        _table_sql(c.source), _filter_sql(c)) INTO total, snapshot;
END $$;

-- What the transactions that committed between two readings have added to such sums. sums is an array of objects, each with a
-- capture, its columns, and the snapshot of its _verify_row_sum, which has counted the transactions that it sees.
CREATE OR REPLACE FUNCTION rowpost._verify_sum_changes(queue text, since jsonb, until jsonb, sums jsonb)
RETURNS TABLE (capture_id integer, change numeric)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    events constant text := _events_since_sql(_queue_for(queue, '{operator,admin,worker}'), since);
BEGIN
    RETURN QUERY EXECUTE format($sql$
        SELECT s.capture, sum(CASE e.op WHEN 'd' THEN -1 ELSE 1 END * %s)
        FROM (%s) e JOIN jsonb_to_recordset($1) s (capture integer, columns text[], snapshot txid_snapshot) ON s.capture = e.capture_id
        WHERE e.op IN ('c', 'd') AND e.backfill_id IS NULL AND NOT e.replayed AND txid_visible_in_snapshot(e.txid, $3)
            AND NOT txid_visible_in_snapshot(e.txid, $2) AND NOT txid_visible_in_snapshot(e.txid, s.snapshot)
        GROUP BY 1
        $sql$, _row_hash_sql('ARRAY(SELECT e.image -> name FROM unnest(s.columns) name)'), events)
    USING sums, (since ->> 'snapshot')::txid_snapshot, (until ->> 'snapshot')::txid_snapshot;
END $$;
