package dev.rowpost.spring;

import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;

/** The only bean with {@code rowpost.enabled=false}. */
@AutoConfiguration
@ConditionalOnClass(name = "org.springframework.jdbc.core.JdbcTemplate")
@ConditionalOnProperty(name = "rowpost.enabled", havingValue = "false")
final class DisabledAutoConfiguration {
    private static final Logger LOG = LoggerFactory.getLogger(DisabledAutoConfiguration.class);

    @Bean
    MemoryOutbox rowpostOutbox(ListableBeanFactory beans) {
        LOG.warn(
                "rowpost.enabled is false, so no event is stored or delivered; the Outbox keeps recent ones in memory");
        return new MemoryOutbox(beans, new Source(beans, Optional.empty()));
    }
}
