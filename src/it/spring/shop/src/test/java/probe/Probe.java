package probe;

import java.util.stream.Stream;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** Prints what Boot makes of a class path. Given a second database and the stack's name, it then uses Rowpost there. */
@EnableAutoConfiguration
class Probe {
    public static void main(String[] arguments) throws Exception {
        try (ConfigurableApplicationContext app = SpringApplication.run(
                Probe.class, "--spring.datasource.url=" + arguments[0], "--spring.jpa.hibernate.ddl-auto=update")) {
            Stream.of(app.getBeanDefinitionNames()).sorted().forEach(name -> System.out.println("> bean " + name));
            app.getBean(JdbcTemplate.class)
                    .queryForList("SELECT relname FROM pg_stat_user_tables ORDER BY 1", String.class)
                    .forEach(name -> System.out.println("> table " + name));
        }
        if (arguments.length > 1) {
            Delivery.run(arguments[1], arguments[2]);
        }
    }
}
