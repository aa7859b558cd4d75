package dev.rowpost.spring;

import org.springframework.beans.factory.ObjectFactory;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;

/** Rowpost's beans. */
@AutoConfiguration
@ConditionalOnClass(name = "org.springframework.jdbc.core.JdbcTemplate")
@ConditionalOnProperty(name = "rowpost.enabled", matchIfMissing = true)
@Import({TransactionFollower.class, HealthIndicators.Boot3.class, HealthIndicators.Boot4.class})
final class RowpostAutoConfiguration {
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
        return new SchemaMigration(source());
    }

    @Bean
    WorkerLifecycle rowpostWorker() {
        return new WorkerLifecycle(beans, Settings.of(environment), source());
    }

    @Bean
    @Lazy
    Outbox rowpostOutbox(WorkerLifecycle worker) {
        Source source = source();
        Outbox outbox = new Outbox(beans, source);
        worker.checkAtStart(() -> {
            if (beans.getDependentBeans("rowpostOutbox").length > 0) {
                source.requireSchema(true);
                outbox.prepare();
            }
        });
        return outbox;
    }

    @Bean(autowireCandidate = false)
    @Lazy
    RowpostTester rowpostTester(WorkerLifecycle worker) {
        return new RowpostTester(worker, false);
    }

    /** Only an injection of the tester stops the worker. Its creation can't, since code that lists all beans creates it. */
    @Bean
    static BeanFactoryPostProcessor rowpostTesterInjection() {
        return beans -> beans.registerResolvableDependency(RowpostTester.class, (ObjectFactory<RowpostTester>) () -> {
            beans.getBean(WorkerLifecycle.class).stopForGood();
            return beans.getBean("rowpostTester", RowpostTester.class);
        });
    }

    private Source source() {
        return new Source(beans, Settings.of(environment).dataSource());
    }
}
