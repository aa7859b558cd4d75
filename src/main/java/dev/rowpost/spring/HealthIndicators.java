package dev.rowpost.spring;

import java.util.Objects;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ConfigurationCondition;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** The health indicator {@code rowpost}. Boot 4 has moved the interface, so there is one for each version. */
final class HealthIndicators {
    private HealthIndicators() {}

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
    static final class Boot3 {
        @Bean
        @Conditional(Wanted.class)
        org.springframework.boot.actuate.health.HealthIndicator rowpostHealthIndicator(WorkerLifecycle worker) {
            return () -> org.springframework.boot.actuate.health.Health.status(worker.status())
                    .withDetails(worker.details())
                    .build();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
    static final class Boot4 {
        @Bean
        @Conditional(Wanted.class)
        org.springframework.boot.health.contributor.HealthIndicator rowpostHealthIndicator(WorkerLifecycle worker) {
            return () -> org.springframework.boot.health.contributor.Health.status(worker.status())
                    .withDetails(worker.details())
                    .build();
        }
    }

    /** An application that delivers no queue keeps the health report that it had. */
    static final class Wanted implements ConfigurationCondition {
        @Override
        public ConfigurationPhase getConfigurationPhase() {
            return ConfigurationPhase.REGISTER_BEAN;
        }

        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            Environment environment = context.getEnvironment();
            boolean byDefault = environment.getProperty("management.health.defaults.enabled", Boolean.class, true);
            return environment.getProperty("management.health.rowpost.enabled", Boolean.class, byDefault)
                    && (!Settings.of(environment).queues().isEmpty()
                            || Listeners.anyDeclared(Objects.requireNonNull(context.getBeanFactory())));
        }
    }
}
