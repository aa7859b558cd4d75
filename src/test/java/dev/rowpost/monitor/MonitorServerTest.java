package dev.rowpost.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MonitorServerTest {
    @AutoClose
    private final TestDatabase db = TestDatabase.migrated().run("SELECT rowpost.create_queue('q')");

    private final SettableWorker worker = new SettableWorker();
    private final Metrics metrics = new Metrics(List.of("q"));
    private final Endpoint http = new Endpoint(db.closeLater(new MonitorServer(
                    new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), db.dataSource(), metrics, worker))
            .url());

    @Test
    void healthFollowsTheWorker() throws Exception {
        assertThat(health()).containsExactly(200, 200);
        worker.ready = false;
        assertThat(health()).containsExactly(200, 503);
        worker.live = false;
        assertThat(health()).containsExactly(503, 503);
    }

    @Test
    void onlyReadsAndOnlyItsOwnPages() throws Exception {
        assertThat(http.send("HEAD", "/health/live").statusCode()).isEqualTo(200);
        assertThat(http.send("POST", "/metrics").statusCode()).isEqualTo(405);
        assertThat(http.status("/Metrics.class")).isEqualTo(404);
        assertThat(http.status("/%2e%2e/db/afterMigrate.sql")).isEqualTo(404);
        assertThat(http.send("GET", "/?from=bookmark").headers().firstValue("Content-Security-Policy"))
                .hasValueSatisfying(policy -> assertThat(policy).startsWith("default-src 'none'"));
    }

    @Test
    void aStalledClientHoldsUpNoOther() throws Exception {
        for (int i = 0; i < 20; i++) {
            Socket client = db.closeLater(new Socket(
                    InetAddress.getLoopbackAddress(), URI.create(http.url()).getPort()));
            client.getOutputStream().write("GET /metrics HT".getBytes(UTF_8));
        }

        assertThat(health()).containsExactly(200, 200);
    }

    @Test
    void aSourceThatDoesNotAnswerCostsOnlyItsOwnGauges() throws Exception {
        metrics.of("q").count(5, 0, 0, 0);
        Session blocker = db.session().run("BEGIN; LOCK rowpost._queue");

        assertThat(http.metrics())
                .containsEntry("rowpost_events_total{outcome=delivered,queue=q}", 5.0)
                .containsEntry("rowpost_source_up", 0.0)
                .containsEntry("rowpost_queue_depth{queue=q,status=failed}", Double.NaN);

        blocker.run("COMMIT");
        await().untilAsserted(() -> assertThat(http.metrics())
                .containsEntry("rowpost_source_up", 1.0)
                .containsEntry("rowpost_queue_depth{queue=q,status=failed}", 0.0));
    }

    @Test
    void aSlowReadingIsKeptTenTimesAsLongAsItTook() throws Exception {
        AtomicLong clock = new AtomicLong();
        SnapshotCache cache = new SnapshotCache(db.dataSource(), clock::get);
        Session blocker = db.session().run("BEGIN; LOCK rowpost._queue");
        Thread scrape = new Thread(cache::get);
        scrape.start();
        await().until(() ->
                db.number("SELECT count(*) FROM pg_locks WHERE relation = 'rowpost._queue'::regclass AND NOT granted")
                        > 0);
        clock.set(Duration.ofSeconds(2).toNanos());
        blocker.run("COMMIT");
        scrape.join();
        await().until(() -> cache.get().error() == null);
        db.run("SELECT rowpost.emit('q', 't', 'k', '{}')");

        clock.set(Duration.ofSeconds(21).toNanos());
        assertThat(cache.get().queues().get(0).pending()).isZero();
        clock.set(Duration.ofSeconds(22).toNanos());
        await().until(() -> cache.get().queues().get(0).pending() == 1);
    }

    @Test
    void figuresThatCantBeReadAgainAreMarkedWithTheirAge() {
        AtomicLong clock = new AtomicLong();
        SnapshotCache cache = new SnapshotCache(db.dataSource(), clock::get);
        await().until(() -> cache.get().error() == null);
        assertThat(cache.get().isOverdue()).isFalse();
        db.session().run("BEGIN; LOCK rowpost._queue");
        clock.set(Duration.ofSeconds(40).toNanos());

        Snapshot old = cache.get();

        assertThat(old.isOverdue()).isTrue();
        assertThat(old.age()).hasSeconds(40);
    }

    private List<Integer> health() throws Exception {
        return List.of(http.status("/health/live"), http.status("/health/ready"));
    }
}
