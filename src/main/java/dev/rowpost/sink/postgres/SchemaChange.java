package dev.rowpost.sink.postgres;

import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;

/** A difference between a copy and its source, and the DDL that removes it. */
record SchemaChange(String problem, String sql) {
    static String script(List<SchemaChange> plan) {
        return plan.stream().map(SchemaChange::sql).collect(Collectors.joining("; "));
    }

    /** A failure undoes the whole plan, so the advice has all of it. */
    void apply(SqlSession session, List<SchemaChange> plan) {
        try {
            session.run(sql);
        } catch (SQLException e) {
            // A failed conversion quotes the value.
            String reason = PostgresErrors.state(e).startsWith("22")
                    ? "a stored value doesn't convert"
                    : PostgresErrors.message(e);
            throw new SinkUnavailableException(
                    problem + ", and create_tables can't fix that (" + reason + "); run there something like: "
                            + script(plan),
                    e);
        }
    }
}
