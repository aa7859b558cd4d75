package probe;

import dev.rowpost.spring.Outbox;
import dev.rowpost.spring.RowpostListener;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Migrates, makes a queue in the stack's own kind of migration, and delivers one event whose first attempt throws. */
class Delivery {
    private final AtomicInteger attempts = new AtomicInteger();
    private final CountDownLatch committed = new CountDownLatch(1);

    @Autowired
    ApplicationContext app;

    static void run(String url, String stack) throws Exception {
        String script = "classpath:db/queue/V1__queue.sql";
        String[] properties = {
            "--spring.datasource.url=" + url,
            "--rowpost.migrate=true",
            "--rowpost.queues.notes.retry.initial-delay=1ms",
            "--spring.flyway.locations=classpath:db/queue",
            "--spring.liquibase.change-log=" + script,
            "--spring.sql.init.schema-locations=" + script,
            "--spring.sql.init.mode=" + (stack.matches("flyway|liquibase") ? "never" : "always")
        };
        try (ConfigurableApplicationContext app =
                SpringApplication.run(new Class<?>[] {Probe.class, Delivery.class}, properties)) {
            app.getBean(TransactionTemplate.class)
                    .execute(status -> app.getBean(Outbox.class).emit("notes", "note", 1, "hello"));
            Delivery delivery = app.getBean(Delivery.class);
            delivery.committed.await(1, TimeUnit.MINUTES);
            System.out.println("> copies " + app.getBean(JdbcTemplate.class).queryForList("TABLE copies", String.class)
                    + " after " + delivery.attempts + " attempts");
        }
    }

    @RowpostListener(queue = "notes", transactional = true)
    void copy(String text) throws Exception {
        String insert = "INSERT INTO copies VALUES ('" + text + "')";
        if (app.containsBean("dslContext")) {
            // By reflection, since only that stack has jOOQ.
            Class.forName("org.jooq.DSLContext")
                    .getMethod("execute", String.class)
                    .invoke(app.getBean("dslContext"), insert);
        } else {
            app.getBean(JdbcTemplate.class).update(insert);
        }
        if (attempts.incrementAndGet() == 1) {
            throw new IOException("the first attempt fails");
        }
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                committed.countDown();
            }
        });
    }
}
