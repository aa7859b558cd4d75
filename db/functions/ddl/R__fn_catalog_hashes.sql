-- A record's hash is linear in its fields, so a sum of such hashes can stay the same when two rows swap a value. This mixes its bits.
CREATE OR REPLACE FUNCTION rowpost._mixed(record_hash bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE
RETURN pg_catalog.hashint8extended(record_hash, record_hash);

-- For each of these captures, a hash of everything in the catalog that _observe and _follow read. While it equals the capture's
-- catalog_hash they would find nothing new, and it costs a tenth as much. So whatever they come to read must be added here.
-- A view or a dropped table gets no row.
CREATE OR REPLACE FUNCTION rowpost._catalog_hashes(captures integer[]) RETURNS TABLE (capture_id integer, hash bigint)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    epoch constant text := concat_ws(' ', '_capture'::regclass::oid, current_setting('server_version_num')::integer / 10000);
    since_crash uuid;
BEGIN
    IF NOT pg_is_in_recovery() THEN
        since_crash := (SELECT id FROM _since_crash);
    END IF;
    RETURN QUERY
    WITH tables AS MATERIALIZED (
        SELECT c.id, columns.user_types, hash_record_extended((epoch, r.relowner, columns.hash, keys.hash, members.hash,
            (SELECT sum(oid::bigint) FROM pg_constraint WHERE conrelid = r.oid), EXISTS (SELECT FROM pg_inherits WHERE inhparent = r.oid)), 0) AS hash
        FROM unnest(captures) c (id),
            LATERAL (
                SELECT oid, relkind, relowner FROM pg_class
                WHERE oid = (SELECT source FROM _capture WHERE id = c.id) AND relkind IN ('r', 'p') OFFSET 0
            ) r,
            LATERAL (
                SELECT sum(_mixed(hash_record_extended((attnum, attname, atttypid, attcollation, attnotnull, xmin), 0))),
                    array_agg(atttypid) FILTER (WHERE atttypid >= 16384)
                FROM pg_attribute WHERE attrelid = r.oid AND attnum > 0 AND NOT attisdropped
            ) columns (hash, user_types),
            LATERAL (
                SELECT sum(_mixed(hash_record_extended((indkey::int2[], indclass, indcollation, indimmediate, indpred IS NULL), 0)))
                FROM pg_index WHERE indrelid = r.oid AND indisunique AND indisvalid
            ) keys (hash),
            LATERAL (
                SELECT sum((
                    SELECT _mixed(hash_record_extended((oid, relnamespace::regnamespace::text, relname, relfilenode,
                        CASE relpersistence WHEN 'u' THEN concat('unlogged ', since_crash) END, (
                            SELECT sum(_mixed(hash_record_extended((tgname, tgenabled, t.xmin), 0))) FROM pg_trigger t
                            WHERE tgrelid = m AND starts_with(tgname || '_', '!rowpost_' || c.id || '_'))), 0))
                    FROM pg_class WHERE oid = m))
                FROM unnest(CASE r.relkind WHEN 'p' THEN ARRAY(SELECT _members(r.oid)::oid) ELSE ARRAY[r.oid] END) m
            ) members (hash)
    ), types AS (
        -- Many tables may use one type, which is read only once.
        SELECT jsonb_object_agg(type, _mixed(hash_record_extended((type, _describe_type(type), _type_fields(type), (
            SELECT sum(_mixed(hash_record_extended((e.oid, enumlabel), 0))) FROM _enum_values(type) e)), 0))) AS hashes
        FROM (SELECT DISTINCT unnest(user_types) FROM tables) used (type)
    )
    SELECT t.id, CASE WHEN user_types IS NULL THEN t.hash
        ELSE hash_record_extended((t.hash, (SELECT sum(((TABLE types) -> type::text)::numeric) FROM unnest(user_types) type)), 0) END
    FROM tables t;
END $$;
