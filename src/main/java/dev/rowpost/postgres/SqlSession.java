package dev.rowpost.postgres;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;

/** A connection for SQL about users' own tables, which no generated class describes. It never commits by itself. */
public final class SqlSession implements AutoCloseable {
    /** Work inside a transaction. */
    @FunctionalInterface
    public interface Work<T> {
        T run() throws SQLException;
    }

    /** Reads the current row of a result. */
    @FunctionalInterface
    public interface Reader<T> {
        T read(ResultSet row) throws SQLException;
    }

    /**
     * Starts a transaction for look-ups of many keys, whatever the database's defaults. A row that a policy hides is an
     * error. The low page cost keeps the planner from scanning a whole table for each few thousand keys.
     */
    public static final String BEGIN = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; " + TextSettings.SET_LOCAL
            + "; SET LOCAL row_security = off; SET LOCAL jit = off; SET LOCAL random_page_cost = 0.1;"
            + " SELECT pg_catalog.set_config('transaction_timeout', '0', true)"
            + " WHERE pg_catalog.current_setting('transaction_timeout', true) <> '0'";

    private final Connection connection;

    private SqlSession(Connection connection) {
        this.connection = connection;
    }

    public static SqlSession open(DataSource source) throws SQLException {
        Connection connection = source.getConnection();
        connection.setAutoCommit(false);
        return new SqlSession(connection);
    }

    public Connection connection() {
        return connection;
    }

    /** Runs statements that have no parameters. */
    public void run(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        }
    }

    /** Runs a statement, and returns its rows if it has any. */
    public <T> List<T> query(String sql, List<?> parameters, Reader<T> reader) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.size(); i++) {
                statement.setObject(i + 1, parameters.get(i));
            }
            List<T> rows = new ArrayList<>();
            if (statement.execute()) {
                ResultSet result = statement.getResultSet();
                while (result.next()) {
                    rows.add(reader.read(result));
                }
            }
            return rows;
        }
    }

    /** Does the work in a read-only transaction of its own, with no time limit. */
    public <T> T read(Work<T> work) throws SQLException {
        return transaction("; SET TRANSACTION READ ONLY", work);
    }

    /** Does the work in a transaction of its own, with no time limit, and commits it. */
    public <T> T write(Work<T> work) throws SQLException {
        return transaction("", work);
    }

    private <T> T transaction(String mode, Work<T> work) throws SQLException {
        try {
            run(BEGIN + "; SET LOCAL statement_timeout = 0; SET LOCAL search_path = pg_catalog;"
                    + " SET LOCAL quote_all_identifiers = off" + mode);
            T result = work.run();
            connection.commit();
            return result;
        } finally {
            rollback();
        }
    }

    /** Rolls back what is open. Returns false, having closed the connection, if it is lost. */
    public boolean rollback() {
        try {
            connection.rollback();
            return true;
        } catch (SQLException e) {
            close();
            return false;
        }
    }

    /** Cuts the connection from any thread, also under one that is blocked on it. */
    public void abort() {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            close();
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            // It was lost already, and the server undoes what was open.
        }
    }

    /** An array of texts in a result. */
    public static List<String> texts(ResultSet row, int column) throws SQLException {
        return List.of((String[]) row.getArray(column).getArray());
    }
}
