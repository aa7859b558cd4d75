package dev.rowpost.sink.handler;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Ending;
import dev.rowpost.api.Event;
import dev.rowpost.api.Sink;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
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
            try (Savepoints savepoints =
                    new Savepoints(connection, batch.events().size())) {
                new HandlerSink(event -> handle(event, batch, savepoints, guarded), busyKeys).deliver(batch);
                return true;
            } catch (ConnectionLost e) {
                throw (SQLException) Objects.requireNonNull(e.getCause());
            }
        });
    }

    private void handle(Event event, Batch batch, Savepoints savepoints, Connection guarded) throws Exception {
        List<Consumer<Ending>> afterEnd = new ArrayList<>();
        try {
            handler.handle(event, guarded, afterEnd);
            savepoints.keepEvent();
            afterEnd.forEach(batch::afterClaim);
        } catch (Throwable e) {
            onFailure.accept(e);
            try {
                savepoints.undoEvent();
            } catch (SQLException lost) {
                throw new ConnectionLost(lost);
            } finally {
                afterEnd.forEach(action -> action.accept(Ending.ROLLED_BACK));
            }
            throw e;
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
