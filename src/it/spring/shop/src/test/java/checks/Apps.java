package checks;

import com.zaxxer.hikari.HikariDataSource;
import dev.rowpost.spring.RowpostTester;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.ClassUtils;

/** Small applications that start in a moment: a pool, JDBC transactions, Boot's JSON mapper and Rowpost. */
final class Apps {
    @EnableTransactionManagement(proxyTargetClass = true)
    static class Transactions {
        @Bean
        JdbcTransactionManager transactionManager(DataSource pool) {
            return new JdbcTransactionManager(pool);
        }

        @Bean
        JdbcTemplate jdbcTemplate(DataSource pool) {
            return new JdbcTemplate(pool);
        }
    }

    private Apps() {}

    static ApplicationContextRunner on(Database database, Class<?>... beans) {
        return bare().withBean("pool", HikariDataSource.class, () -> pool(database))
                .withUserConfiguration(Transactions.class)
                .withUserConfiguration(beans);
    }

    /** One that delivers only when its tester is asked to. */
    static ApplicationContextRunner stepped(Database database, Class<?>... beans) {
        return on(database, beans).withPropertyValues("rowpost.auto-startup=false");
    }

    static ApplicationContextRunner bare() {
        Class<?> jackson = Stream.of(
                        "org.springframework.boot.autoconfigure.jackson.JacksonAutoConfiguration",
                        "org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration")
                .filter(name -> ClassUtils.isPresent(name, null))
                .map(name -> ClassUtils.resolveClassName(name, null))
                .findFirst()
                .orElseThrow();
        Class<?> rowpost = ClassUtils.resolveClassName("dev.rowpost.spring.RowpostAutoConfiguration", null);
        Class<?> disabled = ClassUtils.resolveClassName("dev.rowpost.spring.DisabledAutoConfiguration", null);
        return new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(jackson, rowpost, disabled));
    }

    static HikariDataSource pool(Database database) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(database.url());
        pool.setMinimumIdle(0);
        return pool;
    }

    static int drain(ApplicationContext app) {
        return app.getBean(RowpostTester.class).drain();
    }

    static TransactionTemplate transaction(ApplicationContext app) {
        return new TransactionTemplate(app.getBean(PlatformTransactionManager.class));
    }
}
