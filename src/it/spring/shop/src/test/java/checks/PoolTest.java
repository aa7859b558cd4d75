package checks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.rowpost.api.Event;
import dev.rowpost.spring.RowpostListener;
import java.sql.Connection;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.transaction.annotation.Transactional;

@Timeout(60)
class PoolTest {
    /** Each call takes a second connection beside its claim's, and keeps both. */
    static class Slow {
        static final AtomicInteger NAMES = new AtomicInteger();
        static final AtomicInteger CALLS = new AtomicInteger();
        static final CountDownLatch RELEASE = new CountDownLatch(1);

        @Transactional
        @RowpostListener(queue = "${next}")
        public void on(Event event) throws InterruptedException {
            CALLS.incrementAndGet();
            RELEASE.await();
        }
    }

    @Test
    void twentyBusyQueuesLeaveTheApplicationFourOfTenConnections() {
        Database database =
                Database.migrated().run("SELECT rowpost.create_queue('q' || n) FROM generate_series(1, 20) n");
        // The placeholder gives each of the twenty beans its own queue.
        ApplicationContextRunner runner = Apps.on(database)
                .withInitializer(app -> app.getBeanFactory()
                        .addEmbeddedValueResolver(
                                text -> text.equals("${next}") ? "q" + Slow.NAMES.incrementAndGet() : text));
        for (int i = 0; i < 20; i++) {
            runner = runner.withBean("slow" + i, Slow.class);
        }

        runner.run(app -> {
            try {
                database.run("SELECT rowpost.emit('q' || n, 't', 'k', '{}') FROM generate_series(1, 20) n");
                HikariDataSource pool = app.getBean(HikariDataSource.class);
                await().until(() -> Slow.CALLS.get() == 3);
                assertThat(pool.getMaximumPoolSize()).isEqualTo(10);
                try (Connection a = pool.getConnection();
                        Connection b = pool.getConnection();
                        Connection c = pool.getConnection();
                        Connection d = pool.getConnection()) {
                    assertThat(Slow.CALLS).hasValue(3);
                }
            } finally {
                Slow.RELEASE.countDown();
            }
            await().until(() -> Slow.CALLS.get() == 20);
        });
    }
}
