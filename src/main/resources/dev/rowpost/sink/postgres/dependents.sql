-- Takes a table and a column. For each object that keeps the column from changing its type, returns the statement that drops it and
-- those that create it again, in the order of creation, and its name if it is a view.
WITH RECURSIVE given (relation, name) AS (
    SELECT ?::int8::oid, ?::name
), direct AS (
    SELECT d.classid, d.objid, d.objsubid, a.attrelid, a.attnum FROM given, pg_attribute a
    JOIN pg_depend d ON (d.refclassid, d.refobjid, d.refobjsubid) = ('pg_class'::regclass, a.attrelid, a.attnum)
    WHERE attname = name AND attrelid IN (SELECT relation UNION SELECT relid FROM pg_partition_tree(relation))
), paths (view, depth) AS (
    SELECT ev_class, 1 FROM direct JOIN pg_rewrite r ON (classid, objid) = ('pg_rewrite'::regclass, r.oid) WHERE rulename = '_RETURN'
    UNION
    SELECT ev_class, depth + 1 FROM paths
    JOIN pg_depend d ON (d.refclassid, d.refobjid, d.classid) = ('pg_class'::regclass, view, 'pg_rewrite'::regclass)
    JOIN pg_rewrite r ON r.oid = d.objid
    WHERE rulename = '_RETURN' AND ev_class <> view AND depth < 100
), views AS (
    SELECT c.*, c.oid::regclass::text AS name, depth, CASE relkind WHEN 'm' THEN 'MATERIALIZED VIEW' ELSE 'VIEW' END AS kind
    FROM (SELECT view, max(depth) AS depth FROM paths GROUP BY view) deepest JOIN pg_class c ON c.oid = view
), grants (view, columns, acl) AS (
    SELECT oid, '', coalesce(relacl, acldefault('r', relowner)) FROM views
    UNION ALL
    SELECT attrelid, format(' (%I)', attname), attacl FROM views JOIN pg_attribute ON attrelid = oid WHERE attacl IS NOT NULL
), others (classid, objid) AS (
    SELECT classid, objid FROM direct
    UNION
    SELECT classid, objid FROM pg_depend JOIN views ON (refclassid, refobjid) = ('pg_class'::regclass, oid)
), parts (classid, objid, kind, name, relation, enabled, definition) AS (
    SELECT tableoid, oid, 'TRIGGER', tgname, tgrelid, tgenabled, pg_get_triggerdef(oid) FROM pg_trigger
    WHERE (tableoid, oid) IN (TABLE others) AND NOT tgisinternal AND tgparentid = 0
    UNION ALL
    SELECT tableoid, oid, 'RULE', rulename, ev_class, ev_enabled, rtrim(pg_get_ruledef(oid), ';') FROM pg_rewrite
    WHERE (tableoid, oid) IN (TABLE others) AND rulename <> '_RETURN'
    UNION ALL
    SELECT tableoid, oid, 'POLICY', polname, polrelid, 'O', concat(
        format('CREATE POLICY %I ON %s AS %s FOR %s TO %s', polname, polrelid::regclass,
            CASE WHEN polpermissive THEN 'PERMISSIVE' ELSE 'RESTRICTIVE' END,
            CASE polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE' WHEN 'd' THEN 'DELETE' ELSE 'ALL' END,
            (SELECT string_agg(CASE id WHEN 0 THEN 'PUBLIC' ELSE id::regrole::text END, ', ') FROM unnest(polroles) id)),
        ' USING (' || pg_get_expr(polqual, polrelid) || ')', ' WITH CHECK (' || pg_get_expr(polwithcheck, polrelid) || ')')
    FROM pg_policy WHERE (tableoid, oid) IN (TABLE others)
)
SELECT to_drop, to_create, view FROM (
    -- Before version 15 the generated column itself has the dependency, and since then its expression.
    SELECT DISTINCT 0, format('ALTER TABLE %s ALTER %I DROP EXPRESSION', relation::regclass, g.attname), '', ''
    FROM given, direct d LEFT JOIN pg_attrdef e ON (classid, objid) = ('pg_attrdef'::regclass, e.oid)
    JOIN pg_attribute g ON (g.attrelid, g.attnum) = (e.adrelid, e.adnum) OR (classid, objid, objsubid) = ('pg_class'::regclass, g.attrelid, g.attnum)
    WHERE g.attrelid = relation AND g.attgenerated = 's' AND g.attname <> name
    UNION ALL
    SELECT depth, format('DROP %s %s', kind, name), concat_ws('; ',
        concat('CREATE ', kind, ' ', name, ' WITH (' || array_to_string(reloptions, ', ') || ')',
            (SELECT ' TABLESPACE ' || quote_ident(spcname) FROM pg_tablespace WHERE oid = reltablespace),
            ' AS ', rtrim(pg_get_viewdef(v.oid), ';'), CASE relkind WHEN 'm' THEN ' WITH NO DATA' END),
        format('ALTER %s %s OWNER TO %s', kind, name, relowner::regrole),
        -- Default privileges must not open it to anyone else.
        (SELECT format('REVOKE ALL ON %s FROM ', name) || string_agg(DISTINCT CASE id WHEN 0 THEN 'PUBLIC' ELSE id::regrole::text END, ', ')
            FROM (SELECT (aclexplode(defaclacl)).grantee FROM pg_default_acl WHERE defaclobjtype = 'r' UNION SELECT relowner) roles (id)),
        (SELECT string_agg(format('GRANT %s%s ON %s TO %s%s', privilege_type, columns, name, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
                CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END), '; ')
            FROM grants, aclexplode(acl) WHERE view = v.oid),
        (SELECT string_agg(format('ALTER VIEW %s ALTER %I SET DEFAULT %s', name, attname, pg_get_expr(adbin, adrelid)), '; ')
            FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum) WHERE adrelid = v.oid),
        (SELECT string_agg(format('COMMENT ON %s IS %L', coalesce('COLUMN ' || name || '.' || quote_ident(attname), kind || ' ' || name), description), '; ')
            FROM pg_description LEFT JOIN pg_attribute ON (attrelid, attnum) = (objoid, objsubid) WHERE (classoid, objoid) = ('pg_class'::regclass, v.oid)),
        (SELECT string_agg(pg_get_indexdef(indexrelid), '; ') FROM pg_index WHERE indrelid = v.oid),
        CASE WHEN relkind = 'm' AND relispopulated THEN 'REFRESH MATERIALIZED VIEW ' || name END), name
    FROM views v
    UNION ALL
    SELECT 1000, format('DROP %s %I ON %s', kind, name, relation::regclass), concat_ws('; ', definition,
        CASE WHEN enabled <> 'O' THEN format('ALTER TABLE %s %s %s %I', relation::regclass,
            CASE enabled WHEN 'D' THEN 'DISABLE' WHEN 'A' THEN 'ENABLE ALWAYS' ELSE 'ENABLE REPLICA' END, kind, name) END,
        (SELECT format('COMMENT ON %s %I ON %s IS %L', kind, name, relation::regclass, description)
            FROM pg_description WHERE (classoid, objoid) = (classid, objid))), ''
    FROM parts
) statements (place, to_drop, to_create, view) ORDER BY place, to_drop
