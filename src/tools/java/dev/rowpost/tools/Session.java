package dev.rowpost.tools;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One connection, driven as psql would be: it commits each statement unless told to {@code BEGIN}. */
public final class Session implements AutoCloseable {
    private final Connection connection;

    public Session(String jdbcUrl) {
        try {
            connection = DriverManager.getConnection(jdbcUrl);
        } catch (SQLException e) {
            throw new Failure(e);
        }
    }

    public Connection connection() {
        return connection;
    }

    /** Runs statements. With no arguments a question mark is just text. */
    public Session run(String sql, @Nullable Object... arguments) {
        rows(sql, arguments);
        return this;
    }

    /** The text of each value of the first statement's result. */
    public List<List<@Nullable String>> rows(String sql, @Nullable Object... arguments) {
        try (Statement statement =
                arguments.length == 0 ? connection.createStatement() : connection.prepareStatement(sql)) {
            if (statement instanceof PreparedStatement prepared && arguments.length > 0) {
                for (int i = 0; i < arguments.length; i++) {
                    prepared.setObject(i + 1, arguments[i]);
                }
                prepared.execute();
            } else {
                statement.setEscapeProcessing(false);
                statement.execute(sql);
            }
            List<List<@Nullable String>> rows = new ArrayList<>();
            ResultSet result = statement.getResultSet();
            while (result != null && result.next()) {
                List<@Nullable String> row = new ArrayList<>();
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    row.add(result.getString(i));
                }
                rows.add(row);
            }
            return rows;
        } catch (SQLException e) {
            throw new Failure(e);
        }
    }

    /** Each row as psql's unaligned output has it: values joined by a bar, and nothing for NULL. */
    public List<String> lines(String sql, @Nullable Object... arguments) {
        return rows(sql, arguments).stream()
                .map(row -> String.join(
                        "|", row.stream().map(v -> Objects.toString(v, "")).toList()))
                .toList();
    }

    /** The first of {@link #lines}. */
    public String text(String sql, @Nullable Object... arguments) {
        return lines(sql, arguments).get(0);
    }

    public long number(String sql, @Nullable Object... arguments) {
        return Long.parseLong(text(sql, arguments));
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw new Failure(e);
        }
    }

    /** An unchecked {@link SQLException}. */
    public static final class Failure extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final String sqlState;

        Failure(SQLException cause) {
            super(cause.getMessage(), cause);
            sqlState = Objects.toString(cause.getSQLState(), "");
        }

        public String sqlState() {
            return sqlState;
        }
    }
}
