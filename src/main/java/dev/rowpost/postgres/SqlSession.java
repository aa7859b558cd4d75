package dev.rowpost.postgres;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import javax.sql.DataSource;

/** A connection for plain SQL on users' own tables, which no generated class describes. Auto-commit is off. */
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

    /** The settings under which a value's text is the same as in a row image. */
    private static final String TEXT_SETTINGS = "SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO, MDY';"
            + " SET LOCAL IntervalStyle = postgres; SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = hex;"
            + " SET LOCAL lc_monetary = 'C'; SET LOCAL xmloption = content; SET LOCAL array_nulls = on";

    /**
     * Starts a transaction for look-ups of many keys, whatever the database's defaults. A row that a policy hides is an
     * error. The low page cost keeps the planner from scanning a whole table for each few thousand keys.
     */
    public static final String BEGIN = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; " + TEXT_SETTINGS
            + "; SET LOCAL row_security = off; SET LOCAL jit = off; SET LOCAL random_page_cost = 0.1;"
            + " SELECT pg_catalog.set_config('transaction_timeout', '0', true)"
            + " WHERE pg_catalog.current_setting('transaction_timeout', true) <> '0'";

    private final Connection connection;
    private final List<String> lastWarnings = new ArrayList<>();
    private boolean keptOpen;
    private String timeouts = "SET LOCAL statement_timeout = 0";

    public SqlSession(Connection connection) throws SQLException {
        connection.setAutoCommit(false);
        this.connection = connection;
    }

    public static SqlSession open(DataSource source) throws SQLException {
        return new SqlSession(source.getConnection());
    }

    public Connection connection() {
        return connection;
    }

    /** Sets the timeouts of later calls of {@link #read} and {@link #write}. */
    public void setTimeouts(Duration statement, Duration lock) {
        timeouts = "SET LOCAL statement_timeout = %s; SET LOCAL lock_timeout = %s"
                .formatted(Math.max(1, statement.toMillis()), Math.max(1, lock.toMillis()));
    }

    /** Runs statements that have no parameters. */
    public void run(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        }
    }

    /** The first value of a query that has no parameters, so that a question mark is an operator. */
    public String firstText(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
            ResultSet result = statement.getResultSet();
            return result.next() ? Objects.requireNonNullElse(result.getString(1), "") : "";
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
            lastWarnings.clear();
            for (SQLWarning warning = statement.getWarnings(); warning != null; warning = warning.getNextWarning()) {
                lastWarnings.add(String.valueOf(warning.getMessage()));
            }
            return rows;
        }
    }

    /** What the server warned of during the last {@link #query}. */
    public List<String> lastWarnings() {
        return List.copyOf(lastWarnings);
    }

    /** Runs a statement in a READ COMMITTED transaction of its own, with the role's own search path and timeouts. */
    public <T> List<T> queryAndCommit(String sql, List<?> parameters, Reader<T> reader) throws SQLException {
        run("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
        List<T> rows = query(sql, parameters, reader);
        connection.commit();
        return rows;
    }

    /** Does the work in a read-only transaction of its own, by default with no time limit, or in the one that is kept open. */
    public <T> T read(Work<T> work) throws SQLException {
        return keptOpen ? peek(work) : transaction("READ ONLY", work);
    }

    /** From now until {@link #rollback}, {@link #read} leaves the open transaction as it is. */
    public void keepOpen() {
        keptOpen = true;
    }

    public boolean isKeptOpen() {
        return keptOpen;
    }

    /**
     * Does the work in a transaction of its own, by default with no time limit, and commits it. It overrides
     * {@code default_transaction_read_only}, with which people stop an application's writes for a cut-over.
     */
    public <T> T write(Work<T> work) throws SQLException {
        return transaction("READ WRITE", work);
    }

    /** Reads the catalog with the settings of {@link #read}, inside a transaction that goes on unchanged afterwards. */
    public <T> T peek(Work<T> work) throws SQLException {
        run("SAVEPOINT peek; " + TEXT_SETTINGS
                + "; SET LOCAL search_path = pg_catalog; SET LOCAL quote_all_identifiers = off");
        try {
            return work.run();
        } finally {
            run("ROLLBACK TO peek; RELEASE peek");
        }
    }

    /** Runs a query whose values are all wanted as text. NULL reads as an empty text. */
    public List<List<String>> rows(String sql, Object... parameters) throws SQLException {
        return query(sql, List.of(parameters), row -> {
            List<String> values = new ArrayList<>();
            for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
                values.add(Objects.requireNonNullElse(row.getString(i), ""));
            }
            return values;
        });
    }

    private <T> T transaction(String mode, Work<T> work) throws SQLException {
        try {
            run("SET TRANSACTION " + mode + "; " + BEGIN + "; " + timeouts + ";"
                    + " SET LOCAL search_path = pg_catalog; SET LOCAL quote_all_identifiers = off");
            T result = work.run();
            connection.commit();
            return result;
        } finally {
            rollback();
        }
    }

    /** Rolls back what is open. Returns false, having closed the connection, if it is lost. */
    public boolean rollback() {
        keptOpen = false;
        try {
            connection.rollback();
            return true;
        } catch (SQLException e) {
            close();
            return false;
        }
    }

    /** Closes the socket from any thread, even while another thread is blocked on it. */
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
