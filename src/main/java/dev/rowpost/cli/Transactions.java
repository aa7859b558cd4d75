package dev.rowpost.cli;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** Runs a command's SQL at READ COMMITTED, whatever the database's default, without setting it for the session. */
final class Transactions {
    interface Work<T> {
        T run() throws SQLException;
    }

    private Transactions() {}

    /** After a failure the caller closes the connection, which rolls back. */
    static <T> T readCommitted(Connection connection, Work<T> work) throws SQLException {
        connection.setAutoCommit(false);
        try (Statement statement = connection.createStatement()) {
            statement.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
        }
        T result = work.run();
        connection.commit();
        return result;
    }
}
