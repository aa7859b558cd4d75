package dev.rowpost.sink.postgres;

import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.postgres.Link;
import dev.rowpost.postgres.PostgresErrors;
import java.sql.SQLException;

/** What a copy lacks, and the DDL that gives it. */
record Mend(String problem, String sql) {
    void apply(Link link) throws SQLException {
        try {
            link.run(sql);
        } catch (SQLException e) {
            // A failed conversion quotes the value.
            String reason = PostgresErrors.state(e).startsWith("22")
                    ? "a stored value doesn't convert"
                    : PostgresErrors.message(e);
            throw new SinkUnavailableException(
                    problem + ", and create_tables can't mend that (" + reason + "); do there the like of: " + sql, e);
        }
    }
}
