package dev.rowpost.sink.handler;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** A savepoint around each event of a batch. The request that ends one event's also begins the next one's. */
final class Savepoints implements AutoCloseable {
    private static final String BEGIN = "; SAVEPOINT rowpost_event";
    private static final String RELEASE = "RELEASE rowpost_event";

    // A deferred constraint must fail its own event now, and not the whole claim at the commit.
    private static final String CHECK =
            "SAVEPOINT rowpost_check; SET CONSTRAINTS ALL IMMEDIATE; ROLLBACK TO rowpost_check";

    // SET LOCAL outlasts a released savepoint, so one event's context would label the next one's writes.
    private static final String STATEMENT_THAT_RESTORES_CONTEXT =
            "SELECT pg_catalog.format('SET LOCAL rowpost.context = %L',"
                    + " coalesce(pg_catalog.current_setting('rowpost.context', true), ''))";

    private final Connection connection;
    private final String restoreContext;

    /** A savepoint is open until each event has been kept. */
    private int notKept;

    /** Begins the first event's. */
    Savepoints(Connection connection, int events) throws SQLException {
        this.connection = connection;
        notKept = events;
        try (Statement statement = connection.createStatement()) {
            statement.execute(STATEMENT_THAT_RESTORES_CONTEXT + BEGIN);
            ResultSet row = statement.getResultSet();
            row.next();
            restoreContext = row.getString(1);
        }
    }

    /** Throws if the event's writes violate a deferred constraint. */
    void keepEvent() throws SQLException {
        execute(CHECK + "; " + RELEASE + "; " + restoreContext + (notKept > 1 ? BEGIN : ""));
        notKept--;
    }

    /** The savepoint stays, and serves the next event. */
    void undoEvent() throws SQLException {
        execute("ROLLBACK TO rowpost_event");
    }

    @Override
    public void close() throws SQLException {
        if (notKept > 0) {
            execute(RELEASE);
        }
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
