package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.sink.Failures;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A difference between a copy and its source, and the DDL that removes it.
 *
 * @param sql the statement to show. It has no row data.
 * @param action runs it, with whatever else it needs
 */
record SchemaChange(String problem, String sql, Action action) {
    private static final Logger LOG = LoggerFactory.getLogger(SchemaChange.class);

    @FunctionalInterface
    interface Action {
        void run(SqlSession target) throws SQLException;
    }

    SchemaChange(String problem, String sql) {
        this(problem, sql, target -> target.run(sql));
    }

    static String script(List<SchemaChange> plan) {
        return plan.stream().map(SchemaChange::sql).collect(Collectors.joining("; "));
    }

    /**
     * A failure undoes the whole plan, so the advice has all of it.
     *
     * @throws SQLException only if another try may succeed
     */
    static void apply(SqlSession target, List<SchemaChange> plan) throws SQLException {
        for (SchemaChange change : plan) {
            try {
                LOG.info("Changing the target: {}", change.sql);
                change.action.run(target);
            } catch (SQLException e) {
                if (mayPass(e)) {
                    throw e;
                }
                // A failed conversion quotes the value, so the error isn't kept as the cause.
                String reason = PostgresErrors.state(e).startsWith("22")
                        ? "a stored value doesn't convert"
                        : PostgresErrors.message(e);
                throw new CopyBusyException(Failures.outage(
                                change.problem + ", and create_tables can't fix that (" + reason + ")",
                                "Remove what is in the way",
                                script(plan))
                        .failure());
            }
        }
    }

    /** Runs the action in a savepoint. Returns false, having undone it, if the target's values or definitions refuse it. */
    static boolean attempt(SqlSession target, Action action) throws SQLException {
        target.run("SAVEPOINT change");
        try {
            action.run(target);
            target.run("RELEASE change");
            return true;
        } catch (SQLException e) {
            // Neither a full disk nor a missing right says anything about the values.
            if (mayPass(e) || PostgresErrors.state(e).matches("5....|42501")) {
                throw e;
            }
            target.run("ROLLBACK TO change; RELEASE change");
            return false;
        }
    }

    static boolean attempt(SqlSession target, String sql) throws SQLException {
        return attempt(target, session -> session.run(sql));
    }

    /** A lock, a timeout, a deadlock or a lost connection. */
    private static boolean mayPass(SQLException error) {
        return PostgresErrors.fromServer(error).isEmpty()
                || PostgresErrors.state(error).matches("55P03|57...|40...|08...|25P0[34]");
    }
}
