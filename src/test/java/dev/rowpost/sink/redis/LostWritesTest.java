package dev.rowpost.sink.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.Sink;
import dev.rowpost.api.Table;
import dev.rowpost.testing.RepairSteps;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestEvents;
import dev.rowpost.testing.TestServer;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.peers.RedisServer;
import dev.rowpost.worker.SteppedWorker;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** A cache that loses writes is repaired, with nobody acting. */
class LostWritesTest {
    private static final String CHANGES =
            "UPDATE t SET name = 'new' WHERE id = 1; DELETE FROM t WHERE id = 2; INSERT INTO t VALUES (0, 'new')";

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated().run("""
            CREATE TABLE t (id int PRIMARY KEY, name text);
            SELECT rowpost.create_queue('q'); SELECT rowpost.capture('q', 't');
            INSERT INTO t SELECT n, 'old' FROM generate_series(1, 10) n""");

    private final RedisServer server = db.closeLater(new RedisServer("appendonly no", "repl-diskless-sync-delay 0"));

    private final Set<Thread> earlierThreads = Thread.getAllStackTraces().keySet();

    private Sink sink(String url) {
        return Workers.sink(Map.of("type", "redis", "url", url, "key", "t:{key}"));
    }

    private SteppedWorker worker(String url) {
        String role = TestServer.get().createRole("worker");
        db.run("SELECT rowpost.grant_access(?, 'worker')", role);
        SteppedWorker worker = db.closeLater(Workers.open(db.pool(role), "q", sink(url), Map.of()));
        worker.drain();
        return worker;
    }

    private static List<String> rows(RedisServer redis) {
        return redis.with(client -> client.keys("t:*").stream().map(client::get).toList());
    }

    private void assertRepaired(RedisServer redis, int rowsRepaired) {
        assertThat(rows(redis)).containsExactlyInAnyOrderElementsOf(db.lines("SELECT row_to_json(t) FROM t"));
        assertThat(db.lines("SELECT state, rows_repaired, cause FROM rowpost.repairs"))
                .singleElement()
                .asString()
                .startsWith("done|" + rowsRepaired + "|its destination was restarted");
        assertThat(db.problems()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aKilledServerLoadsAnOldSnapshot(boolean newWorkers) throws Exception {
        SteppedWorker first = worker(server.url());
        SteppedWorker second = worker(server.url());
        server.with(Jedis::save);
        db.run(CHANGES);
        first.drain();

        server.kill().close();
        assertThat(rows(server)).hasSize(10).allMatch(row -> row.contains("old"));
        RepairSteps.finish(db, newWorkers ? worker(server.url()) : first, 1);
        RepairSteps.finish(db, newWorkers ? worker(server.url()) : second);

        assertRepaired(server, 3);
    }

    @Test
    void aReplicaThatWasBehindIsPromoted() {
        worker(server.url());
        RedisServer replica = db.closeLater(new RedisServer("replicaof 127.0.0.1 " + server.port()));
        await().ignoreExceptions().until(() -> rows(replica).size() == 10);
        replica.with(Jedis::replicaofNoOne);
        db.run(CHANGES);
        worker(server.url());

        RepairSteps.finish(db, worker(replica.url()));

        assertRepaired(replica, 3);
    }

    @Test
    void aFlushIsNoticedAlsoByAUserWhoMayNotAskForInfo() {
        server.with(client -> client.aclSetUser(
                "cache",
                "on",
                ">right",
                "~t:*",
                "~rowpost:*",
                "+watch",
                "+multi",
                "+exec",
                "+mset",
                "+del",
                "+hgetall",
                "+hsetnx",
                "+scan",
                "+mget",
                "+exists"));
        SteppedWorker worker = worker(server.url().replace("//", "//cache:right@"));

        server.with(Jedis::flushAll);
        RepairSteps.finish(db, worker, 1);

        assertRepaired(server, 10);
        assertThat(server.<String>with(client -> client.hget("rowpost:tables", "t:{key}")))
                .isEqualTo("public.t");
    }

    @Test
    void evictedRowsAreNoDifferenceAndAnEvictedMarkerIsNoLoss() {
        server.with(client -> client.configSet(Map.of("maxmemory", "4mb", "maxmemory-policy", "allkeys-random")));
        SteppedWorker worker = worker(server.url());
        List<Table> tables =
                List.of(TestEvents.table("public", "t", "id integer").table());
        Sink sink = db.closeLater(sink(server.url()));
        Map<Table, String> ids = sink.copyIds(tables);
        server.with(client -> {
            for (int i = 0; i < 200; i++) {
                client.set("other:" + i, "x".repeat(30_000));
            }
            // With some room, no further key is evicted.
            client.keys("other:*").stream().limit(20).forEach(client::del);
            client.del("t:1", "rowpost:tables");
            return client.set("t:2", "wrong");
        });

        assertThat(sink.copyIds(tables)).isEqualTo(ids);
        RepairSteps.check(db, worker);

        assertThat(db.lines("SELECT key ->> 'id' FROM rowpost.events WHERE op = 'r'"))
                .containsExactly("2");
        assertThat(db.problems()).isEmpty();

        server.with(Jedis::flushAll);
        RepairSteps.finish(db, worker, 2);
        assertThat(rows(server)).hasSize(10);
    }

    @Test
    void aServerThatHangsDoesNotHoldUpTheJanitor() throws Exception {
        Sink patient = Workers.sink(Map.of("type", "redis", "url", server.url(), "key", "t:{key}", "timeout", "10m"));
        SteppedWorker worker = Workers.open(db, "q", patient);
        RepairSteps.finish(db, worker);

        try (AutoCloseable frozen = server.freeze()) {
            await().until(() -> {
                worker.pass();
                worker.tidy();
                return watchers() == 1;
            });
            worker.tidy();
            assertThat(watchers()).isOne();
        }
        await().until(() -> watchers() == 0);
        assertThat(db.lines("TABLE rowpost.repairs")).isEmpty();
    }

    private long watchers() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread ->
                        !earlierThreads.contains(thread) && thread.getName().equals("rowpost-watch-q"))
                .count();
    }
}
