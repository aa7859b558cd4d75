package dev.rowpost.move;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.schema.SchemaVersion;
import java.sql.SQLException;
import java.util.List;

/** Finds what in the source alone would stop a move, or won't be copied. The session is in a transaction. */
record SourceChecks(SqlSession source, Scope scope, Findings findings) {
    private static final String PROBLEMS = """
            WITH this AS (SELECT quote_ident(current_user) AS role, quote_ident(current_database()) AS name,
                to_regnamespace('rowpost') IS NULL AS needs_rowpost, NOT EXISTS (SELECT FROM pg_extension WHERE extname = 'hstore') AS needs_hstore)
            SELECT problem, fix FROM this, LATERAL (VALUES
                (current_setting('server_version_num')::integer < 140000, 'the source is older than PostgreSQL 14', 'Upgrade it to 14 first.'),
                (current_setting('server_version_num') = '140005' AND NOT current_setting('is_superuser')::boolean AND EXISTS (SELECT FROM pg_partitioned_table),
                    'the source is PostgreSQL 14.5, in which only a superuser can enable a partitioned table''s trigger', 'Update it to the latest 14.'),
                (strpos(current_user, '''') > 0, format('Flyway, which installs Rowpost, can''t run as the role %s', role), 'Connect as a role with no apostrophe in its name.'),
                (pg_is_in_recovery(), 'the source is a standby, and Rowpost must put triggers on its tables', 'Give the URL of its primary.'),
                (current_setting('default_transaction_read_only')::boolean, 'the source is read-only for the role ' || role,
                    format('In the source: ALTER ROLE %s IN DATABASE %s SET default_transaction_read_only = off;', role, name)),
                (needs_rowpost AND NOT has_database_privilege(current_database(), 'CREATE'), format('the role %s may not create the schema rowpost in the source', role),
                    format('As the source''s owner: GRANT CREATE ON DATABASE %s TO %s;', name, role)),
                (needs_hstore AND NOT EXISTS (SELECT FROM pg_available_extensions WHERE name = 'hstore'),
                    'the source''s server lacks the extension hstore, which Rowpost needs', 'Install PostgreSQL''s contrib package there.')
            ) found (applies, problem, fix) WHERE applies
            UNION ALL
            SELECT format('Rowpost is installed in the source, and belongs to the role %s', nspowner::regrole), 'Connect to the source as that role.'
            FROM pg_namespace WHERE nspname = 'rowpost' AND NOT pg_has_role(nspowner, 'USAGE')
            UNION ALL
            SELECT format('the role %I may not use the source''s schema %I', current_user, nspname),
                format('As its owner: GRANT USAGE ON SCHEMA %I TO %I;', nspname, current_user)
            FROM pg_namespace n WHERE NOT has_schema_privilege(oid, 'USAGE') AND EXISTS (SELECT FROM pg_class WHERE relnamespace = n.oid) AND oid IN\s""";
    private static final String NOT_OWNED = """
            SELECT quote_ident(pg_get_userbyid(relowner)), quote_ident(current_user), array_agg(oid::regclass::text ORDER BY oid) FROM %s c
            WHERE NOT pg_has_role(relowner, 'USAGE') AND CASE relkind WHEN 'S' THEN NOT has_sequence_privilege(oid, 'SELECT') ELSE relkind IN ('r', 'p') END
            GROUP BY 1 ORDER BY 1""";
    private static final String FORCED =
            "SELECT oid::regclass FROM %s c WHERE relforcerowsecurity AND row_security_active(oid) ORDER BY oid";
    private static final String NOT_COPIED = """
            SELECT format('The event trigger %%I isn''t copied, because it would fire for the move''s own statements. A superuser must create it in the target before the cut-over.', evtname)
            FROM pg_event_trigger t WHERE NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = (t.tableoid, t.oid, 'e'))
            UNION ALL
            SELECT format('The publication %%I is FOR ALL TABLES, and isn''t copied. A superuser must create it in the target before the cut-over.', pubname)
            FROM pg_publication WHERE puballtables
            UNION ALL
            SELECT format('The subscription %%I isn''t copied, because it would write to the target too.', subname)
            FROM pg_subscription JOIN pg_database d ON d.oid = subdbid WHERE datname = current_database()
            UNION ALL
            SELECT DISTINCT format('The tablespace %%I isn''t used in the target. Its tables and indexes go to the default one.', spcname)
            FROM %1$s c JOIN pg_tablespace t ON t.oid = reltablespace
            UNION ALL
            SELECT format('The foreign table %%s is copied without rows, and reads the same server.', oid::regclass) FROM %1$s c WHERE relkind = 'f'
            UNION ALL
            SELECT 'The privileges on the database itself aren''t copied: ' || datacl::text || '. Set them in the target with GRANT and REVOKE ... ON DATABASE.'
            FROM pg_database WHERE datname = current_database() AND datacl <> acldefault('d', datdba)
            UNION ALL
            SELECT 'The database''s own settings aren''t copied: ' || string_agg(DISTINCT split_part(setting, '=', 1), ', ') || '. Set them in the target with ALTER DATABASE.'
            FROM pg_db_role_setting JOIN pg_database d ON d.oid = setdatabase, unnest(setconfig) setting WHERE datname = current_database() HAVING count(*) > 0""";

    void run() throws SQLException {
        requireSchemas();
        source.rows(PROBLEMS + scope.namespaces()).forEach(row -> findings.add(row.get(0), row.get(1)));
        source.query(
                        NOT_OWNED.formatted(scope.relations()),
                        List.of(),
                        row -> new Findings.Obstacle(
                                "in the source the role %s owns %s"
                                        .formatted(row.getString(1), Findings.list(SqlSession.texts(row, 3))),
                                "Connect as that role, or in the source: GRANT %s TO %s;"
                                        .formatted(row.getString(1), row.getString(2))))
                .forEach(one -> findings.add(one.problem(), one.fix()));
        List<String> forced = source.query(FORCED.formatted(scope.relations()), List.of(), row -> row.getString(1));
        if (!forced.isEmpty()) {
            findings.add(
                    "row security hides rows of %s from the source's role".formatted(Findings.list(forced)),
                    source.firstText(
                            "SELECT format('As a superuser in the source: ALTER ROLE %I BYPASSRLS;', current_user)"));
        }
        checkInstallation();
        source.rows(NOT_COPIED.formatted(scope.relations())).forEach(row -> findings.note(row.get(0)));
    }

    private void requireSchemas() throws SQLException {
        List<String> found = source.query(
                "SELECT nspname FROM pg_namespace WHERE " + scope.covers("nspname"),
                List.of(),
                row -> row.getString(1));
        for (String name : scope.schemas()) {
            if (!found.contains(name)) {
                throw new ConfigurationException("the source has no schema " + name
                        + " to move; give --schema a name as it is stored, with no quotes");
            }
        }
    }

    private void checkInstallation() throws SQLException {
        if (source.rows("SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace"
                        + " WHERE nspname = 'rowpost' AND relname = '_installation' AND pg_has_role(nspowner, 'USAGE')")
                .isEmpty()) {
            return;
        }
        try {
            SchemaVersion.require(source.connection());
        } catch (ConfigurationException e) {
            // An upgrade stops the workers of the other queues, so the user must ask for it.
            findings.add("Rowpost is installed in the source, and " + e.getMessage(), "See \"Install and upgrade\".");
            return;
        }
        List<String> others = source.query(
                "SELECT name FROM rowpost._queue WHERE name <> ? ORDER BY 1",
                List.of(MoveRecord.QUEUE),
                row -> row.getString(1));
        if (!others.isEmpty()) {
            findings.note(
                    "Rowpost's queues aren't copied: %s. Before the cut-over, run rowpost migrate in the target, and create them there."
                            .formatted(Findings.list(others)));
        }
        if (!MoveRecord.queueUid(source).isEmpty()) {
            findings.add(
                    "the source has a queue named move, which belongs to no move to this target",
                    "To resume another move, give its target. To give it up: SELECT rowpost.drop_queue('move', force => true);");
        }
    }
}
