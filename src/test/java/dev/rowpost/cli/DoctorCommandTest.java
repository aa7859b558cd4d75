package dev.rowpost.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.schema.Migrator;
import dev.rowpost.testing.Programs;
import dev.rowpost.testing.Standby;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Scratch;
import dev.rowpost.tools.Server;
import dev.rowpost.tools.peers.RedisServer;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class DoctorCommandTest {
    @AutoClose
    private final Shop shop = new Shop();

    @Test
    void findsNothingWrongAndChangesNothing() {
        TestDatabase copy = shop.db.closeLater(TestDatabase.empty());
        shop.db.run("SELECT rowpost.create_queue('copy'), rowpost.capture('copy', 'products')");
        shop.configure("queues:\n  q: {sink: %s}\n  copy: {sink: {type: postgres, url: '%s', create_tables: true}}"
                .formatted(shop.fileSink, copy.url()));

        assertThat(shop.run("doctor").succeeded().out().strip()).isEqualTo("No problems. Sinks ready: 2 of 2.");
        assertThat(Cli.run("doctor", "--url", shop.db.url()).succeeded().out()).contains("none was checked");

        assertThat(shop.events).doesNotExist();
        assertThat(copy.text("SELECT to_regclass('products')")).isEmpty();
    }

    @Test
    void aDroppedHstoreIsAnErrorWithAFixThatRuns() {
        shop.db.run("DROP SCHEMA public CASCADE; CREATE SCHEMA public");

        for (String command : List.of("doctor", "status", "migrate", "run")) {
            assertThat(shop.run(command).complaint(Exit.MISTAKE))
                    .contains("hstore was dropped", "DROP SCHEMA rowpost CASCADE");
        }
        shop.db.mend("hstore was dropped");
        shop.run("migrate").succeeded();

        shop.db.run("SELECT rowpost.create_queue('q'); SELECT rowpost.emit('q', 'type', 'key', '{}')");
        assertThat(shop.run("doctor").succeeded().out()).startsWith("No problems.");
    }

    @Test
    void warnsOfABrokerThatCouldLoseMarkedEvents() {
        RedisServer server = shop.db.closeLater(new RedisServer("appendonly no"));
        shop.configure("queues: {q: {sink: {type: redis, url: '" + server.url() + "', stream: changes}}}");
        assertThat(shop.run("doctor").exited(Exit.FOUND).out())
                .contains(
                        "warning in q: Redis answers before a write is on disk",
                        "fix: Set appendonly yes",
                        "Sinks ready: 1 of 1");

        server.with(client -> client.configSet("appendonly", "yes"));
        assertThat(shop.run("doctor").succeeded().out()).startsWith("No problems.");
    }

    @Test
    void failedEventsComeWithTheirCauseAndWithoutRowData() throws IOException {
        shop.webhook().reject(2);
        shop.insert(1, 3).run("run", "--until-idle").succeeded();
        assertThat(shop.db.text("SELECT last_error FROM rowpost.events WHERE status = 'failed'"))
                .contains("row-data");

        assertThat(shop.run("doctor").exited(Exit.FOUND).out())
                .contains(
                        " in q: ",
                        "failed with HTTP 4",
                        "  fix: SELECT key",
                        "  then: SELECT rowpost.requeue(",
                        "  or: SELECT rowpost.discard(",
                        "1 problem.")
                .doesNotContain("row-data", Receiver.SECRET);
        JsonNode report = shop.run("doctor", "--json").exited(Exit.FOUND).json();

        assertThat(report.get("healthy").booleanValue()).isFalse();
        assertThat(report.at("/problems/0/fix_kind").asString()).isEqualTo("sql");
        assertThat(shop.db.text(report.at("/problems/0/fix").asString())).contains("row-data");
        assertThat(report.at("/problems/0/alternative").asString()).startsWith("SELECT rowpost.discard(");
        assertThat(shop.db.number(report.at("/problems/0/next_step").asString()))
                .isOne();
        shop.run("doctor").succeeded();
    }

    @Test
    void anOutageGivesTheSinksAdviceAndNoCommand() throws IOException {
        shop.webhook().answer(body -> 401);
        shop.insert(1, 2).start("run");

        await().untilAsserted(() -> assertThat(shop.run("doctor").out())
                .contains("outage", "HTTP 401", "check the sink's credentials")
                .doesNotContain("fix:"));
    }

    @Test
    void aStandbyIsNamedAndNoWorkerIsOfferedForIt() throws IOException {
        Scratch scratch = shop.db.closeLater(new Scratch());
        Database primary = new Server(scratch, Programs.server(), "fsync=off").postgres();
        Migrator.migrate(primary.dataSource());
        primary.run("""
                SELECT rowpost.create_queue('q');
                SELECT rowpost.emit('q', 'type', 'key', '{}');
                UPDATE rowpost._pending_1 SET captured_at = now() - interval '5 min'""");
        String standby = Standby.start(scratch, primary).url();

        assertThat(shop.run("doctor", "--url", standby).exited(Exit.FOUND).out())
                .contains(
                        "error: the source is a standby",
                        "URL of the primary",
                        "is not moving",
                        "connect to its primary")
                .doesNotContain("rowpost run");
        assertThat(shop.run("doctor", "--url", primary.url()).out())
                .contains("fix: rowpost run --queue q")
                .doesNotContain("standby");
    }

    @Test
    void aStreamSinkIsToldToBackfillRatherThanToVerify() {
        shop.configure("queues: {q: {sink: %s}}".formatted(shop.fileSink));
        shop.insert(1, 1).db.run("SELECT rowpost.purge('q')");

        assertThat(shop.run("doctor").exited(Exit.FOUND).out())
                .contains("fix: rowpost backfill q public.products")
                .doesNotContain("verify");
    }

    @Test
    void everySinkIsAskedWhateverTheOthersSay() {
        TestDatabase copy = shop.db.closeLater(TestDatabase.empty());
        shop.db.run("""
                SELECT rowpost.create_queue(name), rowpost.capture(name, 'products')
                FROM unnest('{down,tableless,unconfigured}'::text[]) name""");
        shop.configure("""
                queues:
                  down: {sink: {type: postgres, url: 'postgresql://u:hunter2@127.0.0.1:%s/d'}}
                  tableless: {sink: {type: postgres, url: '%s'}}
                  uncreated: {sink: {type: file, path: '-'}}
                  q: {sink: %s}
                """.formatted(Child.freePort(), copy.url(), shop.fileSink));

        Cli doctor = shop.run("doctor", "--json").exited(Exit.FOUND);

        JsonNode problems = doctor.json().get("problems");
        assertThat(problems.valueStream()
                        .map(each -> each.get("severity").asString() + " "
                                + each.get("queue").asString()))
                .containsExactly("error down", "error tableless", "error uncreated", "notice unconfigured");
        assertThat(problems.at("/1/problem").asString()).contains("products", "create_tables");
        shop.db.run(problems.at("/2/fix").asString());
        assertThat(shop.db.lines("SELECT queue FROM rowpost.queues")).contains("uncreated");
        assertThat(doctor.json().get("sinks_ready").toString()).isEqualTo("[\"q\"]");
        assertThat(doctor.out()).doesNotContain("hunter2", TestServer.PASSWORD);
    }

    @Test
    void aMonitorIsToldThatItCannotCheckSinks() {
        String monitor = TestServer.get().createRole("monitor");
        shop.db.run("SELECT rowpost.grant_access(?, 'monitor')", monitor);

        Cli.run("doctor", "--url", shop.db.url(monitor)).succeeded();
        assertThat(shop.run("doctor", "--url", shop.db.url(monitor))
                        .exited(Exit.FOUND)
                        .out())
                .contains("the sink was not checked", "worker's role", "Sinks ready: 0 of 1.");
    }

    @Test
    void whatWouldStopAWorkerStopsDoctor() {
        shop.configure("queues: {q: {batch_size: many, sink: " + shop.fileSink + "}}");
        assertThat(shop.run("doctor").complaint(Exit.MISTAKE)).contains("queues.q.batch_size");

        shop.configure("http: {listen: 9187}");
        assertThat(shop.run("doctor").complaint(Exit.MISTAKE)).contains("http.listen");
    }
}
