package dev.rowpost.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.monitor.Endpoint;
import dev.rowpost.testing.TestServer;
import dev.rowpost.tools.Child;
import dev.rowpost.tools.Session;
import java.io.IOException;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Health and metrics of a real worker. */
class MonitoredRunTest {
    @AutoClose
    private final Shop shop = new Shop();

    private final int port = Child.freePort();
    private final Endpoint http = new Endpoint("http://127.0.0.1:" + port);
    private final Receiver receiver = shop.db.closeLater(new Receiver());

    MonitoredRunTest() throws IOException {
        shop.configure("""
                http: {listen: '127.0.0.1:%s'}
                queues:
                  q:
                    retry: {initial_delay: 1h, max_delay: 1h}
                    sink: %s
                """.formatted(port, receiver.sink()));
    }

    @Test
    void metricsCountEachOutcomeAndHoldNoRowData() throws Exception {
        receiver.answer(
                body -> body.contains("\"key\":{\"id\":1}") ? 400 : body.contains("\"key\":{\"id\":2}") ? 500 : 204);
        shop.insert(1, 10).db.run("UPDATE products SET name = 'new' WHERE id = 1");
        String worker = TestServer.get().createRole("worker");
        shop.db.run("SELECT rowpost.grant_access(?, 'worker', 'q')", worker);

        shop.start("run", "--url", shop.db.url(worker));

        eventually(() -> assertThat(http.metrics())
                .containsEntry("rowpost_events_total{outcome=delivered,queue=q}", 8.0)
                .containsEntry("rowpost_events_total{outcome=failed,queue=q}", 1.0)
                .containsEntry("rowpost_events_total{outcome=retried,queue=q}", 1.0)
                .containsEntry("rowpost_events_total{outcome=held,queue=q}", 1.0)
                .containsEntry("rowpost_queue_depth{queue=q,status=pending}", 0.0)
                .containsEntry("rowpost_queue_depth{queue=q,status=failed}", 1.0)
                .containsEntry("rowpost_queue_depth{queue=q,status=retrying}", 1.0)
                .containsEntry("rowpost_queue_depth{queue=q,status=held}", 1.0));
        assertThat(http.metrics().get("rowpost_latency_seconds_sum{queue=q}")).isPositive();
        assertThat(http.metrics().get("rowpost_batch_seconds_count{queue=q}")).isPositive();
        assertThat(http.body("/metrics") + http.body("/console.json"))
                .doesNotContain("row-data", Receiver.SECRET, TestServer.PASSWORD);
        assertThat(ManualTest.find("docs/service.md", "\\| `(rowpost_\\w+)`"))
                .containsAll(ManualTest.find("docker/alerts.yaml", "(rowpost_\\w+)"))
                .hasSameElementsAs(http.metrics().keySet().stream()
                        .filter(series -> series.startsWith("rowpost_"))
                        .map(series -> series.replaceFirst("(_bucket|_count|_sum|_max)?\\{.*", ""))
                        .toList());
    }

    @Test
    void aSinksOutageOpensTheBreakerAndLeavesTheWorkerHealthy() throws Exception {
        receiver.answer(body -> 503);
        shop.insert(1, 2).start("run");

        eventually(() -> assertThat(http.metrics())
                .containsEntry("rowpost_breaker_state{queue=q,state=open}", 1.0)
                .containsEntry("rowpost_queue_depth{queue=q,status=pending}", 2.0)
                .containsEntry("rowpost_problems{severity=error}", 1.0));
        assertThat(http.metrics().get("rowpost_queue_oldest_pending_seconds{queue=q}"))
                .isPositive();
        assertThat(http.status("/health/live")).isEqualTo(200);
        assertThat(http.status("/health/ready")).isEqualTo(200);

        receiver.answer(body -> 204);

        eventually(() -> assertThat(http.metrics())
                .containsEntry("rowpost_breaker_state{queue=q,state=closed}", 1.0)
                .containsEntry("rowpost_events_total{outcome=delivered,queue=q}", 2.0)
                .containsEntry("rowpost_queue_oldest_pending_seconds{queue=q}", 0.0)
                .containsEntry("rowpost_problems{severity=error}", 0.0));
    }

    @Test
    void withoutItsSourceAWorkerIsLiveButNotReady() throws Exception {
        String role = TestServer.get().createRole("worker");
        shop.insert(1, 1).db.run("SELECT rowpost.grant_access(?, 'worker')", role);
        Session superuser = shop.db.superuser().run("ALTER ROLE " + role + " CONNECTION LIMIT 0");

        Cli worker = shop.start("run", "--url", shop.db.url(role));

        eventually(() -> assertThat(http.metrics())
                .containsEntry("rowpost_source_up", 0.0)
                .containsEntry("rowpost_queue_depth{queue=q,status=pending}", Double.NaN));
        assertThat(http.status("/health/live")).isEqualTo(200);
        assertThat(http.status("/health/ready")).isEqualTo(503);

        superuser.run("ALTER ROLE " + role + " CONNECTION LIMIT -1");
        eventually(() -> assertThat(shop.statuses()).containsExactly("processed|1"));
        eventually(() -> assertThat(http.status("/health/ready")).isEqualTo(200));

        superuser.run("ALTER ROLE " + role + " CONNECTION LIMIT 0");
        superuser.run("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = ?", role);
        eventually(() -> assertThat(http.status("/health/ready")).isEqualTo(503));
        assertThat(http.status("/health/live")).isEqualTo(200);
        assertThat(worker.stop()).isZero();
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().ignoreExceptionsInstanceOf(IOException.class).untilAsserted(assertion);
    }
}
