-- Moves parked events back to pending, under their own ids. The caller has locked their lanes. Returns their key hashes.
CREATE OR REPLACE FUNCTION rowpost._unpark(queue_id integer, ids bigint[], afresh boolean) RETURNS bigint[]
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    hashes bigint[] := '{}';
BEGIN
    IF cardinality(ids) > 0 THEN
        EXECUTE format($sql$
            WITH moved AS (
                DELETE FROM _parked_%s WHERE id = ANY ($1) RETURNING *
            ), pending AS (
                INSERT INTO %s
                SELECT id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was, backfill_id,
                    CASE WHEN $2 THEN 0 ELSE attempts END, CASE WHEN NOT $2 THEN last_error END, context
                FROM moved ORDER BY id
            )
            SELECT ARRAY(SELECT key_hash FROM moved)
            $sql$, queue_id, _current_segment(queue_id)) INTO hashes USING ids, afresh;
    END IF;
    RETURN hashes;
END $$;

-- Makes these keys' held events pending, if no failed or retrying event of the key is before them. Returns how many.
-- A key gets at most its oldest 10,000 events and 64 MB, divided by shares. The rest stay held: a worker calls this again
-- whenever it delivers an event of a key that has parked events.
CREATE OR REPLACE FUNCTION rowpost._release(queue_id integer, hashes bigint[], shares integer) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    ids bigint[];
BEGIN
    -- With "key_hash = hash", the planner may scan the primary key for the order by id.
    EXECUTE format($sql$
        SELECT array_agg(id) FROM (SELECT DISTINCT unnest($1)) keys (hash), LATERAL (
            SELECT id, bool_and(status = 'held') OVER so_far AS free, sum(size) OVER so_far - size AS bytes_before FROM (
                SELECT id, status, size FROM _parked_%s WHERE key_hash BETWEEN hash AND hash AND status <> 'covered'
                ORDER BY key_hash, id LIMIT 1 + 9999 / $2
            ) oldest WINDOW so_far AS (ORDER BY id)
        ) parked WHERE free AND bytes_before < 64e6 / $2
        $sql$, queue_id) INTO ids USING hashes, greatest(shares, 1);
    RETURN cardinality(_unpark(queue_id, ids, false));
END $$;

-- Locks the lanes of these parked events, or of all if ids is NULL. Every transaction that parks or unparks an event also updates
-- its lane's row, so a caller with an older snapshot gets a serialization error here.
CREATE OR REPLACE FUNCTION rowpost._lock_lanes_of(queue_id integer, ids bigint[]) RETURNS smallint[]
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    lanes smallint[];
BEGIN
    EXECUTE format($sql$
        WITH locked AS (
            SELECT lane, xmax AS holder FROM _lane_%1$s WHERE lane IN (SELECT lane FROM _parked_%1$s WHERE $1 IS NULL OR id = ANY ($1))
            ORDER BY lane FOR UPDATE
        ), touched AS (
            UPDATE _lane_%1$s SET abandoned = abandoned OR lane IN (SELECT lane FROM locked WHERE _was_abandoned(holder))
            WHERE lane IN (SELECT lane FROM locked) AND xmin <> pg_current_xact_id()::xid
        )
        SELECT ARRAY(SELECT lane FROM locked)
        $sql$, queue_id) INTO lanes USING ids;
    RETURN lanes;
END $$;
