package dev.rowpost.move;

import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/**
 * Finds what the source uses and the target lacks, and no dump of a schema brings. Both sessions are in a transaction.
 *
 * @param mainRoles the source's roles whose objects get the target's role as their owner
 */
record Prerequisites(
        SqlSession source, SqlSession target, MoveOptions options, List<String> mainRoles, Findings findings) {
    private static final String ROLES = """
            SELECT DISTINCT quote_ident(pg_get_userbyid(refobjid)) FROM pg_shdepend d, pg_identify_object(classid, objid, 0) o
            WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database()) AND refclassid = 'pg_authid'::regclass
                AND (deptype IN ('a', 'r') OR deptype = 'o' AND classid <> 'pg_extension'::regclass AND pg_get_userbyid(refobjid) <> ALL (?::name[]))
                AND NOT EXISTS (SELECT FROM pg_depend e WHERE (e.classid, e.objid, e.deptype) = (d.classid, d.objid, 'e'))
                AND CASE classid
                    WHEN 'pg_policy'::regclass THEN (SELECT relnamespace FROM pg_policy p JOIN pg_class c ON c.oid = polrelid WHERE p.oid = objid)
                    WHEN 'pg_default_acl'::regclass THEN (SELECT defaclnamespace FROM pg_default_acl WHERE oid = objid)
                    WHEN 'pg_namespace'::regclass THEN objid
                    ELSE to_regnamespace(o.schema)::oid END IN %s
            ORDER BY 1""";
    private static final String USED_COLLATIONS = """
            SELECT DISTINCT quote_ident(collname) FROM pg_depend JOIN pg_collation k ON (k.tableoid, k.oid) = (refclassid, refobjid),
                pg_identify_object(classid, objid, 0) o
            WHERE deptype = 'n' AND collnamespace = 'pg_catalog'::regnamespace AND to_regnamespace(o.schema)::oid IN %s ORDER BY 1""";
    private static final String EXTENSIONS =
            "SELECT quote_ident(extname), extnamespace::regnamespace FROM pg_extension WHERE extname <> 'hstore' OR extnamespace::regnamespace::text <> 'rowpost'";
    private static final String LARGE_OBJECTS =
            "SELECT count(*) || ' ' || coalesce(sum(oid::int8), 0) FROM pg_largeobject_metadata";

    /** Returns whether the schema is sure to name something that is missing. */
    boolean run() throws SQLException {
        int before = findings.obstacles().size();
        checkRoles();
        checkCollations();
        checkExtensionSchemas();
        boolean lacksSome = findings.obstacles().size() > before;
        checkLargeObjects();
        noteExtensionData();
        return lacksSome;
    }

    private void checkRoles() throws SQLException {
        Set<List<String>> there = Set.copyOf(target.rows("SELECT quote_ident(rolname) FROM pg_roles"));
        for (List<String> role :
                source.rows(ROLES.formatted(options.scope().namespaces()), (Object) mainRoles.toArray(String[]::new))) {
            if (!there.contains(role)) {
                findings.add(
                        "the target's server lacks the role %s, which owns an object or is named in a grant or a policy"
                                .formatted(role.get(0)),
                        "In the target: CREATE ROLE %s; or copy all roles with pg_dumpall --roles-only."
                                .formatted(role.get(0)));
            }
        }
    }

    private void checkCollations() throws SQLException {
        for (List<String> used :
                source.rows(USED_COLLATIONS.formatted(options.scope().namespaces()))) {
            if (target.rows("SELECT WHERE to_regcollation(?) IS NOT NULL", used.get(0))
                    .isEmpty()) {
                findings.add(
                        "the target lacks the collation " + used.get(0),
                        "Install that locale on its server. Then, as a superuser in the target: SELECT pg_import_system_collations('pg_catalog');");
            }
        }
    }

    private void checkExtensionSchemas() throws SQLException {
        List<List<String>> there = target.rows(EXTENSIONS);
        for (List<String> wanted : source.rows(EXTENSIONS)) {
            for (List<String> found : there) {
                if (found.get(0).equals(wanted.get(0)) && !found.equals(wanted)) {
                    findings.add(
                            "the extension %s is in schema %s of the source, and in %s of the target"
                                    .formatted(wanted.get(0), wanted.get(1), found.get(1)),
                            "As its owner in the target: DROP EXTENSION %1$s; CREATE SCHEMA IF NOT EXISTS %2$s; CREATE EXTENSION %1$s SCHEMA %2$s;"
                                    .formatted(wanted.get(0), wanted.get(1)));
                }
            }
        }
    }

    private void checkLargeObjects() throws SQLException {
        String objects = source.firstText(LARGE_OBJECTS);
        if (!objects.equals("0 0")
                && !objects.equals(target.firstText(LARGE_OBJECTS))
                && !options.leftBehind().contains(MoveOptions.LARGE_OBJECTS)) {
            findings.add(
                    "the source has large objects, which fire no trigger, and the target doesn't have the same",
                    "Copy them: pg_dump --data-only --blobs --exclude-schema='*' SOURCE | psql TARGET"
                            + "; or go on with --leave-behind large-objects, and copy them before the cut-over.");
        }
    }

    /** They aren't copied unasked, because such rows may be jobs that the target would start to run. */
    private void noteExtensionData() throws SQLException {
        for (Databases.ExtensionData data : Databases.extensionData(source)) {
            if (SourceWatch.value(source, "SELECT EXISTS " + data.rowsSql())
                    .filter("t"::equals)
                    .isPresent()) {
                findings.note(
                        "The extension %s keeps data of yours in %s, which isn't copied. Before the cut-over, copy it with pg_dump --data-only --table."
                                .formatted(data.extension(), data.relation().name()));
            }
        }
    }
}
