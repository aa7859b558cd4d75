package dev.rowpost.queue;

import dev.rowpost.postgres.SqlSession;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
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
 * this is only for statements that leave the planner no choice. A statement with no result is deferred, and shares a
 * round trip with the next one.
 */
final class PreparedStatements {
    private static final Map<PGConnection, Boolean> DIRECT = Collections.synchronizedMap(new WeakHashMap<>());

    private final Connection connection;
    private final List<String> texts = new ArrayList<>();
    private final List<Object> arguments = new ArrayList<>();
    private boolean keepPlans;

    PreparedStatements(Connection connection) {
        this.connection = connection;
    }

    /** Behind a pooler the backend changes, so no plan is kept. A pooler shows by the process id that it gives at login. */
    void detectPooler() throws SQLException {
        PGConnection driver = connection.unwrap(PGConnection.class);
        if (!DIRECT.containsKey(driver)) {
            List<Integer> backend =
                    fetch(RenderedQuery.plain("SELECT pg_backend_pid()"), Map.of(), row -> row.getInt(1));
            DIRECT.put(driver, backend.get(0) == driver.getBackendPID());
        }
        keepPlans = DIRECT.getOrDefault(driver, false);
    }

    /** Runs the deferred statements and then this query. */
    <T> List<T> fetch(RenderedQuery query, Map<String, ?> values, SqlSession.Reader<T> reader) {
        return fetch(List.of(query), values, reader);
    }

    /** The same for several queries, whose rows come one after the other. */
    <T> List<T> fetch(List<RenderedQuery> queries, Map<String, ?> values, SqlSession.Reader<T> reader) {
        queries.forEach(query -> defer(query, values));
        try (PreparedStatement statement = connection.prepareStatement(String.join("; ", texts))) {
            statement.unwrap(PGStatement.class).setPrepareThreshold(keepPlans ? 1 : 0);
            for (int i = 0; i < arguments.size(); i++) {
                statement.setObject(i + 1, arguments.get(i));
            }
            List<ResultSet> results = results(statement);
            List<T> read = new ArrayList<>();
            for (ResultSet rows : results.subList(results.size() - queries.size(), results.size())) {
                while (rows.next()) {
                    read.add(reader.read(rows));
                }
            }
            return read;
        } catch (SQLException e) {
            throw Transaction.failure(e);
        } finally {
            texts.clear();
            arguments.clear();
        }
    }

    void defer(RenderedQuery query, Map<String, ?> values) {
        texts.add(query.sql());
        query.parameters().forEach(name -> arguments.add(Objects.requireNonNull(values.get(name))));
    }

    /** Runs the deferred statements, if there are any, and these after them in the same request. */
    void flush(String... last) {
        if (!texts.isEmpty()) {
            Collections.addAll(texts, last);
            fetch(List.of(), Map.of(), row -> true);
        }
    }

    private static List<ResultSet> results(PreparedStatement statement) throws SQLException {
        List<ResultSet> results = new ArrayList<>();
        for (boolean isRows = statement.execute();
                isRows || statement.getUpdateCount() >= 0;
                isRows = statement.getMoreResults(Statement.KEEP_CURRENT_RESULT)) {
            if (isRows) {
                results.add(statement.getResultSet());
            }
        }
        return results;
    }
}
