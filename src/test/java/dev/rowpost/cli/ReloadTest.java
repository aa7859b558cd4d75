package dev.rowpost.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.monitor.Endpoint;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.tools.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A running worker whose configuration changes. */
class ReloadTest {
    private static final String APPLIED = "rowpost_config_reloads_total{result=applied}";
    private static final String REFUSED = "rowpost_config_reloads_total{result=refused}";
    private static final String SUCCESSFUL = "rowpost_config_last_reload_successful";
    private static final String WAITING =
            "SELECT pid FROM pg_stat_activity a WHERE datname = current_database() AND wait_event = 'advisory'";

    @AutoClose
    private final Shop shop = new Shop();

    @TempDir
    private Path folder;

    private final int port = Child.freePort();
    private final String listen = "http: {listen: '127.0.0.1:" + port + "'}\n";
    private final Endpoint http = new Endpoint("http://127.0.0.1:" + port);

    @Test
    void onlyTheQueuesThatDifferAreStartedRestartedOrStopped() throws Exception {
        List.of("changed", "gone", "added").forEach(this::capture);
        Receiver receiver = shop.db.closeLater(new Receiver());
        CompletableFuture<Integer> reply = hold(receiver);
        String same = "q: {sink: " + receiver.sink() + "}";
        configure(same, toFile("changed", "old"), toFile("gone", "gone"));
        Cli worker = shop.insert(1, 1).start("run");
        await().until(() -> receiver.bodies.size() == 1 && processed("changed") == 1 && processed("gone") == 1);

        // A restart of q would wait for the request that is held.
        configure(toFile("added", "added"), toFile("changed", "new"), same);
        worker.hangUp();
        awaitMetric(APPLIED, 1);
        reply.complete(204);
        shop.insert(2, 2);

        await().until(() -> processed("q") == 2 && processed("changed") == 2 && processed("added") == 2);
        assertThat(http.metrics())
                .containsEntry("rowpost_breaker_state{queue=added,state=closed}", 1.0)
                .containsKey("rowpost_events_total{outcome=delivered,queue=added}");
        assertThat(http.body("/metrics")).doesNotContain("gone");
        assertThat(worker.stop()).isZero();
        assertThat(receiver.bodies).hasSize(2);
        assertThat(processed("gone")).isOne();
        assertThat(folder.resolve("old")).content().hasLineCount(1);
        assertThat(folder.resolve("new")).content().hasLineCount(1);
    }

    @Test
    void aChangedQueueFinishesItsRequestAndHoldsUpNoOther() throws Exception {
        capture("added");
        Receiver receiver = shop.db.closeLater(new Receiver());
        CompletableFuture<Integer> reply = hold(receiver);
        configure("q: {sink: " + receiver.sink() + "}");
        Cli worker = shop.insert(1, 1).start("run");
        await().until(() -> receiver.bodies.size() == 1);

        configure(toFile("q", "new"), toFile("added", "added"));
        worker.hangUp();
        await().until(() -> processed("added") == 1);
        assertThat(http.metrics()).containsEntry(APPLIED, 0.0);
        reply.complete(204);
        awaitMetric(APPLIED, 1);
        shop.insert(2, 2);

        await().until(() -> processed("q") == 2);
        assertThat(receiver.bodies).hasSize(1);
        assertThat(folder.resolve("new")).content().hasLineCount(1).contains("\"key\":{\"id\":2}");
    }

    @Test
    void aBadFileIsRefusedWhole() throws Exception {
        capture("other");
        configure(toFile("q", "old"));
        Cli worker = shop.start("run");
        awaitMetric(SUCCESSFUL, 1);
        String moved = listen + "queues: {" + toFile("q", "new");
        String source = Files.readAllLines(shop.config).get(0) + "\n";
        String misspelt = "{type: postgres, url: '" + shop.db.url() + "', tables: {public.prodcts: public.copy}}";
        List<String> files = List.of(
                "",
                source + moved,
                source + moved + ", other: {sink: {type: flie}}}",
                source + moved + ", other: {sink: " + misspelt + "}}",
                source + moved + ", " + toFile("no_such_queue", "x") + "}",
                source + moved + "}\ntarget_connections: 3",
                source + moved.replace(":" + port, ":0") + "}",
                source.replace(shop.db.name(), "postgres") + moved + "}",
                source.replace(TestServer.get().owner(), "no_such_role") + moved + "}");

        for (int i = 0; i < files.size(); i++) {
            Files.writeString(shop.config, files.get(i));
            worker.hangUp();
            awaitMetric(REFUSED, i + 1);
        }
        shop.insert(1, 1);

        await().until(() -> processed("q") == 1);
        assertThat(folder.resolve("old")).content().hasLineCount(1);
        assertThat(http.metrics()).containsEntry(APPLIED, 0.0).containsEntry(SUCCESSFUL, 0.0);
        assertThat(http.status("/health/ready")).isEqualTo(200);

        configure(toFile("q", "old"));
        worker.hangUp();
        awaitMetric(SUCCESSFUL, 1);
    }

    @Test
    void aRotatedLoginOfTheSourceIsUsedWithNoSignal() throws Exception {
        String old = TestServer.get().createRole("old");
        String next = TestServer.get().createRole("next");
        shop.db.run("SELECT rowpost.grant_access(?, 'worker'), rowpost.grant_access(?, 'worker')", old, next);
        Path secret = Files.writeString(folder.resolve("url"), shop.db.url(old) + "\n");
        Files.writeString(
                shop.config, listen + "source: {url: '${file:" + secret + "}'}\nqueues: {" + toFile("q", "q") + "}");
        shop.insert(1, 1).start("run");
        await().until(() -> processed("q") == 1);

        shop.db.superuser().run("ALTER ROLE " + old + " NOLOGIN");
        Files.writeString(secret, shop.db.url(next) + "\n");
        await().until(() -> shop.db.number("SELECT count(*) FROM pg_stat_activity WHERE usename = ?", old) == 0);
        shop.insert(2, 2);

        await().until(() -> processed("q") == 2);
        awaitMetric(APPLIED, 1);
    }

    @Test
    void aNewLoginIsCheckedAgainstEveryQueue() throws Exception {
        capture("added");
        String old = TestServer.get().createRole("old");
        String next = TestServer.get().createRole("next");
        shop.db.run("SELECT rowpost.grant_access(?, 'worker', 'q'), rowpost.grant_access(?, 'monitor')", old, next);
        configureAs(old, toFile("q", "q"));
        Cli worker = shop.start("run");
        awaitMetric(SUCCESSFUL, 1);

        configureAs(next, toFile("q", "q"));
        worker.hangUp();
        awaitMetric(SUCCESSFUL, 0);
        shop.insert(1, 1);
        await().until(() -> processed("q") == 1);

        shop.db.run("SELECT rowpost.grant_access(?, 'worker')", next);
        configureAs(next, toFile("q", "q"), toFile("added", "added"));
        worker.hangUp();
        await().until(() -> processed("added") == 1);
    }

    @Test
    void aChangedQueueFinishesItsSourceTransaction() throws Exception {
        capture("added");
        TestDatabase copy = copyThatWaits("""
                CREATE SEQUENCE writes;
                CREATE FUNCTION wait() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                    PERFORM nextval('public.writes'), pg_advisory_xact_lock_shared(7); RETURN NEW; END $$;
                CREATE TRIGGER wait BEFORE INSERT ON products FOR EACH ROW EXECUTE FUNCTION wait();
                ALTER TABLE products ENABLE ALWAYS TRIGGER wait""");
        configure(toCopy(copy, "batch_size: 10"));
        Cli worker = shop.insert(1, 50).start("run");
        await().until(() -> copy.lines(WAITING).size() == 1);

        // Queues are changed in the file's order, so q has been told to stop once the added one delivers.
        configure(toFile("q", "new"), toFile("added", "added"));
        worker.hangUp();
        await().until(() -> processed("added") == 50);
        copy.run("SELECT pg_advisory_unlock(7)");
        awaitMetric(APPLIED, 1);
        shop.insert(51, 51);

        await().until(() -> processed("q") == 51);
        assertThat(copy.text("SELECT count(*), (SELECT last_value FROM writes) FROM products"))
                .isEqualTo("50|50");
        assertThat(folder.resolve("new")).content().hasLineCount(1);
    }

    @Test
    void aLongSourceTransactionHoldsUpNeitherReloadsNorAStop() throws Exception {
        TestDatabase copy = shop.db.closeLater(TestDatabase.empty());
        copy.run("CREATE TABLE products (id int PRIMARY KEY, name text)");
        configure(toCopy(copy, "claim_timeout: 2s, rate_limit: 10"));
        Cli worker = shop.insert(1, 3000).start("run");
        await().until(() -> shop.db.number("SELECT count(*) FROM rowpost.queues WHERE applied > 0") == 1);

        for (int reloads = 1; reloads <= 2; reloads++) {
            configure(toFile("q", "file" + reloads));
            worker.hangUp();
            awaitMetric(APPLIED, reloads);
        }

        assertThat(shop.db.number("SELECT applying FROM rowpost.queues")).isEqualTo(3000);
        assertThat(worker.stop()).isZero();
        assertThat(shop.statuses()).containsExactly("pending|3000");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRunningAlterOutlastsReloadsButNotTheWorker(boolean stops) throws Exception {
        // A rewrite of the table evaluates the check again.
        TestDatabase copy = copyThatWaits("""
                INSERT INTO products VALUES (1, 'row-data');
                CREATE FUNCTION wait(bigint) RETURNS boolean LANGUAGE sql SET lock_timeout = 0
                    AS 'SELECT pg_advisory_xact_lock_shared(7) IS NOT NULL';
                ALTER TABLE products ADD CHECK (wait(id))""");
        shop.insert(1, 1).db.run("ALTER TABLE products ALTER id TYPE bigint; INSERT INTO products VALUES (5000000000)");
        configure(toCopy(copy, "claim_timeout: 3s"));
        Cli worker = shop.start("run");
        // Only a step in the background holds two exclusive advisory locks.
        String inBackground = WAITING + " AND (SELECT count(*) FROM pg_locks l WHERE l.pid = a.pid"
                + " AND locktype = 'advisory' AND mode = 'ExclusiveLock') >= 2";
        await().until(() -> copy.lines(inBackground).size() == 1);
        String altering = copy.text(inBackground);

        for (int reloads = 1; reloads <= 2; reloads++) {
            configure(toFile("q", "file" + reloads));
            worker.hangUp();
            awaitMetric(APPLIED, reloads);
        }
        if (stops) {
            assertThat(worker.stop()).isZero();
        }
        copy.run("SELECT pg_advisory_unlock(7)");

        await().until(() -> copy.number("SELECT count(*) FROM pg_stat_activity WHERE pid = " + altering) == 0);
        assertThat(copy.text("SELECT pg_typeof(id) FROM products")).isEqualTo(stops ? "integer" : "bigint");
    }

    /** The copy's writes or DDL can wait for advisory lock 7, which the test holds. */
    private TestDatabase copyThatWaits(String setUp) {
        return shop.db
                .closeLater(TestDatabase.empty())
                .run("CREATE TABLE products (id int PRIMARY KEY, name text)")
                .run(setUp)
                .run("SELECT pg_advisory_lock(7)");
    }

    private static String toCopy(TestDatabase copy, String setting) {
        return "q: {" + setting + ", sink: {type: postgres, create_tables: true, url: '" + copy.url() + "'}}";
    }

    private void configureAs(String role, String... queues) throws IOException {
        Files.writeString(
                shop.config,
                listen + "source: {url: '" + shop.db.url(role) + "'}\nqueues: {" + String.join(", ", queues) + "}");
    }

    private void capture(String queue) {
        shop.db.run("SELECT rowpost.create_queue(?), rowpost.capture(?, 'products')", queue, queue);
    }

    private CompletableFuture<Integer> hold(Receiver receiver) {
        CompletableFuture<Integer> reply = new CompletableFuture<>();
        shop.db.closeLater(() -> reply.complete(500));
        receiver.answer(body -> reply.join());
        return reply;
    }

    private String toFile(String queue, String file) {
        return queue + ": {sink: {type: file, path: '" + folder.resolve(file) + "'}}";
    }

    private void configure(String... queues) {
        shop.configure(listen + "queues: {" + String.join(", ", queues) + "}");
    }

    private long processed(String queue) {
        return shop.db.number("SELECT count(*) FROM rowpost.events WHERE queue = ? AND status = 'processed'", queue);
    }

    private void awaitMetric(String name, double value) {
        await().ignoreExceptionsInstanceOf(IOException.class)
                .untilAsserted(() -> assertThat(http.metrics()).containsEntry(name, value));
    }
}
