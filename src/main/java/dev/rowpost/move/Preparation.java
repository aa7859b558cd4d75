package dev.rowpost.move;

import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The first step of a move: all checks, and then the copy of the schema, which commits with the move's record. */
record Preparation(SqlSession source, SqlSession target, MoveOptions options) {
    private static final String CONNECTED_AND_OWNER =
            "SELECT current_user, pg_get_userbyid(datdba) FROM pg_database WHERE datname = current_database()";

    /** Changes the target only if {@code commit} is set and nothing stops the move. */
    Findings run(boolean commit) throws SQLException, InterruptedException {
        Findings findings = new Findings();
        Scope scope = options.scope();
        List<String> mainRoles = mainRoles();
        source.read(() -> {
            new SourceChecks(source, scope, findings).run();
            return true;
        });
        boolean canTry = source.read(() -> target.read(new TargetChecks(source, target, options, findings)::run));
        boolean lacksBasics =
                source.read(() -> target.read(new Prerequisites(source, target, options, mainRoles, findings)::run));
        Optional<RestorePlan> plan = plan(findings);
        if (plan.isEmpty() || !canTry) {
            findings.note("The schema couldn't be tried in the target, so the next check may find more.");
            return findings;
        }
        String sourceName = source.read(() -> MoveRecord.sourceName(source));
        target.write(() -> {
            MoveRecord.create(target, scope, sourceName);
            new SchemaCopy(source, target, findings, lacksBasics).run(plan.get(), scope);
            if (commit && findings.isClear()) {
                target.run("SET LOCAL synchronous_commit = on");
                new Triggers(source, target, scope).disableAll();
            } else {
                target.connection().rollback();
            }
            return true;
        });
        return findings;
    }

    /** Dumps the source's schema as it is now. Empty if that fails, and then the findings say why. */
    Optional<RestorePlan> plan(Findings findings) throws SQLException, InterruptedException {
        int version = Integer.parseInt(source.read(() -> source.firstText(TargetChecks.MAJOR_VERSION)));
        Optional<PgDump> programs = PgDump.find(options.environment(), version);
        if (programs.isEmpty() || programs.get().version() < version) {
            findings.add(
                    programs.map(old -> "pg_dump is of version %d, and can't read the source's PostgreSQL %d"
                                    .formatted(old.version(), version))
                            .orElse("pg_dump and pg_restore are not on the PATH"),
                    "Install the client programs of PostgreSQL %d or later, and put their folder on the PATH."
                            .formatted(version));
            return Optional.empty();
        }
        try {
            Dump dump = programs.get().read(options.source(), options.scope(), mainRoles());
            return Optional.of(new RestorePlan(dump, source, options.scope()));
        } catch (PgDump.FailedException e) {
            findings.add(String.valueOf(e.getMessage()), "See that pg_dump --schema-only works with the source's URL.");
            return Optional.empty();
        }
    }

    /**
     * The source's roles whose objects go to the target's role, since two hosts may have different names for the owner. An
     * owner that the target's role can act as keeps its objects, so a superuser's move takes nothing from the application.
     */
    private List<String> mainRoles() throws SQLException {
        List<String> from = source.read(() -> source.rows(CONNECTED_AND_OWNER)).get(0);
        List<String> to = target.read(() -> target.rows(CONNECTED_AND_OWNER)).get(0);
        List<String> roles = new ArrayList<>(to.get(0).equals(to.get(1)) ? from : from.subList(0, 1));
        roles.removeAll(target.read(() -> target.query(
                "SELECT rolname FROM pg_roles WHERE pg_has_role(oid, 'USAGE')", List.of(), row -> row.getString(1))));
        return roles;
    }
}
