-- Goes on from objects.sql, with a row for each Fact. An object that no branch of "known" defines is compared by its catalog row.
, col AS MATERIALIZED (
    SELECT o.*, a.attnum, a.attnotnull, a.attgenerated, a.attislocal, a.attinhcount, a.attstorage, a.attcompression, a.attoptions, a.attstattarget,
        t.typstorage, quote_ident(attname) AS name, format_type(atttypid, atttypmod) AS plain_type,
        format_type(atttypid, atttypmod) || CASE WHEN attcollation <> typcollation THEN ' COLLATE ' || attcollation::regcollation ELSE '' END AS full_type,
        (SELECT format(' GENERATED ALWAYS AS (%s) %s', pg_get_expr(adbin, adrelid), CASE attgenerated WHEN 's' THEN 'STORED' ELSE 'VIRTUAL' END)
            FROM pg_attrdef WHERE (adrelid, adnum) = (attrelid, attnum) AND attgenerated <> '') AS generation,
        format('ALTER TABLE ONLY %s ALTER %I ', rel, attname) AS alter_column
    FROM object o JOIN pg_attribute a ON (attrelid, attnum) = (objid, subid) JOIN pg_type t ON t.oid = atttypid WHERE subid > 0
),
columns AS (
    SELECT objid, string_agg(concat(name, ' ', full_type, generation), ', ' ORDER BY attnum) FILTER (WHERE attislocal) AS definitions,
        string_agg(name || ' ' || attgenerated::text, ', ' ORDER BY attnum) AS layout
    FROM col GROUP BY objid
),
own AS NOT MATERIALIZED (SELECT * FROM object WHERE subid = 0),
class AS MATERIALIZED (
    SELECT o.*, c.relkind AS kind, c.relname, c.reloptions, c.relpersistence, c.relrowsecurity, c.relforcerowsecurity, c.relreplident, c.relispartition,
        c.relispopulated, c.reltoastrelid, c.reltablespace, pg_get_expr(c.relpartbound, c.oid) AS bound
    FROM own o JOIN pg_class c ON (c.tableoid, c.oid) = (classid, objid)
),
-- An empty statement means that another fact's statement brings this one. NULL means that there is none.
known (classid, objid, subid, aspect, value, step, add, change, remove, probe, risk) AS (
    SELECT classid, objid, subid, '', '', 'SCHEMAS', 'CREATE SCHEMA ' || identity, NULL::text, NULL::text, NULL::text, 'NONE' FROM own WHERE type = 'schema'
    UNION ALL
    -- Rowpost installs hstore, so it counts only where something else uses it.
    SELECT classid, objid, subid, '', extnamespace::regnamespace::text, 'EXTENSIONS', CASE WHEN used THEN
        format('CREATE EXTENSION IF NOT EXISTS %s SCHEMA %s', identity, extnamespace::regnamespace) ELSE '' END, CASE WHEN NOT used THEN '' END,
        CASE WHEN NOT used THEN '' END, NULL, 'NONE'
    FROM own JOIN pg_extension e ON (e.tableoid, e.oid) = (classid, objid), LATERAL (SELECT extname <> 'hstore' OR EXISTS (
        SELECT FROM pg_depend member JOIN pg_depend d ON (d.refclassid, d.refobjid) = (member.classid, member.objid)
        WHERE (member.refclassid, member.refobjid, member.deptype) = (e.tableoid, e.oid, 'e') AND (d.classid, d.objid) IN (SELECT classid, objid FROM own)) AS used) u
    UNION ALL
    SELECT classid, objid, subid, '', def, 'OBJECTS', format('CREATE COLLATION %s (%s)', identity, def), NULL, NULL, NULL, 'CHANGED'
    FROM own JOIN pg_collation c ON (c.tableoid, c.oid) = (classid, objid), to_jsonb(c) j, concat_ws(', ',
        CASE collprovider WHEN 'c' THEN format('lc_collate = %L, lc_ctype = %L', collcollate, collctype)
            ELSE format('provider = %s, locale = %L', CASE collprovider WHEN 'i' THEN 'icu' ELSE 'builtin' END,
                coalesce(j ->> 'colllocale', j ->> 'colliculocale', j ->> 'collcollate')) END,
        'rules = ' || quote_literal(j ->> 'collicurules'), 'deterministic = ' || collisdeterministic) def
    UNION ALL
    SELECT classid, objid, subid, '', typtype::text || ' ' || CASE typtype WHEN 'e' THEN '' ELSE def END, 'OBJECTS',
        format('CREATE %s %s AS %s', CASE typtype WHEN 'd' THEN 'DOMAIN' ELSE 'TYPE' END, identity, def), NULL, NULL, NULL, 'CHANGED'
    FROM own JOIN pg_type t ON (t.tableoid, t.oid) = (classid, objid), LATERAL (SELECT CASE typtype
        WHEN 'e' THEN format('ENUM (%s)', (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid))
        WHEN 'c' THEN format('(%s)', (SELECT definitions FROM columns WHERE columns.objid = typrelid))
        ELSE concat_ws(' ', format_type(typbasetype, typtypmod),
            (SELECT 'COLLATE ' || t.typcollation::regcollation FROM pg_type b WHERE b.oid = t.typbasetype AND b.typcollation <> t.typcollation),
            'DEFAULT ' || pg_get_expr(typdefaultbin, 0), CASE WHEN typnotnull THEN 'NOT NULL' END) END AS def) d
    WHERE typtype IN ('e', 'c', 'd')
    UNION ALL
    SELECT classid, objid, subid, 'value ' || quote_literal(enumlabel), coalesce(previous, ''), 'NEW_PARTS', format('ALTER TYPE %s ADD VALUE IF NOT EXISTS %L%s',
        identity, enumlabel, coalesce(' AFTER ' || quote_literal(previous), ' BEFORE ' || quote_literal(next))), NULL, NULL, NULL, 'NONE'
    FROM own JOIN (SELECT enumtypid, enumlabel, lag(enumlabel) OVER w AS previous, lead(enumlabel) OVER w AS next FROM pg_enum
        WINDOW w AS (PARTITION BY enumtypid ORDER BY enumsortorder)) e ON (classid, objid) = ('pg_type'::regclass, enumtypid)
    UNION ALL
    SELECT classid, objid, subid, '', def, 'OBJECTS', def, def, NULL,
        overlay(def PLACING 'pg_temp' FROM strpos(def, pronamespace::regnamespace || '.') FOR length(pronamespace::regnamespace::text)), 'CHANGED'
    FROM own JOIN pg_proc p ON (p.tableoid, p.oid) = (classid, objid),
        LATERAL (SELECT CASE WHEN prokind <> 'a' THEN rtrim(pg_get_functiondef(p.oid), E'\n') END AS def OFFSET 0) d WHERE prokind <> 'a'
    UNION ALL
    SELECT c.classid, c.objid, c.subid, f.aspect, f.value, f.step, f.add, f.change, f.remove, NULL, 'NONE'
    FROM class c JOIN pg_sequence ON seqrelid = c.objid
        LEFT JOIN pg_depend d ON (d.classid, d.objid, d.refclassid) = (c.classid, c.objid, c.classid) AND deptype IN ('a', 'i')
        LEFT JOIN pg_attribute a ON (attrelid, attnum) = (refobjid, refobjsubid) LEFT JOIN relation t ON t.oid = attrelid,
        format('INCREMENT %s MINVALUE %s MAXVALUE %s START %s CACHE %s %sCYCLE', seqincrement, seqmin, seqmax, seqstart, seqcache,
            CASE WHEN NOT seqcycle THEN 'NO ' END) options,
        concat('AS ', seqtypid::regtype, ' ', options) typed, concat(t.name, '.', quote_ident(attname)) owner_column,
        LATERAL (SELECT CASE attidentity WHEN 'a' THEN 'ALWAYS' ELSE 'BY DEFAULT' END AS generated) g, LATERAL (
            SELECT '', (deptype IS NOT DISTINCT FROM 'i')::text, CASE deptype WHEN 'i' THEN 'IDENTITIES' ELSE 'OBJECTS' END, CASE deptype
                WHEN 'i' THEN format('ALTER TABLE %s ALTER %I ADD GENERATED %s AS IDENTITY (SEQUENCE NAME %s %s)', t.name, attname, generated, identity, options)
                ELSE format('CREATE SEQUENCE %s %s', identity, typed) END, NULL::text, NULL::text
            UNION ALL SELECT 'options', typed, 'ATTRIBUTES', '', format('ALTER SEQUENCE %s %s', identity, typed), ''
            UNION ALL SELECT 'identity', generated, 'ATTRIBUTES', '', format('ALTER TABLE %s ALTER %I SET GENERATED %s', t.name, attname, generated), '' WHERE deptype = 'i'
            -- Only a table of its own schema can own a sequence.
            UNION ALL SELECT 'owning column', owner_column, 'ATTRIBUTES', sql, sql, NULL FROM format('ALTER SEQUENCE %s OWNED BY %s', identity, owner_column) sql
                WHERE deptype = 'a' AND (parse_ident(t.name))[1] = (parse_ident(identity))[1]
        ) f (aspect, value, step, add, change, remove)
    UNION ALL
    SELECT classid, objid, subid, '', concat(parents, ' ', bound, ' ', key), 'OBJECTS', format('CREATE %sTABLE %s %s%s',
        CASE relpersistence WHEN 'u' THEN 'UNLOGGED ' END, identity, CASE WHEN relispartition THEN format('PARTITION OF %s %s', parents, bound)
            ELSE format('(%s)%s', definitions, ' INHERITS (' || parents || ')') END, ' PARTITION BY ' || key), NULL, NULL, NULL, 'NONE'
    FROM class LEFT JOIN columns USING (objid), pg_get_partkeydef(objid) key, LATERAL (
        SELECT string_agg(p.name, ', ' ORDER BY inhseqno) AS parents FROM pg_inherits JOIN relation p ON p.oid = inhparent WHERE inhrelid = objid) p
    WHERE kind IN ('r', 'p')
    UNION ALL
    SELECT classid, objid, subid, 'column order', layout, 'OBJECTS', '', NULL, '', NULL, 'NONE' FROM class JOIN columns USING (objid) WHERE kind IN ('r', 'p', 'f')
    UNION ALL
    -- CREATE OR REPLACE VIEW resets the options, so they are part of the definition.
    SELECT classid, objid, subid, '', def, 'OBJECTS', sql, CASE kind WHEN 'v' THEN sql ELSE format('DROP MATERIALIZED VIEW %s; %s', identity, sql) END, NULL,
        'CREATE VIEW ' || twin || def, 'CHANGED'
    FROM class, LATERAL (SELECT concat(CASE kind WHEN 'v' THEN ' WITH (' || (SELECT string_agg(o, ', ' ORDER BY o) FROM unnest(reloptions) o) || ')' END,
            ' AS', rtrim(pg_get_viewdef(objid), ';')) AS def WHERE kind IN ('v', 'm') OFFSET 0) d,
        format(CASE kind WHEN 'v' THEN 'CREATE OR REPLACE VIEW %s%s' ELSE 'CREATE MATERIALIZED VIEW IF NOT EXISTS %s%s WITH NO DATA' END, identity, def) sql
    UNION ALL
    SELECT classid, objid, subid, 'rows', '', 'REFRESHES', 'REFRESH MATERIALIZED VIEW ' || identity, NULL, '', NULL, 'NONE' FROM class WHERE kind = 'm' AND relispopulated
    UNION ALL
    SELECT classid, objid, subid, '', full_type, 'NEW_PARTS',
        CASE WHEN relkind IN ('r', 'p') AND attinhcount = 0 THEN format('ALTER TABLE %s ADD %s %s', rel, name, full_type) WHEN relkind <> 'f' THEN '' END,
        CASE WHEN relkind IN ('r', 'p') AND attinhcount = 0 THEN format('ALTER TABLE %s ALTER %s TYPE %s%s', rel, name, full_type,
            CASE attgenerated WHEN '' THEN format(' USING %s::%s', name, plain_type) END) WHEN relkind <> 'f' THEN '' END,
        NULL, NULL, CASE relkind WHEN 'f' THEN 'ANY' ELSE 'NONE' END
    FROM col
    UNION ALL
    SELECT classid, objid, subid, f.aspect, f.value, f.step, sql, sql, NULL, NULL, 'NONE' FROM col c, LATERAL (
        -- From PostgreSQL 18 on, NOT NULL is a constraint with a name.
        SELECT 'NOT NULL', '', 'DEFAULTS', format('ALTER TABLE %s ALTER %s SET NOT NULL', rel, name) WHERE attnotnull AND (SELECT version FROM given) < 18
        UNION ALL SELECT 'storage', attstorage::text, 'ATTRIBUTES', alter_column || 'SET STORAGE '
            || CASE attstorage WHEN 'p' THEN 'PLAIN' WHEN 'e' THEN 'EXTERNAL' WHEN 'm' THEN 'MAIN' ELSE 'EXTENDED' END WHERE attstorage <> typstorage AND relkind <> 'v'
        UNION ALL SELECT 'compression', attcompression::text, 'ATTRIBUTES', alter_column || 'SET COMPRESSION '
            || CASE attcompression WHEN 'p' THEN 'pglz' ELSE 'lz4' END WHERE attcompression <> ''
        UNION ALL SELECT 'statistics target', attstattarget::text, 'ATTRIBUTES', alter_column || 'SET STATISTICS ' || attstattarget WHERE attstattarget >= 0
        UNION ALL SELECT 'option ' || split_part(o, '=', 1), o, 'ATTRIBUTES', alter_column || 'SET (' || o || ')' FROM unnest(attoptions) o
    ) f (aspect, value, step, sql)
    UNION ALL
    SELECT o.classid, o.objid, o.subid, '', attgenerated::text || def, CASE attgenerated WHEN '' THEN 'DEFAULTS' ELSE 'NEW_PARTS' END, sql, sql, NULL,
        format('ALTER TABLE %s ADD rowpost_probe %s %s', o.twin, plain_type, coalesce(generation, 'DEFAULT ' || def)), 'NONE'
    FROM own o JOIN pg_attrdef d ON (d.tableoid, d.oid) = (o.classid, o.objid) JOIN col c ON (c.objid, c.subid) = (adrelid, adnum),
        LATERAL (SELECT coalesce((SELECT replace(pg_get_expr(adbin, adrelid), quote_literal(m.original) || '::regclass', quote_literal(m.name) || '::regclass')
            FROM copy_name m JOIN pg_depend u ON u.refobjid = to_regclass(m.original) WHERE (u.classid, u.objid, u.deptype) = (o.classid, o.objid, 'n') LIMIT 1),
            pg_get_expr(adbin, adrelid)) AS def) e,
        LATERAL (SELECT CASE WHEN attgenerated = '' THEN alter_column || 'SET DEFAULT ' || def WHEN attinhcount > 0 THEN ''
            ELSE format('ALTER TABLE %s DROP %s, ADD %2$s %s%s', o.rel, name, full_type, generation) END AS sql) s
    UNION ALL
    SELECT classid, objid, subid, '', def, CASE WHEN contype = 'n' THEN 'DEFAULTS' WHEN contype = 'f' THEN 'FOREIGN_KEYS' ELSE 'CONSTRAINTS' END,
        CASE WHEN inherited THEN '' ELSE sql END, CASE WHEN inherited THEN '' ELSE format('ALTER %s DROP CONSTRAINT %I; %s', parent, conname, sql) END,
        CASE WHEN inherited THEN '' WHEN contype = 'p' AND obj_description(conrelid, 'pg_class') = (SELECT mark FROM given)
            THEN format('ALTER %s DROP CONSTRAINT %I', parent, conname) END,
        CASE WHEN contypid <> 0 THEN format('CREATE DOMAIN pg_temp.probe AS %s CONSTRAINT probe %s',
            (SELECT format_type(typbasetype, typtypmod) FROM pg_type WHERE oid = contypid), regexp_replace(def, ' NOT VALID$', ''))
            || CASE WHEN convalidated THEN '' ELSE ' CHECK (true)' END ELSE format('ALTER TABLE %s ADD %s', own.twin, def) END, 'NONE'
    FROM own JOIN pg_constraint k ON (k.tableoid, k.oid) = (classid, objid) LEFT JOIN relation referenced ON referenced.oid = confrelid,
        replace(pg_get_constraintdef(k.oid), ' REFERENCES ' || confrelid::regclass || '(', ' REFERENCES ' || coalesce(referenced.name, confrelid::regclass::text) || '(') def,
        coalesce('TABLE ' || rel, 'DOMAIN ' || contypid::regtype) parent, format('ALTER %s ADD CONSTRAINT %I %s', parent, conname, def) sql,
        LATERAL (SELECT conparentid <> 0 OR NOT conislocal OR contype = 't' OR contype = 'n' AND ((SELECT version FROM given) < 18 OR contypid <> 0) AS inherited) i
    UNION ALL
    SELECT classid, objid, subid, '', indisvalid || ' ' || indisunique || method, 'INDEXES', CASE WHEN implied THEN '' ELSE sql END,
        CASE WHEN implied THEN '' ELSE format('DROP INDEX %s; %s', identity, sql) END, CASE WHEN of_constraint OR NOT indisvalid THEN '' END,
        format('CREATE %sINDEX probe ON %s%s; %s', CASE WHEN indisunique THEN 'UNIQUE ' END, twin, method, CASE WHEN NOT indisvalid THEN 'CREATE TEMP VIEW invalid AS SELECT' END), 'NONE'
    FROM class JOIN pg_index ON indexrelid = objid, substring(pg_get_indexdef(objid), '^(?:[^"]|"[^"]*")*?( USING .*)$') method,
        format('CREATE %sINDEX %I ON %s%s', CASE WHEN indisunique THEN 'UNIQUE ' END, relname, rel, method) sql,
        LATERAL (SELECT EXISTS (SELECT FROM pg_constraint WHERE (conrelid, conindid) = (indrelid, indexrelid) AND contype <> 'f') AS of_constraint) k,
        LATERAL (SELECT of_constraint OR relispartition OR NOT indisvalid AND kind = 'i' AS implied) i
    UNION ALL
    SELECT classid, objid, subid, f.aspect, f.value, 'ATTRIBUTES', CASE WHEN aspect = 'logging' AND (kind = 'r' OR value = 'p') THEN '' ELSE sql END,
        sql, f.remove, NULL, f.risk
    FROM class, format('ALTER %s %s ', keyword, identity) alter_it, LATERAL (
        SELECT 'row security', '', alter_it || 'ENABLE ROW LEVEL SECURITY', alter_it || 'DISABLE ROW LEVEL SECURITY', 'ANY' WHERE relrowsecurity
        UNION ALL SELECT 'forced row security', '', alter_it || 'FORCE ROW LEVEL SECURITY', alter_it || 'NO FORCE ROW LEVEL SECURITY', 'ANY' WHERE relforcerowsecurity
        UNION ALL SELECT 'logging', relpersistence::text, alter_it || CASE relpersistence WHEN 'u' THEN 'SET UNLOGGED' ELSE 'SET LOGGED' END, '', 'NONE'
            WHERE kind = 'r' OR kind = 'S' AND (SELECT version FROM given) >= 15
        UNION ALL SELECT 'replica identity', relreplident::text, alter_it || 'REPLICA IDENTITY ' || CASE relreplident WHEN 'f' THEN 'FULL' ELSE 'NOTHING' END, NULL, 'NONE'
            WHERE kind IN ('r', 'p') AND relreplident IN ('f', 'n')
        UNION ALL SELECT 'replica identity', '', format('ALTER TABLE %s REPLICA IDENTITY USING INDEX %I', rel, relname), NULL, 'NONE'
            FROM pg_index WHERE indexrelid = objid AND indisreplident
        UNION ALL SELECT 'clustering', '', format('ALTER TABLE %s CLUSTER ON %I', rel, relname), NULL, 'NONE' FROM pg_index WHERE indexrelid = objid AND indisclustered
        UNION ALL SELECT 'statistics target ' || attnum, attstattarget::text, alter_it || format('ALTER %s SET STATISTICS %s', attnum, attstattarget), NULL, 'NONE'
            FROM pg_attribute WHERE attrelid = objid AND kind IN ('i', 'I') AND attstattarget >= 0
        UNION ALL SELECT 'tablespace', spcname, alter_it || 'SET TABLESPACE ' || quote_ident(spcname), NULL, 'NONE' FROM pg_tablespace WHERE oid = reltablespace
        UNION ALL SELECT 'option ' || split_part(o, '=', 1), o, alter_it || 'SET (' || o || ')', NULL, 'NONE' FROM (
            SELECT unnest(reloptions) UNION ALL SELECT 'toast.' || unnest(t.reloptions) FROM pg_class t WHERE t.oid = class.reltoastrelid) options (o) WHERE kind <> 'v'
    ) f (aspect, value, sql, remove, risk)
    UNION ALL
    SELECT classid, objid, subid, f.* FROM own JOIN (
        SELECT tableoid, oid, tgname, pg_get_triggerdef(oid), tgenabled, tgparentid <> 0, ' ON ' FROM pg_trigger WHERE NOT tgisinternal OR tgparentid <> 0
        UNION ALL SELECT tableoid, oid, rulename, rtrim(pg_get_ruledef(oid), ';'), ev_enabled, false, ' TO ' FROM pg_rewrite WHERE rulename <> '_RETURN' AND oid >= 16384
    ) t (classid, objid, name, def, enabled, inherited, word) USING (classid, objid),
        LATERAL (SELECT strpos(def, word || relid::regclass) + length(word) AS start, length(relid::regclass::text) AS length) at,
        overlay(def PLACING rel FROM start FOR length) sql, format('ALTER TABLE %s %s %s %I', rel,
            CASE enabled WHEN 'D' THEN 'DISABLE' WHEN 'A' THEN 'ENABLE ALWAYS' WHEN 'R' THEN 'ENABLE REPLICA' ELSE 'ENABLE' END, keyword, name) enable,
        format('DROP %s %s', keyword, identity) drop_it, LATERAL (
            SELECT '', sql, 'PARTS', CASE WHEN inherited THEN '' ELSE sql END, CASE WHEN inherited THEN '' ELSE drop_it || '; ' || sql END,
                CASE WHEN inherited THEN '' WHEN type = 'rule' THEN drop_it END, overlay(def PLACING twin FROM start FOR length), CASE type WHEN 'rule' THEN 'ANY' ELSE 'NONE' END
            UNION ALL SELECT 'state', enabled::text, 'ATTRIBUTES', CASE enabled WHEN 'O' THEN '' ELSE enable END, enable, '', NULL, CASE type WHEN 'rule' THEN 'CHANGED' ELSE 'NONE' END) f
    UNION ALL
    SELECT classid, objid, subid, '', def, 'PARTS', sql, format('DROP POLICY %s; %s', identity, sql), 'DROP POLICY ' || identity, 'CREATE POLICY probe ON ' || twin || def, 'ANY'
    FROM own JOIN pg_policy p ON (p.tableoid, p.oid) = (classid, objid), concat(CASE WHEN NOT polpermissive THEN ' AS RESTRICTIVE' END,
        ' FOR ', CASE polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE' WHEN 'd' THEN 'DELETE' ELSE 'ALL' END,
        ' TO ', (SELECT string_agg(name, ', ' ORDER BY name COLLATE "C") FROM unnest(polroles) r, coalesce(nullif(r, 0)::regrole::text, 'PUBLIC') name),
        ' USING (' || pg_get_expr(polqual, polrelid) || ')', ' WITH CHECK (' || pg_get_expr(polwithcheck, polrelid) || ')') def,
        concat('CREATE POLICY ', identity, def) sql
    UNION ALL
    SELECT classid, objid, subid, '', sql, 'PARTS', sql, format('DROP STATISTICS %s; %s', identity, sql), NULL, NULL, 'NONE'
    FROM own JOIN pg_statistic_ext s ON (s.tableoid, s.oid) = (classid, objid), concat(replace(pg_get_statisticsobjdef(s.oid), ' FROM ' || relid::regclass, ' FROM ' || rel),
        CASE WHEN stxstattarget >= 0 THEN format('; ALTER STATISTICS %s SET STATISTICS %s', identity, stxstattarget) END) sql
),
fact AS (
    SELECT * FROM known
    UNION ALL
    SELECT classid, objid, subid, '', '', 'OBJECTS', NULL, NULL, NULL, NULL, 'ANY'
    FROM (SELECT classid, objid, subid FROM object WHERE type <> 'default acl' EXCEPT SELECT classid, objid, subid FROM known WHERE aspect = '') unknown
    UNION ALL
    SELECT classid, objid, subid, 'catalog column ' || key, coalesce(value, ''), 'OBJECTS', '', NULL, '', NULL, 'CHANGED' FROM object, jsonb_each_text(other_columns)
    UNION ALL
    SELECT classid, objid, subid, 'comment', description, 'ATTRIBUTES', comment_on || quote_literal(description), comment_on || quote_literal(description),
        CASE WHEN description = (SELECT mark FROM given) THEN comment_on || 'NULL' END, NULL, 'NONE'
    FROM object JOIN pg_description ON (classoid, objoid, objsubid) = (classid, objid, subid),
        format('COMMENT ON %s %s IS ', keyword, CASE type WHEN 'domain constraint' THEN regexp_replace(identity, '^("[^"]*"|\S)+ on ', '\&DOMAIN ') ELSE identity END) comment_on
    WHERE type <> 'extension' AND (identity, description) <> ('public', 'standard public schema')
    UNION ALL
    SELECT classid, objid, subid, 'security label for ' || provider, l.label, 'ATTRIBUTES', sql, sql, NULL, NULL, 'ANY'
    FROM object JOIN pg_seclabel l ON (classoid, objoid, objsubid) = (classid, objid, subid), format('SECURITY LABEL FOR %I ON %s %s IS %L', provider, keyword, identity, l.label) sql
    UNION ALL
    -- An owner passes row security, and lends its rights to a SECURITY DEFINER function.
    SELECT classid, objid, subid, 'owner', owner::regrole::text, 'OWNERS', sql, sql, '', NULL,
        CASE WHEN EXISTS (SELECT FROM pg_class c WHERE (c.tableoid, c.oid) = (classid, objid) AND relrowsecurity)
            OR EXISTS (SELECT FROM pg_proc p WHERE (p.tableoid, p.oid) = (classid, objid) AND prosecdef) THEN 'CHANGED' ELSE 'NONE' END
    FROM own, LATERAL (SELECT CASE WHEN owner IN (TABLE main_role) OR label = 'schema public' OR type = 'sequence' AND EXISTS (
            SELECT FROM pg_depend d WHERE (d.classid, d.objid, d.refclassid) = (own.classid, own.objid, own.classid))
        THEN '' ELSE format('ALTER %s %s OWNER TO %s', keyword, identity, owner::regrole) END AS sql) s
    WHERE owner IS NOT NULL AND type NOT IN ('index', 'extension', 'default acl')
)
SELECT label, aspect, value, type, identity, coalesce(rel, ''), renamed, place, classid, objid, coalesce(relid, 0), step, add, change, remove, probe, twin, risk
FROM fact JOIN object USING (classid, objid, subid)
-- An enum's values come in their order, since each statement names the one before.
ORDER BY objid, classid, subid, aspect <> '', CASE WHEN starts_with(aspect, 'value ') THEN (
    SELECT enumsortorder FROM pg_enum WHERE enumtypid = objid AND 'value ' || quote_literal(enumlabel) = aspect) END, aspect
