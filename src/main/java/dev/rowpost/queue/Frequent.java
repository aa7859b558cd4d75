package dev.rowpost.queue;

import dev.rowpost.postgres.SqlSession;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jooq.DSLContext;
import org.jooq.QueryPart;
import org.jooq.SQL;
import org.jooq.SQLDialect;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.postgresql.PGConnection;
import org.postgresql.PGStatement;

/**
 * Runs the statements of every claim. In a small claim, rendering and planning cost more than the work, so jOOQ renders
 * each once and the server keeps its plan. A plan outlives the table sizes that it was made for, so this is only for
 * statements that leave the planner no choice.
 */
final class Frequent {
    private static final DSLContext RENDERER = DSL.using(SQLDialect.POSTGRES);
    private static final Map<List<String>, Rendered> RENDERED = new ConcurrentHashMap<>();
    private static final Map<PGConnection, Boolean> DIRECT = Collections.synchronizedMap(new WeakHashMap<>());

    /** For each placeholder, {@code places} has the index of its part. */
    private record Rendered(String sql, List<Object> places) {}

    private final Connection connection;
    private final PGConnection driver;

    Frequent(Connection connection) throws SQLException {
        this.connection = connection;
        driver = connection.unwrap(PGConnection.class);
    }

    /** Finds out, once, whether the connection keeps its backend. At login a pooler gives a process id of its own. */
    void examine() throws SQLException {
        if (!DIRECT.containsKey(driver)) {
            List<Integer> backend = fetch(row -> row.getInt(1), "SELECT pg_backend_pid()");
            DIRECT.put(driver, backend.get(0) == driver.getBackendPID());
        }
    }

    /** Takes a jOOQ template, whose parts are tables and bind values. */
    <T> List<T> fetch(SqlSession.Reader<T> reader, String template, Object... parts) {
        try (PreparedStatement statement = prepare(template, parts);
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

    void execute(String template, Object... parts) {
        try (PreparedStatement statement = prepare(template, parts)) {
            statement.execute();
        } catch (SQLException e) {
            throw Transaction.failure(e);
        }
    }

    /** The text of a template whose parts are tables. */
    static String text(String template, Object... tables) {
        return rendered(template, tables).sql();
    }

    private PreparedStatement prepare(String template, Object[] parts) throws SQLException {
        Rendered rendered = rendered(template, parts);
        PreparedStatement statement = connection.prepareStatement(rendered.sql());
        statement.unwrap(PGStatement.class).setPrepareThreshold(DIRECT.getOrDefault(driver, false) ? 1 : 0);
        for (int i = 0; i < rendered.places().size(); i++) {
            statement.setObject(i + 1, parts[(Integer) rendered.places().get(i)]);
        }
        return statement;
    }

    private static Rendered rendered(String template, Object[] parts) {
        List<String> key = new ArrayList<>(List.of(template));
        for (Object part : parts) {
            if (part instanceof Table<?> table) {
                key.add(table.getName());
            }
        }
        return RENDERED.computeIfAbsent(key, any -> {
            QueryPart[] numbered = new QueryPart[parts.length];
            Arrays.setAll(numbered, i -> parts[i] instanceof Table<?> table ? table : DSL.val(i));
            SQL sql = DSL.sql(template, numbered);
            return new Rendered(RENDERER.render(sql), RENDERER.extractBindValues(sql));
        });
    }
}
