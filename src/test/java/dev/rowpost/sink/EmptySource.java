package dev.rowpost.sink;

import dev.rowpost.api.SourceDatabase;
import dev.rowpost.api.SourceQuery;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicBoolean;

/** The source of a {@link ScriptedBatch}. It lets every Kafka producer send, lists none to fence, captures no table, never restarts, and knows no other query. */
public final class EmptySource implements SourceDatabase {
    @Override
    public String queue() {
        return "q";
    }

    @Override
    public <T> T transact(SourceQuery<T> query) {
        try {
            return query.ask(proxy(Connection.class, (self, method, arguments) -> switch (method.getName()) {
                case "prepareStatement" -> statement((String) arguments[0]);
                case "createStatement" ->
                    proxy(
                            Statement.class,
                            (statement, call, sql) -> call.getName().equals("execute") ? false : null);
                default -> null;
            }));
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private static PreparedStatement statement(String sql) {
        boolean asksStartTime = sql.contains("pg_postmaster_start_time");
        if (!asksStartTime
                && !sql.contains("_producer")
                && !sql.contains("_source_columns")
                && !sql.contains("_new_copies")) {
            throw new UnsupportedOperationException("a scripted batch has no source");
        }
        AtomicBoolean hasRow = new AtomicBoolean(asksStartTime || sql.contains("_lock_producer"));
        ResultSet rows = proxy(ResultSet.class, (self, method, arguments) -> switch (method.getName()) {
            case "next" -> hasRow.getAndSet(false);
            case "getString" -> "a scripted source";
            default -> null;
        });
        return proxy(PreparedStatement.class, (self, method, arguments) -> switch (method.getName()) {
            case "executeQuery", "getResultSet" -> rows;
            case "execute" -> asksStartTime;
            default -> null;
        });
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(EmptySource.class.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
