package dev.rowpost.tools.bench;

import dev.rowpost.api.Event;
import dev.rowpost.spring.Change;
import dev.rowpost.spring.Outbox;
import dev.rowpost.spring.RowpostListener;
import dev.rowpost.tools.Database;
import java.math.BigDecimal;
import javax.sql.DataSource;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The features of {@link Inputs} that use Spring, in the benchmark's own JVM. */
final class SpringTrials {
    private SpringTrials() {}

    record Item(long id, int value1, String value2, BigDecimal value3) {}

    record Listener(JavaTrials.Received received) {
        @RowpostListener(queue = "q")
        void on(Change<Item> change, Event event) {
            received.add(event);
        }
    }

    static void listener(InputRun run) throws Exception {
        JavaTrials.Received received = new JavaTrials.Received();
        AnnotationConfigApplicationContext application = application(run, run.backlog());
        application.registerBean(Listener.class, () -> new Listener(received));
        run.time("Spring: listener", () -> {
            try (application) {
                application.refresh();
                received.await(run.events);
            }
        });
    }

    static void emit(InputRun run) throws Exception {
        Database source = run.emptyQueue();
        JsonNode payload = new JsonMapper().readTree(source.text(run.input.payload()));
        try (AnnotationConfigApplicationContext application = application(run, source)) {
            application.refresh();
            Outbox outbox = application.getBean(Outbox.class);
            TransactionTemplate transaction =
                    new TransactionTemplate(application.getBean(JdbcTransactionManager.class));
            SqlTrials.timeEmits(
                    run,
                    "Spring: Outbox.emit",
                    source,
                    keys -> transaction.executeWithoutResult(
                            status -> keys.forEach(key -> outbox.emit("q", "changed", key, payload))));
        }
    }

    /** The beans that Boot would make. It isn't started yet. */
    private static AnnotationConfigApplicationContext application(InputRun run, Database source) throws Exception {
        DataSource pool = run.pool(source);
        AnnotationConfigApplicationContext application = new AnnotationConfigApplicationContext();
        application.registerBean(DataSource.class, () -> pool);
        application.registerBean(JdbcTransactionManager.class, () -> new JdbcTransactionManager(pool));
        application.registerBean(JsonMapper.class, () -> new JsonMapper());
        application.register(Class.forName("dev.rowpost.spring.RowpostAutoConfiguration"));
        return application;
    }
}
