package dev.rowpost.spring;

import dev.rowpost.api.Ending;
import dev.rowpost.api.Event;
import dev.rowpost.api.Handler;
import dev.rowpost.sink.handler.EndingHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionSynchronizationUtils;

/**
 * Gives each event a transaction of the application's own manager, on the claim's connection. So {@code @Transactional}
 * code joins it, and JPA flushes at its end. Its commit and rollback don't reach the database: the worker keeps or undoes
 * the event's writes by a savepoint, and commits them with the marks. Spring's after-commit callbacks wait for that commit.
 */
record ListenerTransaction(Manager manager, Handler handler) implements EndingHandler {
    private static final Logger LOG = LoggerFactory.getLogger(ListenerTransaction.class);

    /** A transaction manager that can be made to use a given connection. */
    interface Manager {
        PlatformTransactionManager spring();

        /** Makes this thread's next transaction use the connection. Returns what undoes that. */
        Runnable bind(Connection connection);

        /** Stops the start if {@link #bind} would fail. */
        default void requireBindable() {}
    }

    @Override
    public void handle(Event event, Connection connection, List<Consumer<Ending>> afterEnd) throws Exception {
        Runnable unbind = manager.bind(withoutEnd(connection, () -> afterEnd.add(takeCallbacks())));
        try {
            TransactionStatus status = manager.spring().getTransaction(TransactionDefinition.withDefaults());
            try {
                handler.handle(event);
                // Spring would roll back without a word, and the event would count as delivered.
                if (status.isRollbackOnly()) {
                    throw new IllegalStateException(
                            "the listener returned, but its transaction was marked rollback-only");
                }
            } catch (Exception | Error e) {
                manager.spring().rollback(status);
                throw e;
            }
            manager.spring().commit(status);
        } finally {
            unbind.run();
        }
    }

    /** Takes the synchronizations from Spring, which has called their before-commit methods by now. */
    private static Consumer<Ending> takeCallbacks() {
        List<TransactionSynchronization> callbacks = TransactionSynchronizationManager.getSynchronizations();
        TransactionSynchronizationManager.clearSynchronization();
        TransactionSynchronizationManager.initSynchronization();
        return ending -> {
            try {
                if (ending == Ending.COMMITTED) {
                    TransactionSynchronizationUtils.invokeAfterCommit(callbacks);
                }
            } catch (RuntimeException e) {
                LOG.error("A listener's after-commit callback threw; the event stays delivered", e);
            }
            TransactionSynchronizationUtils.invokeAfterCompletion(
                    callbacks,
                    switch (ending) {
                        case COMMITTED -> TransactionSynchronization.STATUS_COMMITTED;
                        case ROLLED_BACK -> TransactionSynchronization.STATUS_ROLLED_BACK;
                        case UNKNOWN -> TransactionSynchronization.STATUS_UNKNOWN;
                    });
        };
    }

    private static Connection withoutEnd(Connection connection, Runnable onCommit) {
        return (Connection) Proxy.newProxyInstance(
                Connection.class.getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("commit")) {
                        onCommit.run();
                        return null;
                    }
                    if (method.getName().equals("rollback") && arguments == null) {
                        return null;
                    }
                    try {
                        return method.invoke(connection, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }
}
