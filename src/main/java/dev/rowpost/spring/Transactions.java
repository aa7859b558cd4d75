package dev.rowpost.spring;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.core.PriorityOrdered;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Tells whether this thread has an open transaction of one manager. Spring alone can't: while the after-commit and
 * after-completion callbacks run, it still reports the ended transaction and lets code join it, but never commits again.
 */
final class Transactions implements TransactionExecutionListener {
    private static final TransactionDefinition MANDATORY =
            new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_MANDATORY);

    private final PlatformTransactionManager manager;
    private final DataSource dataSource;
    // Spring's holders of the connection. REQUIRES_NEW binds another one, and afterwards the first again.
    private final Set<Object> ended = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    private Transactions(PlatformTransactionManager manager, DataSource dataSource) {
        this.manager = manager;
        this.dataSource = dataSource;
    }

    /** Sees the end of each transaction that begins after the first call for this manager. */
    static synchronized Transactions follow(PlatformTransactionManager manager, DataSource dataSource) {
        ConfigurableTransactionManager configurable = (ConfigurableTransactionManager) manager;
        for (TransactionExecutionListener listener : configurable.getTransactionExecutionListeners()) {
            if (listener instanceof Transactions known && known.dataSource.equals(dataSource)) {
                return known;
            }
        }
        Transactions transactions = new Transactions(manager, dataSource);
        // Other threads may be reading the manager's own list.
        List<TransactionExecutionListener> listeners =
                new CopyOnWriteArrayList<>(configurable.getTransactionExecutionListeners());
        listeners.add(transactions);
        configurable.setTransactionExecutionListeners(listeners);
        return transactions;
    }

    boolean isOpen() {
        Object holder = TransactionSynchronizationManager.getResource(dataSource);
        if (!TransactionSynchronizationManager.isSynchronizationActive() || holder == null || ended.contains(holder)) {
            return false;
        }
        try {
            manager.commit(manager.getTransaction(MANDATORY));
            return true;
        } catch (IllegalTransactionStateException e) {
            return false;
        }
    }

    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
        Object holder = TransactionSynchronizationManager.getResource(dataSource);
        if (failure == null
                && holder != null
                && transaction.isNewTransaction()
                && TransactionSynchronizationManager.isSynchronizationActive()) {
            ended.remove(holder);
            TransactionSynchronizationManager.registerSynchronization(new End(() -> ended.add(holder)));
        }
    }

    /** Runs before the application's callbacks. */
    private record End(Runnable note) implements TransactionSynchronization, PriorityOrdered {
        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }

        @Override
        public void afterCommit() {
            note.run();
        }

        @Override
        public void afterCompletion(int status) {
            note.run();
        }
    }
}
