package dev.rowpost.spring;

import dev.rowpost.api.ConfigurationException;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.sql.Connection;
import java.util.Objects;
import java.util.Optional;
import javax.sql.DataSource;
import org.hibernate.SessionFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Spring's JPA transaction manager, which begins on the entity manager that it finds bound to the thread, and shares that
 * one's connection with JDBC code. JPA has no way to supply a connection, so this takes Hibernate's.
 */
record JpaManager(PlatformTransactionManager spring, EntityManagerFactory factory)
        implements ListenerTransaction.Manager {
    static Optional<ListenerTransaction.Manager> of(PlatformTransactionManager manager, DataSource dataSource) {
        return manager instanceof JpaTransactionManager jpa && dataSource.equals(jpa.getDataSource())
                ? Optional.of(new JpaManager(jpa, Objects.requireNonNull(jpa.getEntityManagerFactory())))
                : Optional.empty();
    }

    static @Nullable DataSource dataSourceOf(PlatformTransactionManager manager) {
        return manager instanceof JpaTransactionManager jpa ? jpa.getDataSource() : null;
    }

    @Override
    public void requireBindable() {
        if (factory.getProperties().keySet().stream().noneMatch(name -> name.startsWith("hibernate."))) {
            throw new ConfigurationException(
                    "a listener with transactional = true needs Hibernate as the JPA provider; remove that attribute, and deduplicate by Event.id()");
        }
    }

    @Override
    public Runnable bind(Connection connection) {
        EntityManager session = factory.unwrap(SessionFactory.class)
                .withOptions()
                .connection(connection)
                .openSession();
        TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(session));
        return () -> {
            TransactionSynchronizationManager.unbindResource(factory);
            session.close();
        };
    }
}
