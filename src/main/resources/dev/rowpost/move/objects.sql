-- The start of a query: "object" has each of the application's objects, and each of their columns. It reads "catalog_row", which
-- CatalogRows makes from every system catalog, and "copy_name", the relations that have another name in the target.
relation AS MATERIALIZED (
    SELECT c.*, nspname, coalesce(m.name, c.oid::regclass::text) AS name, m.name IS NOT NULL AS renamed, format('pg_temp.%I', relname) AS twin
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace LEFT JOIN copy_name m ON m.original = c.oid::regclass::text
    WHERE relkind NOT IN ('i', 'I', 't') AND nspname !~ '^(pg_.*|information_schema|rowpost|rowpost_target)$'
        AND (m.name IS NOT NULL OR c.oid::regclass::text NOT IN (SELECT name FROM copy_name))
),
identified AS MATERIALIZED (
    SELECT r.classid, r.objid, r.subid, r.owner, r.acl, r.other_columns, i.type, i.schema, i.identity,
        coalesce((SELECT indrelid FROM pg_index WHERE r.classid = 'pg_class'::regclass AND indexrelid = r.objid), nullif(r.relid, 0)) AS relid
    FROM catalog_row r, pg_identify_object(r.classid, r.objid, r.subid) i
    WHERE i.identity !~ '^"!rowpost_' AND i.type <> 'composite type'
        AND coalesce(i.schema, CASE i.type WHEN 'schema' THEN i.identity END, '') !~ '^(pg_.*|information_schema|rowpost|rowpost_target)$'
        -- PostgreSQL makes these with another object: a row or an array type, a view's rule, a foreign key's triggers.
        AND NOT (r.classid = ANY ('{pg_type,pg_proc,pg_cast,pg_rewrite,pg_trigger}'::regclass[])
            AND EXISTS (SELECT FROM pg_depend d WHERE (d.classid, d.objid, d.deptype) = (r.classid, r.objid, 'i')))
),
any_object AS MATERIALIZED (
    SELECT o.classid, o.objid, o.subid, o.owner, o.acl, o.other_columns, o.type, o.relid, named.identity,
        CASE WHEN o.type LIKE '% column' THEN 'column' ELSE o.type END || ' ' || named.identity AS label,
        CASE WHEN o.type LIKE '% column' THEN 'COLUMN' WHEN o.type LIKE '% constraint' THEN 'CONSTRAINT' WHEN o.type = 'statistics object' THEN 'STATISTICS'
            ELSE upper(replace(o.type, '-', ' ')) END AS keyword,
        r.name AS rel, r.relkind, r.twin, coalesce(r.renamed, false) AS renamed,
        concat_ws('.', coalesce(r.nspname, (parse_ident(coalesce(o.schema, CASE o.type WHEN 'schema' THEN o.identity END)))[1]), r.relname) AS place,
        EXISTS (SELECT FROM pg_depend d WHERE d.deptype = 'e' AND (d.classid, d.objid) = (o.classid, o.objid))
            OR EXISTS (SELECT FROM pg_depend d WHERE d.deptype = 'e' AND (d.classid, d.objid) = ('pg_class'::regclass, o.relid))
            OR EXISTS (SELECT FROM pg_depend part JOIN pg_depend d ON (d.classid, d.objid, d.deptype) = (part.refclassid, part.refobjid, 'e')
                WHERE (part.classid, part.objid) = (o.classid, CASE WHEN o.type <> 'extension' THEN o.objid END) AND part.deptype IN ('a', 'i')
                    AND (o.relid IS NULL OR r.relkind = 'c')) AS in_extension
    FROM identified o LEFT JOIN relation r ON r.oid = o.relid, LATERAL (SELECT CASE
        WHEN r.renamed IS NOT TRUE THEN o.identity
        WHEN o.type = 'index' THEN format('%I.%I', (parse_ident(r.name))[1], (parse_ident(o.identity))[2])
        ELSE replace(o.identity, r.oid::regclass::text, r.name) END AS identity) named
    WHERE o.relid IS NULL OR r.oid IS NOT NULL
),
-- An extension brings its own objects.
object AS NOT MATERIALIZED (SELECT * FROM any_object WHERE NOT in_extension),
-- The roles that stand for "the owner". Two hosts may have different names for it.
main_role AS (
    SELECT oid FROM pg_roles WHERE rolname IN (current_user, 'pg_database_owner') UNION SELECT datdba FROM pg_database WHERE datname = current_database()
)
