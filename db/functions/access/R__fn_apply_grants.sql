-- Grants and revokes until the schema's privileges match the table _grant. PUBLIC keeps only what lastval() needs. Roles that
-- grant_access never named are left alone, so a DBA's own grant to a backup role stays.
CREATE OR REPLACE FUNCTION rowpost._apply_grants(former_role text DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET quote_all_identifiers = off SET jit = off AS $$
DECLARE
    command text;
BEGIN
    FOR command IN
        WITH objects (object, acl) AS (
            SELECT 'SCHEMA rowpost', nspacl FROM pg_namespace WHERE nspname = 'rowpost'
            UNION ALL
            SELECT CASE relkind WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END || ' rowpost.' || quote_ident(relname), relacl
            FROM pg_class WHERE relnamespace = 'rowpost'::regnamespace
            UNION ALL
            SELECT 'ROUTINE ' || oid::regprocedure, coalesce(proacl, acldefault('f', proowner))
            FROM pg_proc WHERE pronamespace = 'rowpost'::regnamespace AND proowner = _owner()
                AND proname !~ '^_capture_[0-9]+$' -- see _generate_capture
                AND NOT EXISTS (
                    SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = pg_proc.oid AND deptype = 'e')
        ), actual AS (
            SELECT o.object, a.privilege_type AS privilege, coalesce(quote_ident(r.rolname), 'PUBLIC') AS role
            FROM objects o CROSS JOIN aclexplode(o.acl) a LEFT JOIN pg_roles r ON r.oid = a.grantee
            WHERE a.grantee <> _owner()
                AND (a.grantee = 0 OR r.rolname = former_role OR r.rolname IN (SELECT role FROM _grant))
        ), wanted AS (
            SELECT DISTINCT p.object, p.privilege, quote_ident(g.role) AS role
            FROM _grant g JOIN pg_roles r ON r.rolname = g.role AND r.oid <> _owner()
            JOIN _privileges() p ON p.access = g.access AND coalesce(p.queue_id = g.queue_id, true)
                AND (g.queue_id IS NULL OR NOT p.needs_all_queues)
            UNION ALL
            SELECT 'SEQUENCE rowpost._lastval', 'SELECT', 'PUBLIC'
        )
        SELECT format(CASE WHEN wanted.role IS NULL THEN 'REVOKE %s ON %s FROM %s' ELSE 'GRANT %s ON %s TO %s' END,
            privilege, object, role)
        FROM actual FULL JOIN wanted USING (object, privilege, role)
        WHERE actual.role IS NULL OR wanted.role IS NULL
    LOOP
        EXECUTE command;
    END LOOP;
END $$;
