-- Goes on from objects.sql, with a row for each privilege that a role has on an object, or had when the object was new.
, list AS (
    SELECT o.*, coalesce(initprivs, CASE WHEN label = 'schema public' THEN acldefault('n', owner) || makeaclitem(0, owner, 'USAGE', false)
        WHEN subid = 0 AND coalesce(defaclnamespace, 0) = 0 THEN acldefault(kind::"char", owner) END) AS initial, defaclrole, defaclnamespace, defaclobjtype
    FROM any_object o LEFT JOIN pg_init_privs i ON (classoid, objoid, objsubid) = (classid, objid, subid)
        LEFT JOIN pg_default_acl d ON (d.tableoid, d.oid) = (classid, objid), coalesce(translate(defaclobjtype::text, 'S', 's'), CASE
            WHEN type = 'sequence' THEN 's' WHEN type = 'index' THEN NULL ELSE '{"pg_class": "r", "pg_proc": "f", "pg_type": "T", "pg_namespace": "n",
                "pg_language": "l", "pg_foreign_data_wrapper": "F", "pg_foreign_server": "S"}'::jsonb ->> classid::regclass::text END) kind
    WHERE kind IS NOT NULL AND (subid = 0 OR acl IS NOT NULL)
),
item AS (
    SELECT classid, objid, subid, grantee, privilege_type, max(held) AS held, max(initial) AS initial FROM (
        SELECT classid, objid, subid, grantee, privilege_type, 1 + is_grantable::integer, 0 FROM list, aclexplode(nullif(coalesce(acl, initial), '{}'))
        UNION ALL
        SELECT classid, objid, subid, grantee, privilege_type, 0, 1 + is_grantable::integer FROM list, aclexplode(nullif(initial, '{}'))
    ) items (classid, objid, subid, grantee, privilege_type, held, initial) GROUP BY 1, 2, 3, 4, 5
)
SELECT CASE WHEN defaclrole IS NULL THEN label ELSE prefix || target END, CASE WHEN defaclrole IS NULL THEN '' ELSE prefix END,
    privilege_type || CASE WHEN subid > 0 THEN format(' (%I)', (SELECT attname FROM pg_attribute WHERE (attrelid, attnum) = (objid, subid))) ELSE '' END,
    target, coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'), coalesce(grantee = owner OR label = 'schema public' AND grantee IN (TABLE main_role), false),
    grantee IN (TABLE main_role), held, item.initial, place
FROM item JOIN list USING (classid, objid, subid),
    concat('ALTER DEFAULT PRIVILEGES ', CASE WHEN defaclrole NOT IN (TABLE main_role) THEN 'FOR ROLE ' || defaclrole::regrole || ' ' END,
        'IN SCHEMA ' || nullif(defaclnamespace, 0)::regnamespace || ' ') prefix,
    coalesce('{"r": "TABLES", "S": "SEQUENCES", "f": "FUNCTIONS", "T": "TYPES", "n": "SCHEMAS", "L": "LARGE OBJECTS"}'::jsonb ->> defaclobjtype::text, CASE
        WHEN classid = 'pg_class'::regclass AND type <> 'sequence' THEN 'TABLE ' || rel WHEN classid = 'pg_proc'::regclass THEN 'ROUTINE ' || identity
        WHEN type = 'server' THEN 'FOREIGN SERVER ' || identity ELSE keyword || ' ' || identity END) target
WHERE (privilege_type <> 'MAINTAIN' OR (SELECT version FROM given) >= 17)
    -- What a capture has lent to Rowpost's owner.
    AND NOT (grantee <> owner AND grantee IN (SELECT nspowner FROM pg_namespace WHERE nspname = 'rowpost') AND (type = 'schema' AND privilege_type = 'USAGE'
        OR privilege_type IN ('SELECT', 'UPDATE', 'TRIGGER') AND EXISTS (SELECT FROM pg_trigger WHERE tgrelid = relid AND starts_with(tgname, '!rowpost_'))))
    AND defaclnamespace IS DISTINCT FROM coalesce(to_regnamespace('rowpost')::oid, 1)
ORDER BY objid, subid, grantee, privilege_type
