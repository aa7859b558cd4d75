package dev.rowpost.queue;

import dev.rowpost.postgres.SqlSession;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import org.postgresql.PGConnection;
import org.postgresql.PGStatement;

/**
 * Runs rendered queries, and has the server keep their plans. A plan outlives the table sizes that it was made for, so
 * this is only for statements that leave the planner no choice.
 */
final class PreparedStatements {
    private static final Map<PGConnection, Boolean> DIRECT = Collections.synchronizedMap(new WeakHashMap<>());

    private final Connection connection;
    private final PGConnection driver;

    PreparedStatements(Connection connection) throws SQLException {
        this.connection = connection;
        driver = connection.unwrap(PGConnection.class);
    }

    /** Behind a pooler the backend changes, so no plan is kept. A pooler shows by the process id that it gives at login. */
    void detectPooler() throws SQLException {
        if (!DIRECT.containsKey(driver)) {
            List<Integer> backend =
                    fetch(RenderedQuery.plain("SELECT pg_backend_pid()"), Map.of(), row -> row.getInt(1));
            DIRECT.put(driver, backend.get(0) == driver.getBackendPID());
        }
    }

    <T> List<T> fetch(RenderedQuery query, Map<String, ?> values, SqlSession.Reader<T> reader) {
        try (PreparedStatement statement = prepare(query, values);
                ResultSet rows = statement.executeQuery()) {
            List<T> read = new ArrayList<>();
            while (rows.next()) {
                read.add(reader.read(rows));
            }
            return read;
        } catch (SQLException e) {
            throw Transaction.failure(e);
        }
    }

    void execute(RenderedQuery query, Map<String, ?> values) {
        try (PreparedStatement statement = prepare(query, values)) {
            statement.execute();
        } catch (SQLException e) {
            throw Transaction.failure(e);
        }
    }

    private PreparedStatement prepare(RenderedQuery query, Map<String, ?> values) throws SQLException {
        PreparedStatement statement = connection.prepareStatement(query.sql());
        statement.unwrap(PGStatement.class).setPrepareThreshold(DIRECT.getOrDefault(driver, false) ? 1 : 0);
        for (int i = 0; i < query.parameters().size(); i++) {
            statement.setObject(
                    i + 1, Objects.requireNonNull(values.get(query.parameters().get(i))));
        }
        return statement;
    }
}
