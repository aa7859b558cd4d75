-- A claim for a sink that keeps transactions locks all lanes and takes one cut: the pending events of whole transactions.
--
-- Transactions are ordered by the id of their last event. One that saw or overwrote another's rows drew that id after the other had
-- committed. So the transactions up to any point in this order take a copy to a state that a reader of the source could have seen.
--
-- The copy commits before the marks do. If the marks are then lost, a smaller claim would set rows back. So a cut is stored before
-- its claim, and goes with that claim's marks.
--
-- A closed cut has some of a backlog. The last cut is open: a claim takes whatever is pending, if that is little and not beyond
-- its last_id. Otherwise the claim makes a plan, whose first cut reaches at least as far.
--
-- A cut only groups the events that are pending. One that commits later, whatever its id, is in the next plan or the open cut.

-- The transaction to which a pending event belongs. "writer" is the 64 bits of the row's xmin.
-- A backfill's row belongs to none: its id alone gives its place among its key's events. A restored event has a txid from another
-- server, which this one may give again. Such a txid is above the row's xmin, and is kept apart by its sign.
CREATE OR REPLACE FUNCTION rowpost._transaction_of(op "char", txid bigint, writer bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN op = 'r' THEN NULL WHEN txid > writer THEN -txid ELSE txid END;

-- The 64 bits of a row's xmin are this number less age(xmin).
CREATE OR REPLACE FUNCTION rowpost._xid_at_age_zero() RETURNS bigint
LANGUAGE sql STABLE
RETURN txid_current() + age(pg_current_xact_id()::xid);

-- A query for the id and the transaction of each pending event. It doesn't read what is sealed.
CREATE OR REPLACE FUNCTION rowpost._pending_transactions_sql(queue_id integer) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT format('WITH open (names) AS MATERIALIZED (SELECT _unsealed_segments(%s)) ', queue_id) || string_agg(
        format('SELECT id, _transaction_of(op, txid, (SELECT _xid_at_age_zero()) - age(xmin)) FROM ONLY %s WHERE %s', name, condition),
        ' UNION ALL ')
    FROM (
        SELECT name, format('(SELECT names = ''{}'' OR %L = ANY (names) FROM open)', name)
        FROM _segment s, format('_pending_%s_%s', s.queue_id, slot) name WHERE s.queue_id = _pending_transactions_sql.queue_id AND kind = 'pending'
        UNION ALL
        SELECT '_pending_' || queue_id, unnest(ARRAY[
            '(SELECT names = ''{}'' FROM open)',
            '(SELECT names <> ''{}'' FROM open) AND part IS NULL',
            format('(SELECT names <> ''{}'' FROM open) AND part = ANY ((SELECT open_parts FROM _seal WHERE queue_id = %s)::bigint[])', queue_id)])
    ) tables (name, condition)
$$;

-- For a worker that has locked all lanes: replaces the cuts by about a thousand at most, each with about "size" events or more.
CREATE OR REPLACE FUNCTION rowpost._plan_cuts(queue text, size integer) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp
SET enable_seqscan = on SET enable_bitmapscan = on SET enable_hashjoin = on SET enable_nestloop = on SET jit = off AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{worker}');
    reach constant bigint := (SELECT min(last_id) FROM _cut WHERE queue_id = q.id);
BEGIN
    DELETE FROM _cut WHERE queue_id = q.id;
    EXECUTE format($sql$
        WITH transactions AS MATERIALIZED (
            SELECT txid, min(id) AS first_id, max(id) AS last_id, count(*) AS events FROM (%s) pending (id, txid)
            GROUP BY txid, CASE WHEN txid IS NULL THEN id END
        ), sizes AS (
            SELECT sum(events)::bigint AS total, greatest($2, sum(events)::bigint / 1000) AS step FROM transactions
        ), ends AS (
            SELECT last_id, upto, row_number() OVER (ORDER BY last_id) AS n
            FROM (SELECT last_id, events, sum(events) OVER (ORDER BY last_id)::bigint AS upto FROM transactions) ordered, sizes
            WHERE upto = total OR (last_id >= $3 AND upto / step > (upto - events) / step) GROUP BY last_id, upto
        ), across AS (
            SELECT generate_series(first_end, last_end) AS n, txid, events FROM (
                SELECT txid, events, width_bucket(first_id - 1, ids) + 1 AS first_end, width_bucket(last_id - 1, ids) AS last_end
                FROM transactions, (SELECT array_agg(last_id ORDER BY last_id) AS ids FROM ends) every_end WHERE first_id < last_id
            ) placed WHERE first_end <= last_end
        )
        INSERT INTO _cut (queue_id, last_id, is_open, events, next_txid, left_out)
        SELECT $1, last_id, false, upto - lag(upto, 1, 0::bigint) OVER (ORDER BY last_id), txid_snapshot_xmax(txid_current_snapshot()),
            txids || ARRAY(SELECT txid_snapshot_xip(txid_current_snapshot()) EXCEPT SELECT txid FROM transactions)
        FROM ends LEFT JOIN (SELECT n, array_agg(txid) AS txids, sum(events) AS events FROM across GROUP BY n) crossing USING (n)
        -- A claim has to step over the events that it leaves out, so no cut goes through a very large transaction.
        WHERE coalesce(crossing.events, 0) <= (SELECT greatest(10 * step, 100000) FROM sizes)
        $sql$, _pending_transactions_sql(q.id)) USING q.id, size, reach;
    INSERT INTO _cut (queue_id, last_id, is_open)
    SELECT q.id, greatest(max(last_id), pg_sequence_last_value('_event_id'), 0) + size, true FROM _cut WHERE queue_id = q.id;
END $$;

-- For the same worker: joins the first closed cuts, until they have "size" events or are all.
CREATE OR REPLACE FUNCTION rowpost._join_cuts(queue text, size bigint) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{worker}');
    joined record;
BEGIN
    SELECT last_id, upto INTO joined FROM (
        SELECT last_id, sum(events) OVER (ORDER BY last_id) AS upto, sum(events) OVER () AS total
        FROM _cut WHERE queue_id = q.id AND NOT is_open
    ) closed WHERE upto >= least(size, total) ORDER BY last_id LIMIT 1;
    DELETE FROM _cut WHERE queue_id = q.id AND last_id < joined.last_id;
    UPDATE _cut SET events = joined.upto, txid = txid_current() WHERE queue_id = q.id AND last_id = joined.last_id AND events < joined.upto;
END $$;

-- For the same worker, with the marks of the first cut. It makes room for about "size" events in the next one.
-- Only a claim of the open cut moves that cut's end. Otherwise all that was written during a plan's cuts would become one cut.
CREATE OR REPLACE FUNCTION rowpost._end_cut(queue text, size integer) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{worker}');
BEGIN
    DELETE FROM _cut WHERE queue_id = q.id AND last_id = (SELECT min(last_id) FROM _cut WHERE queue_id = q.id) AND NOT is_open;
    IF FOUND THEN
        PERFORM _join_cuts(queue, size);
    ELSE
        UPDATE _cut SET last_id = greatest(last_id, pg_sequence_last_value('_event_id') + size), txid = txid_current() WHERE queue_id = q.id;
    END IF;
END $$;

-- For workers: the size of the tables that a claim may have to read whole.
CREATE OR REPLACE FUNCTION rowpost._undelivered_bytes(queue text) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{worker}');
BEGIN
    RETURN pg_relation_size(('_parked_' || q.id)::regclass) + (SELECT sum(pg_relation_size(relation)) FROM _segments(q, 'pending'));
END $$;
