package dev.rowpost.spring;

import javax.sql.DataSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;

/**
 * Follows each transaction manager from its creation. A transaction's end can be seen only if its beginning was, and the
 * application may first ask for the {@link Outbox} in an after-commit callback.
 */
final class TransactionFollower implements BeanPostProcessor {
    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof PlatformTransactionManager manager) {
            DataSource dataSource = manager instanceof DataSourceTransactionManager jdbc
                    ? jdbc.getDataSource()
                    : Source.HAS_JPA ? JpaManager.dataSourceOf(manager) : null;
            if (dataSource != null) {
                Transactions.follow(manager, dataSource);
            }
        }
        return bean;
    }
}
