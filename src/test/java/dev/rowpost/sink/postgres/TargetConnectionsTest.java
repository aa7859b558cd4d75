package dev.rowpost.sink.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rowpost.Rowpost;
import dev.rowpost.api.Sink;
import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.postgres.TargetServer;
import dev.rowpost.testing.Background;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Scratch;
import dev.rowpost.tools.Server;
import dev.rowpost.tools.Session;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** More queues than the target server has connections. */
class TargetConnectionsTest {
    private static final int QUEUES = 14;
    private static final String OPEN =
            "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name ~ '^rowpost'";

    @AutoClose
    private static final Scratch SCRATCH = new Scratch();

    private static final Server SERVER = new Server(SCRATCH, Server.embedded(), "fsync=off", "max_connections=12");

    @AutoClose
    private final TestDatabase source = TestDatabase.migrated();

    private final Database target = SERVER.createDatabase();

    @Test
    void queuesShareAQuarterOfTheServersConnections() throws Exception {
        try (Rowpost worker = queues(QUEUES, queue -> target.url()).start()) {
            assertAllDelivered(worker, QUEUES);
        }

        assertThat(target.number("SELECT count(DISTINCT pid) FROM copies")).isBetween(1L, 3L);
        await().until(() -> target.number(OPEN) == 0);
    }

    @Test
    void anIdleConnectionMakesRoomForAnotherLogin() throws Exception {
        try (Rowpost worker = queues(QUEUES, queue -> target.url() + "?application_name=rowpost" + queue)
                .targetConnections(2)
                .start()) {
            assertAllDelivered(worker, QUEUES);

            await().until(() -> target.number(OPEN) <= 2);
        }
        assertThat(target.number("SELECT count(*) FROM copies WHERE login = 'rowpost' || id"))
                .isEqualTo(QUEUES);
    }

    @Test
    void aQueueWaitsForAConnectionBeforeItClaims() throws Exception {
        try (Rowpost worker =
                        queues(2, queue -> target.url()).targetConnections(1).start();
                Session blocker = target.session()) {
            assertAllDelivered(worker, 2);
            blocker.run("BEGIN; LOCK t1");
            source.run("UPDATE t1 SET id = 11");
            await().until(() -> target.number(OPEN + " AND wait_event_type = 'Lock'") == 1);

            source.run("UPDATE t2 SET id = 12");
            await().until(() -> isWaiting("rowpost-q2-"));
            assertThat(
                            source.number(
                                    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND backend_xid IS NOT NULL AND state = 'idle in transaction'"))
                    .as("open claims")
                    .isOne();

            blocker.run("COMMIT");
            assertAllDelivered(worker, 2);
        }
        assertThat(target.number("SELECT sum(id) FROM copies")).isEqualTo(23);
    }

    @Test
    void aLoginThatTimesOutCountsForTheThreadsThatWaited() throws Exception {
        TargetServer server = new TargetServer(OptionalInt.of(1));
        PostgresUrl good = PostgresUrl.parse("url", target.url());
        try (ServerSocket silent = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
            PostgresUrl dead =
                    PostgresUrl.parse("url", "postgresql://127.0.0.1:" + silent.getLocalPort() + "?connect_timeout=2");
            CompletableFuture<String> waiter;
            try (Sink.Reservation unused = server.reserve()) {
                waiter = Background.inBackground(() -> logIn(server, good));
                await().until(() -> isWaiting(""));

                assertThat(logIn(server, dead)).startsWith("08");
            }

            assertThat(waiter.get()).startsWith("08");
            assertThat(logIn(server, good)).isEqualTo("connected");
        }
    }

    @Test
    void theLimitIsChecked() {
        assertThatThrownBy(() -> Rowpost.builder(source.dataSource()).targetConnections(0))
                .hasMessage("targetConnections must be from 1 to 10000");
    }

    /** Each queue has a table with one row. The odd ones are backfilled. */
    private Rowpost.Builder queues(int count, IntFunction<String> url) {
        target.run(
                "CREATE TABLE copies (id int, pid int DEFAULT pg_backend_pid(), login text DEFAULT current_setting('application_name'))");
        Rowpost.Builder builder = Rowpost.builder(source.pool()).maxConnections(6);
        for (int i = 1; i <= count; i++) {
            String insert = "INSERT INTO t# VALUES (#);";
            String capture = "SELECT rowpost.create_queue('q#', lanes => 1), rowpost.capture('q#', 't#');";
            source.run(("CREATE TABLE t# (id int PRIMARY KEY);"
                            + (i % 2 == 1 ? insert + capture + "SELECT rowpost.backfill('q#')" : capture + insert))
                    .replace("#", "" + i));
            target.run("CREATE TABLE t" + i + " (PRIMARY KEY (id)) INHERITS (copies)");
            builder.sink("q" + i, "postgres", Map.of("url", url.apply(i)));
        }
        return builder;
    }

    private void assertAllDelivered(Rowpost worker, int rows) throws InterruptedException {
        assertThat(worker.awaitIdle(Duration.ZERO)).as("no outage").isTrue();
        assertThat(target.number("SELECT count(*) FROM copies")).isEqualTo(rows);
        assertThat(source.number("SELECT count(*) FROM rowpost.events WHERE status <> 'processed'"))
                .isZero();
    }

    private static boolean isWaiting(String threadPrefix) {
        return Thread.getAllStackTraces().entrySet().stream()
                .filter(thread -> thread.getKey().getName().startsWith(threadPrefix))
                .filter(thread -> thread.getKey().getState() == Thread.State.WAITING)
                .flatMap(thread -> Stream.of(thread.getValue()))
                .anyMatch(frame -> frame.getClassName().equals(TargetServer.class.getName()));
    }

    private static String logIn(TargetServer server, PostgresUrl url) {
        try {
            server.lend(url, url.dataSource()).close();
            return "connected";
        } catch (SQLException e) {
            return e.getSQLState();
        }
    }
}
