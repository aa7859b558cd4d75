package dev.rowpost.spring;

import dev.rowpost.Rowpost;
import java.util.Set;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.boot.sql.init.dependency.AbstractBeansOfTypeDatabaseInitializerDetector;

/** Installs or upgrades Rowpost's schema, for {@code rowpost.migrate: true}. */
record SchemaMigration(Source source) implements InitializingBean {
    @Override
    public void afterPropertiesSet() {
        source.requirePostgres();
        Rowpost.migrate(source.dataSource());
    }

    /** Boot runs database initializers in their detectors' order, so this one precedes Flyway, Liquibase and schema.sql. */
    static final class Detector extends AbstractBeansOfTypeDatabaseInitializerDetector {
        @Override
        protected Set<Class<?>> getDatabaseInitializerBeanTypes() {
            return Set.of(SchemaMigration.class);
        }

        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }
    }
}
