package dev.rowpost.spring;

import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;

/** Rowpost's beans. It is public so that a test slice can import it, or an application exclude it. */
@AutoConfiguration
@ConditionalOnClass(name = "org.springframework.jdbc.core.JdbcTemplate")
@Import({HealthIndicators.Boot3.class, HealthIndicators.Boot4.class})
public final class RowpostAutoConfiguration {
    private final ConfigurableListableBeanFactory beans;
    private final Environment environment;

    RowpostAutoConfiguration(ConfigurableListableBeanFactory beans, Environment environment) {
        this.beans = beans;
        this.environment = environment;
    }

    @Bean
    @Lazy(false)
    @ConditionalOnProperty(name = "rowpost.migrate", havingValue = "true")
    SchemaMigration rowpostSchemaMigration() {
        return new SchemaMigration(source().dataSource());
    }

    @Bean
    WorkerLifecycle rowpostWorker() {
        return new WorkerLifecycle(beans, Settings.of(environment), source());
    }

    @Bean
    @Lazy
    Outbox rowpostOutbox(WorkerLifecycle worker) {
        worker.requireSchema();
        return new Outbox(source(), Payloads.of(beans), Tracing.of(beans));
    }

    @Bean
    @Lazy
    RowpostTester rowpostTester(WorkerLifecycle worker) {
        return new RowpostTester(worker);
    }

    private Source source() {
        return new Source(beans, Settings.of(environment).dataSource());
    }
}
