-- For each copy that exists, its version, and whether it and all its partitions have a trigger that logs every write. The version
-- changes with whatever changes rows and fires no trigger, and with any change of the trigger, even one that was undone.
WITH RECURSIVE copy AS (
    SELECT capture, r.oid, ?::text || capture AS trigger
    FROM unnest(?::integer[], ?::text[]) given (capture, name) JOIN pg_class r ON r.oid = to_regclass(name)
),
member AS (
    SELECT capture, oid, trigger FROM copy
    UNION ALL
    SELECT capture, r.oid, trigger FROM member m JOIN pg_inherits ON inhparent = m.oid JOIN pg_class r ON r.oid = inhrelid AND relispartition
),
-- A renamed label of an enum, or a new field of a composite type, changes the text of values.
used_type (capture, oid) AS (
    SELECT capture, atttypid FROM copy JOIN pg_attribute ON attrelid = copy.oid WHERE atttypid >= 16384
    UNION
    SELECT capture, inner_type FROM used_type u JOIN pg_type t ON t.oid = u.oid, LATERAL (
        VALUES (typbasetype), (typelem)
        UNION ALL SELECT atttypid FROM pg_attribute WHERE attrelid = typrelid
        UNION ALL SELECT rngsubtype FROM pg_range WHERE t.oid IN (rngtypid, rngmultitypid)) parts (inner_type)
    WHERE inner_type >= 16384
),
part (capture, version, is_logged) AS (
    SELECT capture, concat_ws(' ', r.oid, relfilenode, relowner, relrowsecurity, relforcerowsecurity, t.oid, t.xmin,
            (SELECT xmin FROM pg_proc WHERE oid = tgfoid),
            (SELECT xmin FROM pg_inherits WHERE inhrelid = r.oid AND inhseqno = 1),
            ARRAY(SELECT inhrelid FROM pg_inherits WHERE inhparent = r.oid ORDER BY 1),
            ARRAY(SELECT xmin::text FROM pg_attribute WHERE attrelid = r.oid AND attnum > 0 ORDER BY attnum),
            ARRAY(SELECT DISTINCT indkey::text FROM pg_index WHERE indrelid = r.oid AND indisunique AND indisvalid AND indpred IS NULL ORDER BY 1)),
        relkind = 'p' OR relkind = 'r' AND tgenabled IS NOT DISTINCT FROM 'A'
    FROM member m JOIN pg_class r ON r.oid = m.oid LEFT JOIN pg_trigger t ON (tgrelid, tgname) = (r.oid, trigger::name)
    UNION ALL
    SELECT capture, concat_ws(' ', u.oid,
            ARRAY(SELECT xmin::text FROM pg_enum WHERE enumtypid = u.oid ORDER BY oid),
            ARRAY(SELECT xmin::text FROM pg_attribute WHERE attrelid = typrelid ORDER BY attnum)), true
    FROM used_type u JOIN pg_type t ON t.oid = u.oid
)
SELECT capture, md5(concat(string_agg(version, '; ' ORDER BY version), pg_relation_filenode(to_regclass(?)))), bool_and(is_logged)
FROM part GROUP BY capture
