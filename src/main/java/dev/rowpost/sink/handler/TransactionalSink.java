package dev.rowpost.sink.handler;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Ending;
import dev.rowpost.api.Event;
import dev.rowpost.api.Sink;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Runs a handler on the claim's own connection, with a savepoint for each event. */
public final class TransactionalSink implements Sink {
    /** One of the sink's own statements has failed, which is no event's fault and ends the claim. */
    static final class ConnectionLost extends RuntimeException {
        private static final long serialVersionUID = 1L;

        ConnectionLost(SQLException cause) {
            super(cause);
        }
    }

    /** Past 64 subtransactions in one transaction, every snapshot on the server gets slower. */
    private static final int MAX_BATCH = 50;

    private static final Set<String> ENDS_TRANSACTION = Set.of("commit", "rollback", "abort");
    // A deferred constraint must fail its own event now, and not the whole claim at the commit.
    private static final String CHECK_AND_RELEASE = "SAVEPOINT rowpost_check; SET CONSTRAINTS ALL IMMEDIATE;"
            + " ROLLBACK TO rowpost_check; RELEASE rowpost_event";

    // SET LOCAL outlasts a released savepoint, so one event's context would label the next one's writes.
    private static final String STATEMENT_THAT_RESTORES_CONTEXT =
            "SELECT pg_catalog.format('SET LOCAL rowpost.context = %L',"
                    + " coalesce(pg_catalog.current_setting('rowpost.context', true), ''))";

    private final EndingHandler handler;
    private final Consumer<Throwable> onFailure;
    private final Set<Long> busyKeys = ConcurrentHashMap.newKeySet();

    /** Tells {@code onFailure} of each throw, also of a deferred constraint's, which the handler itself never sees. */
    public TransactionalSink(EndingHandler handler, Consumer<Throwable> onFailure) {
        this.handler = handler;
        this.onFailure = onFailure;
    }

    @Override
    public Kind kind() {
        return Kind.STREAM;
    }

    @Override
    public int maxBatchSize() {
        return MAX_BATCH;
    }

    @Override
    public void deliver(Batch batch) {
        batch.lendSource(connection -> {
            Connection guarded = guard(connection);
            String finish = CHECK_AND_RELEASE + "; " + restoreContext(connection);
            try {
                new HandlerSink(event -> handle(event, batch, connection, guarded, finish), busyKeys).deliver(batch);
                return true;
            } catch (ConnectionLost e) {
                throw (SQLException) Objects.requireNonNull(e.getCause());
            }
        });
    }

    private void handle(Event event, Batch batch, Connection connection, Connection guarded, String finish)
            throws Exception {
        executeOrLose(connection, "SAVEPOINT rowpost_event");
        List<Consumer<Ending>> afterEnd = new ArrayList<>();
        try {
            handler.handle(event, guarded, afterEnd);
            execute(connection, finish);
            afterEnd.forEach(batch::afterClaim);
        } catch (Throwable e) {
            onFailure.accept(e);
            try {
                executeOrLose(connection, "ROLLBACK TO rowpost_event; RELEASE rowpost_event");
            } finally {
                afterEnd.forEach(action -> action.accept(Ending.ROLLED_BACK));
            }
            throw e;
        }
    }

    /** Returns a statement that gives {@code rowpost.context} its present value again. */
    private static String restoreContext(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(STATEMENT_THAT_RESTORES_CONTEXT)) {
            row.next();
            return row.getString(1);
        }
    }

    private static void executeOrLose(Connection connection, String sql) {
        try {
            execute(connection, sql);
        } catch (SQLException e) {
            throw new ConnectionLost(e);
        }
    }

    private static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private static Connection guard(Connection connection) {
        return (Connection) Proxy.newProxyInstance(
                Connection.class.getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                    String name = method.getName();
                    boolean toSavepoint = name.equals("rollback") && arguments != null;
                    boolean autoCommit = name.equals("setAutoCommit") && Boolean.TRUE.equals(arguments[0]);
                    if ((ENDS_TRANSACTION.contains(name) && !toSavepoint) || autoCommit) {
                        throw new SQLException("a handler can't call " + name
                                + ": the worker commits its writes with the event's mark, and a throw undoes them");
                    }
                    try {
                        return name.equals("close") ? null : method.invoke(connection, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }
}
