package dev.rowpost.schema;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Optional;
import javax.sql.DataSource;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.callback.BaseCallback;
import org.flywaydb.core.api.callback.Context;
import org.flywaydb.core.api.callback.Event;
import org.flywaydb.core.api.configuration.FluentConfiguration;

/** One attempt at a migration. It excludes other migrations, has a short lock timeout, and leaves no session state. */
final class MigrationTransaction implements AutoCloseable {
    /** Writers queue behind a request for a strong lock, so this is how long one request can stall them. */
    static final Duration LOCK_TIMEOUT = Duration.ofMillis(500);

    /** "rowpostM" in ASCII. */
    static final long ADVISORY_LOCK = 0x726f77706f73744dL;

    private final Connection connection;
    private final BorrowedConnection borrowed;
    private String callersRole = "none";
    private String callersSearchPath = "";

    MigrationTransaction(DataSource database) throws SQLException {
        connection = database.getConnection();
        borrowed = new BorrowedConnection(connection);
    }

    /** Waits for any other migration to end. */
    void begin() throws SQLException {
        connection.setAutoCommit(false);
        // A snapshot from before the wait would hide what the other migration did.
        execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
        execute("""
                SELECT pg_catalog.set_config(name, '0', true) FROM pg_catalog.pg_settings
                WHERE name IN ('lock_timeout', 'statement_timeout', 'transaction_timeout')""");
        execute("SET LOCAL idle_in_transaction_session_timeout = '1min'");
        execute("SELECT pg_catalog.pg_advisory_xact_lock(" + ADVISORY_LOCK + ")");
        execute("SET LOCAL lock_timeout = " + LOCK_TIMEOUT.toMillis());
        callersRole = text("SHOW role").orElseThrow();
        callersSearchPath = text("SHOW search_path").orElseThrow();
    }

    String callersSearchPath() {
        return callersSearchPath;
    }

    /** Points Flyway at this transaction and a history in schema rowpost. Its scripts get this search_path. */
    FluentConfiguration configure(FluentConfiguration flyway, String history, String searchPath) {
        return flyway.dataSource(borrowed.asDataSource())
                .defaultSchema("rowpost")
                .createSchemas(false)
                .table(history)
                .callbacks(new BaseCallback() {
                    @Override
                    public boolean supports(Event event, Context context) {
                        return event == Event.BEFORE_EACH_MIGRATE;
                    }

                    @Override
                    public void handle(Event event, Context context) {
                        try {
                            set("search_path", searchPath);
                        } catch (SQLException e) {
                            throw new FlywayException(e);
                        }
                    }
                });
    }

    /** In a schema with objects, only a baseline creates the history. Its row would hide a script of version 0. */
    void createHistoryIfAbsent(FluentConfiguration flyway) throws SQLException {
        if (!exists(flyway.getTable())) {
            flyway.load().baseline();
            execute("DELETE FROM rowpost." + flyway.getTable());
        }
    }

    boolean exists(String table) throws SQLException {
        return text("SELECT pg_catalog.to_regclass(?)", "rowpost." + table).isPresent();
    }

    /** Changes a setting for the session, as Flyway does, until {@link #restoreSession()}. */
    void set(String setting, String value) throws SQLException {
        text("SELECT pg_catalog.set_config(?, ?, false)", setting, value);
    }

    void restoreSession() throws SQLException {
        set("role", callersRole);
        set("search_path", callersSearchPath);
    }

    void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** The first value of the first row, unless there is none or it is NULL. */
    Optional<String> text(String sql, String... arguments) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < arguments.length; i++) {
                statement.setString(i + 1, arguments[i]);
            }
            try (ResultSet row = statement.executeQuery()) {
                return Optional.ofNullable(row.next() ? row.getString(1) : null);
            }
        }
    }

    void commit() throws SQLException {
        if (borrowed.wasRolledBack()) {
            throw new SQLException("Flyway went on after a rollback", "40001");
        }
        restoreSession();
        connection.commit();
    }

    @Override
    public void close() throws SQLException {
        try (connection) {
            if (!connection.isClosed() && !connection.getAutoCommit()) {
                connection.rollback();
            }
        }
    }
}
