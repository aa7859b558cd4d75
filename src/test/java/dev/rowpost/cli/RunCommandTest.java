package dev.rowpost.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.testing.PgBouncer;
import dev.rowpost.testing.TestServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunCommandTest {
    @AutoClose
    private final Shop shop = new Shop();

    @Test
    void untilIdleDeliversTheBacklogAndTheBackfillWithWorkerAccessAlone() {
        String worker = TestServer.get().createRole("worker");
        shop.insert(1, 300).db.run("SELECT rowpost.grant_access(?, 'worker', 'q'), rowpost.backfill('q')", worker);

        assertThat(shop.run("run", "--until-idle", "--url", shop.db.url(worker))
                        .succeeded()
                        .out())
                .isEmpty();

        assertThat(shop.events).content().hasLineCount(600);
        assertThat(shop.statuses()).containsExactly("processed|600");
    }

    @Test
    void worksThroughPgBouncerUnderStrictDefaults(@TempDir Path folder) throws IOException {
        shop.insert(1, 50)
                .db
                .run("ALTER DATABASE " + shop.db.name() + " SET default_transaction_isolation = serializable");
        String url = new PgBouncer(shop.db, folder, 4).url();

        shop.run("backfill", "q", "--no-wait", "--url", url).succeeded();
        shop.run("run", "--until-idle", "--url", url).succeeded();
        shop.run("requeue", "q", "--url", url).succeeded();
        shop.run("doctor", "--url", url).succeeded();

        assertThat(shop.statuses()).containsExactly("processed|100");
    }

    @Test
    void untilIdleWaitsForNeitherParkedEventsNorAPausedQueue() throws IOException {
        Receiver receiver = shop.webhook();
        receiver.reject(1);
        shop.insert(1, 2).db.run("UPDATE products SET name = 'new'");

        shop.run("run", "--until-idle").succeeded();
        shop.insert(3, 3).db.run("SELECT rowpost.pause('q')");
        shop.run("run", "--until-idle").succeeded();

        assertThat(shop.statuses()).containsExactly("failed|1", "held|1", "pending|1", "processed|2");
    }

    @Test
    void untilIdleGivesUpOnAnOutageAndSpendsNoAttempt() throws IOException {
        shop.webhook().answer(body -> 503);

        Cli cli = shop.insert(1, 3).run("run", "--until-idle", "--max-outage", "0");

        assertThat(cli.complaint(Exit.UNFINISHED)).contains("503", "stay queued");
        assertThat(shop.db.lines("SELECT DISTINCT status, coalesce(attempts, 0) FROM rowpost.events"))
                .containsExactly("pending|0");
    }

    @Test
    void namedQueuesRunAloneAndNeedNoSecretOfTheOthers() {
        shop.db.run("SELECT rowpost.create_queue('other'), rowpost.capture('other', 'products')");
        shop.configure("queues:\n  q: {sink: " + shop.fileSink + "}\n  other: {sink: {type: file, path: '${UNSET}'}}");

        shop.insert(1, 2)
                .run("run", "--until-idle", "--queue", "q", "--queue", "q")
                .succeeded();

        assertThat(shop.db.lines("SELECT queue, pending FROM rowpost.queues ORDER BY 1"))
                .containsExactly("other|2", "q|0");
        assertThat(shop.run("run").complaint(Exit.MISTAKE)).contains("queues.other.sink.path", "UNSET");
        assertThat(shop.run("run", "--queue", "qq").complaint(Exit.MISTAKE)).contains("no queue qq", "q, other");
    }

    @Test
    void runsUntilItIsStopped() {
        Cli worker = shop.start("run");

        shop.insert(1, 1);
        await().untilAsserted(() -> assertThat(shop.statuses()).containsExactly("processed|1"));

        assertThat(worker.isRunning()).isTrue();
        assertThat(worker.stop()).isZero();
        await().until(() -> shop.db.number("""
                SELECT count(*) FROM pg_stat_activity
                WHERE datname = current_database() AND application_name = 'rowpost'""") == 0);
    }

    @Test
    void aBadSettingStopsTheStartAndNamesItsPlace() {
        shop.insert(1, 1);
        String sink = "sink: " + shop.fileSink;

        refuses("{}", "no queue to run");
        refuses("{q: {}}", "queues.q.sink");
        refuses("{q: {snik: " + shop.fileSink + "}}", "queues.q.snik is an unknown key");
        refuses("{q: {sink: {type: fiel}}}", "queues.q.sink.type");
        refuses("{q: {sink: {type: file}}}", "queues.q.sink.path is missing");
        refuses("{q: {sink: {type: file, path: '-', mode: x}}}", "queues.q.sink.mode is an unknown key");
        refuses("{q: {threads: 0, " + sink + "}}", "queues.q.threads must be a whole number");
        refuses("{q: {claim_timeout: 30, " + sink + "}}", "queues.q.claim_timeout must be a duration");
        refuses("{q: {retry: {attempts: 3}, " + sink + "}}", "queues.q.retry.attempts is an unknown key");
        refuses("{absent: {" + sink + "}}", "create_queue");

        assertThat(shop.statuses()).containsExactly("pending|1");
    }

    @Test
    void aTakenPortStopsTheStart() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            shop.configure("http: {listen: '127.0.0.1:%s'}\nqueues: {q: {sink: %s}}"
                    .formatted(taken.getLocalPort(), shop.fileSink));

            assertThat(shop.run("run").complaint(Exit.MISTAKE)).contains("http.listen", "a free port");
        }
    }

    private void refuses(String queues, String message) {
        assertThat(shop.configure("queues: " + queues).run("run").complaint(Exit.MISTAKE))
                .contains(message);
    }
}
