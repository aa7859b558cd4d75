package dev.rowpost.sink.postgres;

import dev.rowpost.api.Failure;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A difference between a copy and its source, and the DDL that removes it.
 *
 * @param ifUnconvertible the DDL to use if a stored value doesn't convert, or an empty text
 */
record SchemaChange(String problem, String sql, String ifUnconvertible) {
    private static final Logger LOG = LoggerFactory.getLogger(SchemaChange.class);

    SchemaChange(String problem, String sql) {
        this(problem, sql, "");
    }

    static String script(List<SchemaChange> plan) {
        return plan.stream().map(SchemaChange::sql).collect(Collectors.joining("; "));
    }

    /** A failure undoes the whole plan, so the advice has all of it. */
    void apply(SqlSession session, List<SchemaChange> plan) {
        try {
            LOG.info("Changing the target: {}", sql);
            run(session);
        } catch (SQLException e) {
            // A failed conversion quotes the value.
            String reason = PostgresErrors.state(e).startsWith("22")
                    ? "a stored value doesn't convert"
                    : PostgresErrors.message(e);
            throw new SinkUnavailableException(
                    Failure.of(Failure.Kind.OUTAGE, problem + ", and create_tables can't fix that (" + reason + ")")
                            .withAdvice("Run there something like: " + script(plan)),
                    e);
        }
    }

    private void run(SqlSession session) throws SQLException {
        try {
            session.run("SAVEPOINT change; " + sql + "; RELEASE change");
        } catch (SQLException e) {
            // Bad values, and types with no cast between them.
            if (ifUnconvertible.isEmpty() || !PostgresErrors.state(e).matches("22...|42846|42804")) {
                throw e;
            }
            session.run("ROLLBACK TO change; " + ifUnconvertible + "; RELEASE change");
            LOG.warn("{}, and its values don't convert, so they are cleared; run rowpost verify --repair", problem);
        }
    }
}
