package dev.rowpost.spring;

import java.sql.Connection;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Spring's JDBC transaction manager, which begins on the connection that it finds bound to the thread. */
record JdbcManager(PlatformTransactionManager spring, DataSource dataSource) implements ListenerTransaction.Manager {
    @Override
    public Runnable bind(Connection connection) {
        TransactionSynchronizationManager.bindResource(dataSource, new ConnectionHolder(connection));
        return () -> TransactionSynchronizationManager.unbindResource(dataSource);
    }
}
