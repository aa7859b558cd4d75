package dev.rowpost.spring;

import com.zaxxer.hikari.HikariDataSource;
import dev.rowpost.api.ConfigurationException;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.schema.SchemaVersion;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/** The application's data source that has the queues, and its transaction managers. Each is looked up on first use. */
final class Source {
    static final boolean HAS_JPA = Stream.of(
                    "org.springframework.orm.jpa.JpaTransactionManager", "jakarta.persistence.EntityManager")
            .allMatch(name -> ClassUtils.isPresent(name, Source.class.getClassLoader()));

    private static final int USUAL_POOL_SIZE = 10;

    private final SingletonSupplier<DataSource> dataSource;
    private final SingletonSupplier<List<ListenerTransaction.Manager>> managers;

    Source(ListableBeanFactory beans, Optional<String> name) {
        dataSource = SingletonSupplier.of(() -> find(beans, name));
        managers = SingletonSupplier.of(() -> findManagers(beans));
    }

    DataSource dataSource() {
        return dataSource.obtain();
    }

    /** The one that listeners' transactions use. JPA's is preferred, since it covers JDBC too. */
    ListenerTransaction.Manager manager() {
        return managers.obtain().get(0);
    }

    /** The transactions of each manager. One from a parent context is followed only from now on. */
    List<Transactions> followTransactions() {
        return managers.obtain().stream()
                .map(manager -> Transactions.follow(manager.spring(), dataSource()))
                .toList();
    }

    /** A third of the pool. A listener that isn't transactional may take a second connection, and a third is still left. */
    int shareOfPool() {
        try {
            int size = dataSource().isWrapperFor(HikariDataSource.class)
                    ? dataSource().unwrap(HikariDataSource.class).getMaximumPoolSize()
                    : USUAL_POOL_SIZE;
            return Math.max(1, (size > 0 ? size : USUAL_POOL_SIZE) / 3);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Returns also if the database is down, which the worker waits out. */
    void requireSchema(boolean onlyToEmit) {
        try {
            check(connection -> SchemaVersion.require(connection, onlyToEmit));
        } catch (ConfigurationException e) {
            throw new ConfigurationException(String.valueOf(e.getMessage())
                    .replace("run `rowpost migrate`", "set rowpost.migrate=true or run `rowpost migrate`"));
        }
    }

    void requirePostgres() {
        check(connection -> {});
    }

    private interface Check {
        void run(Connection connection) throws SQLException;
    }

    private void check(Check check) {
        try (Connection connection = dataSource().getConnection()) {
            String product = connection.getMetaData().getDatabaseProductName();
            if (!product.equals("PostgreSQL")) {
                throw new ConfigurationException("Rowpost needs PostgreSQL, and the data source is " + product
                        + "; set rowpost.enabled=false to run without it, as in tests");
            }
            check.run(connection);
        } catch (SQLException e) {
            if (!PostgresErrors.isConnectionLoss(e)) {
                throw new ConfigurationException("Rowpost can't use the data source: " + PostgresErrors.message(e));
            }
        }
    }

    private static DataSource find(ListableBeanFactory beans, Optional<String> name) {
        List<String> names = List.of(beans.getBeanNamesForType(DataSource.class));
        if (names.isEmpty()) {
            throw new ConfigurationException("Rowpost needs a DataSource bean; set spring.datasource.url");
        }
        if (name.isPresent() && !beans.containsBean(name.get())) {
            throw new ConfigurationException("rowpost.data-source names no bean; give one of " + names);
        }
        DataSource found = name.isPresent()
                ? beans.getBean(name.get(), DataSource.class)
                : beans.getBeanProvider(DataSource.class).getIfUnique();
        if (found == null) {
            throw new ConfigurationException("Rowpost can't choose between the data sources " + names
                    + "; name the one with the queues in rowpost.data-source, or mark it @Primary");
        }
        // Spring binds transactions to the target, and a claim must never join one of the application's.
        return found instanceof TransactionAwareDataSourceProxy proxy
                ? Objects.requireNonNull(proxy.getTargetDataSource())
                : found;
    }

    private List<ListenerTransaction.Manager> findManagers(ListableBeanFactory beans) {
        List<ListenerTransaction.Manager> found = new ArrayList<>();
        for (PlatformTransactionManager manager : beans.getBeanProvider(PlatformTransactionManager.class)) {
            if (manager instanceof DataSourceTransactionManager jdbc
                    && dataSource().equals(jdbc.getDataSource())) {
                found.add(new JdbcManager(jdbc, dataSource()));
            } else if (HAS_JPA) {
                JpaManager.of(manager, dataSource()).ifPresent(jpa -> found.add(0, jpa));
            }
        }
        if (found.isEmpty()) {
            throw new ConfigurationException(
                    "Rowpost's data source has no transaction manager; add a JdbcTransactionManager or a JpaTransactionManager bean for it");
        }
        return found;
    }
}
