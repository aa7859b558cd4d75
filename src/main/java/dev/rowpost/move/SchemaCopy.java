package dev.rowpost.move;

import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Runs a dump in the target's open transaction, each entry under a savepoint. So it finds everything that the target
 * refuses, whatever the reason, and a check is the same as the real copy but for its rollback.
 */
final class SchemaCopy {
    /** Objects that an empty database may have, some of which only a superuser can create. */
    private static final String SHARED = """
            SELECT o.*, type || ' ' || identity FROM (
                SELECT tableoid, oid FROM pg_namespace UNION ALL SELECT tableoid, oid FROM pg_extension
                UNION ALL SELECT tableoid, oid FROM pg_foreign_data_wrapper UNION ALL SELECT tableoid, oid FROM pg_foreign_server
                UNION ALL SELECT tableoid, oid FROM pg_language UNION ALL SELECT tableoid, oid FROM pg_publication
                UNION ALL SELECT tableoid, oid FROM pg_cast WHERE oid >= 16384) o, pg_identify_object(o.tableoid, o.oid, 0)""";

    private static final String EXTENSION_SCHEMAS = """
            SELECT DISTINCT nspname FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace WHERE %s AND NOT (%s)""";
    private static final String UNWRITABLE = """
            SELECT oid::regclass FROM %s c WHERE relkind IN ('r', 'p') AND NOT relispartition
                AND EXISTS (SELECT FROM unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) wanted WHERE NOT has_table_privilege(c.oid, wanted)) ORDER BY oid""";
    private static final String UNDEFINED = "42704|42883|42P01|3F000";
    private static final String OUT_OF_LOCKS = "53200";

    private record Refusal(String message, String fix) {}

    private final SqlSession source;
    private final SqlSession target;
    private final Findings findings;
    private final Set<Dump.Id> present = new HashSet<>();
    private final Set<Integer> created = new HashSet<>();
    private final Set<Integer> failed = new HashSet<>();
    private final Map<Refusal, List<String>> refusals = new LinkedHashMap<>();
    private boolean lacksBasics;

    /** With {@code lacksBasics}, a role or a collation is known to be missing. Errors that only repeat that aren't reported. */
    SchemaCopy(SqlSession source, SqlSession target, Findings findings, boolean lacksBasics) {
        this.source = source;
        this.target = target;
        this.findings = findings;
        this.lacksBasics = lacksBasics;
    }

    /** Leaves what comes before the rows. It tries the rest on the empty tables, and undoes it. */
    void run(RestorePlan plan, Scope scope) throws SQLException {
        Set<String> there = Set.copyOf(target.query(SHARED, List.of(), row -> row.getString(3)));
        for (List<String> row : source.read(() -> source.rows(SHARED))) {
            if (there.contains(row.get(2))) {
                present.add(new Dump.Id(Long.parseLong(row.get(0)), Long.parseLong(row.get(1))));
            }
        }
        String others = EXTENSION_SCHEMAS.formatted(new Scope(List.of()).covers("nspname"), scope.covers("nspname"));
        for (List<String> row : source.read(() -> source.rows(others))) {
            target.run("CREATE SCHEMA IF NOT EXISTS " + Quote.name(row.get(0)));
        }
        target.run(plan.settings());
        if (runAll(plan.entries(false))) {
            target.run("SAVEPOINT late");
            runAll(plan.entries(true));
            target.run("ROLLBACK TO late");
        }
        List<String> unwritable =
                target.query(UNWRITABLE.formatted(scope.relations()), List.of(), row -> row.getString(1));
        if (!unwritable.isEmpty()) {
            findings.add(
                    "the source has revoked rights from the owner of %s, so the target's role couldn't write the rows"
                            .formatted(Findings.list(unwritable)),
                    "Grant that owner SELECT, INSERT, UPDATE and DELETE in the source, and revoke them in the target after the cut-over. Or connect to the target as a superuser.");
        }
        refusals.forEach((refusal, names) ->
                findings.add("the target refuses " + Findings.list(names) + ": " + refusal.message(), refusal.fix()));
    }

    /** Returns false if it is useless to go on. */
    private boolean runAll(List<Dump.Entry> entries) throws SQLException {
        for (Dump.Entry entry : entries) {
            // An extension that needs a refused one is refused too, and needs a fix of its own.
            if (entry.needs().stream().anyMatch(failed::contains)
                    && !entry.kind().equals("EXTENSION")) {
                failed.add(entry.number());
            } else if (!present.contains(entry.id())) {
                try {
                    target.run("SAVEPOINT entry; " + entry.statement() + "; RELEASE entry");
                    if (!entry.kind().equals("EXTENSION")) {
                        created.add(entry.number());
                    }
                } catch (SQLException e) {
                    if (PostgresErrors.isConnectionLoss(e)
                            || PostgresErrors.state(e).equals("57014")) {
                        throw e;
                    }
                    target.run("ROLLBACK TO entry; RELEASE entry");
                    refused(entry, e);
                    if (PostgresErrors.state(e).equals(OUT_OF_LOCKS)) {
                        return false;
                    }
                }
            }
        }
        return true;
    }

    private void refused(Dump.Entry entry, SQLException error) throws SQLException {
        String state = PostgresErrors.state(error);
        if (entry.kind().equals("SCHEMA") && state.equals("42501") && hasExtension(entry)) {
            // Such a schema often belongs to the superuser who created the extension. Here it gets the target's role.
            target.run("CREATE SCHEMA " + Quote.name(entry.name()));
            return;
        }
        failed.add(entry.number());
        if (lacksBasics && state.matches(UNDEFINED) && !entry.kind().equals("EXTENSION")) {
            return;
        }
        if (entry.isAddition() && entry.needs().stream().noneMatch(created::contains) && !state.equals(OUT_OF_LOCKS)) {
            // An extension or the schema public has a comment of its own, and may have another owner.
            if (!entry.kind().equals("COMMENT")) {
                findings.note("The target refuses %s, so it isn't copied: %s"
                        .formatted(entry, PostgresErrors.message(error)));
            }
            return;
        }
        lacksBasics |= entry.kind().equals("EXTENSION");
        refusals.computeIfAbsent(
                        new Refusal(PostgresErrors.message(error), fix(entry, state)), same -> new ArrayList<>())
                .add(entry.toString());
    }

    private boolean hasExtension(Dump.Entry schema) throws SQLException {
        return !source.read(() -> source.rows(
                        "SELECT FROM pg_extension WHERE extnamespace = ?::int8::oid",
                        schema.id().oid()))
                .isEmpty();
    }

    private String fix(Dump.Entry entry, String state) throws SQLException {
        if (state.equals(OUT_OF_LOCKS)) {
            return "Raise max_locks_per_transaction on the target's server: the schema is copied in one transaction.";
        }
        if (entry.kind().equals("EXTENSION")) {
            String create = entry.sql().strip().lines().findFirst().orElse("");
            return target.rows("SELECT FROM pg_available_extensions WHERE name = ?::name", entry.name())
                            .isEmpty()
                    ? "Install the extension's package on the target's server, or drop the extension in the source."
                    : "As a superuser in the target: " + schemaFor(entry) + create;
        }
        if (state.equals("42501")) {
            return "Give the target's role that right, or connect to the target as a superuser.";
        }
        return state.matches(UNDEFINED)
                ? "Create what it names in the target, or add its schema with --schema."
                : "Change or drop it in the source.";
    }

    /** The statement that creates the extension's schema, if a new database lacks it. */
    private String schemaFor(Dump.Entry extension) throws SQLException {
        String sql = """
                SELECT format('CREATE SCHEMA IF NOT EXISTS %I AUTHORIZATION %I; ', nspname, ?::name)
                FROM pg_extension e JOIN pg_namespace n ON n.oid = extnamespace WHERE e.oid = ?::int8::oid AND n.oid >= 16384 AND nspname <> 'public'""";
        String role = target.firstText("SELECT current_user");
        return source.read(() -> source.rows(sql, role, extension.id().oid())).stream()
                .map(row -> row.get(0))
                .findFirst()
                .orElse("");
    }
}
