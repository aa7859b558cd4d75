package dev.rowpost.verify;

import static dev.rowpost.verify.TestOptions.differences;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.api.Sink;
import dev.rowpost.sink.ScriptedBatch;
import dev.rowpost.testing.Brokers;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestEvents;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.peers.RedisServer;
import dev.rowpost.verify.QueueCopy.Mode;
import dev.rowpost.verify.QueueCopy.Result;
import dev.rowpost.worker.SteppedWorker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The Redis cache behind a real worker, and verify against it. */
class CacheCopyTest {
    private final RedisServer server = Brokers.redis();

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated().run("""
            CREATE TABLE t (id bigint PRIMARY KEY, name text, price numeric);
            SELECT rowpost.create_queue('q'); SELECT rowpost.capture('q', 't')""");

    @Test
    void findsAndMendsWhatWasChangedInTheCache() throws Exception {
        db.run("""
                ALTER TABLE t DISABLE TRIGGER USER; INSERT INTO t SELECT n, '商品 ' || n, 1.50 FROM generate_series(1, 2500) n;
                ALTER TABLE t ENABLE TRIGGER USER; SELECT rowpost.backfill('q')""");
        Sink sink = sink("[t]*:{key}");
        SteppedWorker worker = Workers.open(db, "q", sink);
        worker.drain();
        assertThat(get("[t]*:7")).isEqualTo("{\"id\":7,\"name\":\"商品 7\",\"price\":1.50}");
        assertThat(verify(sink, worker, Mode.REPORT).get(0).clean()).isTrue();

        server.with(client -> client.del("[t]*:1"));
        server.with(client -> client.mset(
                "[t]*:9000",
                "{}",
                "[t]*:2",
                "text",
                "[t]*:3",
                "{\"id\":3,\"name\":\"商品 3\",\"price\":2}",
                "[t]*:count",
                "5"));
        Result result = verify(sink, worker, Mode.REPAIR).get(0);
        assertThat(differences(result.found()))
                .containsExactlyInAnyOrder(
                        "MISSING 1", "EXTRA 9000", "DIFFERENT 2 [id, name, price]", "DIFFERENT 3 [price]");
        assertThat(result.clean()).isTrue();
        assertThat(get("[t]*:9000")).isNull();
        assertThat(get("[t]*:count")).isEqualTo("5");
    }

    @Test
    void truncateRemovesOnlyItsTablesKeys() throws Exception {
        db.run("""
                CREATE TABLE t2 (a text, b text, PRIMARY KEY (a, b)); SELECT rowpost.capture('q', 't2');
                INSERT INTO t VALUES (1), (2); INSERT INTO t2 VALUES ('', E'":\\n'), (repeat('長', 200), 'b')""");
        server.with(client -> client.set("t:session", "mine"));
        Sink sink = sink("{table}:{key}");
        SteppedWorker worker = Workers.open(db, "q", sink);
        worker.drain();
        db.run("TRUNCATE t");
        worker.drain();

        assertThat(keys("t:*")).containsExactly("t:session");
        assertThat(keys("rowpost:*")).containsExactly("rowpost:tables");
        assertThat(verify(sink, worker, Mode.REPORT))
                .allMatch(Result::clean)
                .map(result -> result.found().copyRows())
                .containsExactlyInAnyOrder(0L, 2L);
    }

    @Test
    void twoTablesCantShareKeysEvenFromTwoQueues() {
        db.run("INSERT INTO t VALUES (1)");
        Workers.open(db, "q", sink("item:{key}")).drain();
        TestEvents first = TestEvents.table("public", "first", "id bigint");
        TestEvents second = TestEvents.table("public", "second", "id bigint");

        assertThatThrownBy(() -> sink("other:{key}").check(List.of(first.table(), second.table())))
                .hasMessageContaining("public.first and public.second the same key");
        assertThatThrownBy(() -> sink("{key}").check(List.of(first.table())))
                .hasMessageContaining("must start with a prefix");
        assertThatThrownBy(() -> sink("item:1{key}").check(List.of(first.table())))
                .hasMessageContaining("which hold public.t");
        assertThatThrownBy(() -> ScriptedBatch.of(first.delete(1)).sendTo(sink("item:{key}")))
                .hasMessageContaining("which hold public.t");
        assertThat(keys("item:*")).containsExactly("item:1");
    }

    @Test
    void aWorkerThatFreezesJustAfterConfirmingItsClaimWritesNothing() throws Exception {
        TestEvents items = TestEvents.table("public", "items", "id bigint", "name text");
        AtomicInteger confirmations = new AtomicInteger();
        ScriptedBatch stale = ScriptedBatch.of(items.insert(1, "old"), items.insert(2, "old"))
                .onConfirm(() -> {
                    if (confirmations.incrementAndGet() > 1) {
                        throw new IllegalStateException("the claim is lost");
                    }
                    assertThatCode(() -> ScriptedBatch.of(items.update(1, "new"), items.delete(2))
                                    .sendTo(sink("item:{key}"))
                                    .assertDelivered())
                            .doesNotThrowAnyException();
                });

        assertThatThrownBy(() -> stale.sendTo(sink("item:{key}"))).hasMessage("the claim is lost");
        assertThat(get("item:1")).contains("new");
        assertThat(get("item:2")).isNull();
    }

    @Test
    void keepsAViewsRows() throws Exception {
        db.run("""
            SELECT rowpost.uncapture('q', 't');
            CREATE TABLE notes (id int PRIMARY KEY, t_id bigint REFERENCES t, note text);
            CREATE VIEW doc AS SELECT n.id, n.note, t.name FROM notes n JOIN t ON t.id = n.t_id;
            SELECT rowpost.capture_view('q', 'doc', key => '{id}');
            INSERT INTO t VALUES (1, 'old'); INSERT INTO notes VALUES (1, 1, 'a'), (2, 1, 'b')""");
        Sink sink = sink("doc:{key}");
        SteppedWorker worker = Workers.open(db, "q", sink);
        worker.drain();
        db.run("UPDATE t SET name = 'new'; DELETE FROM notes WHERE id = 2");
        worker.drain();

        assertThat(keys("doc:*")).map(this::get).containsExactly("{\"id\":1,\"note\":\"a\",\"name\":\"new\"}");
        assertThat(verify(sink, worker, Mode.REPORT)).singleElement().matches(Result::clean);
    }

    @Test
    void anEmittedEventFailsAlone() {
        db.run("SELECT rowpost.emit('q', 'mail', 'k', '{}'); INSERT INTO t VALUES (1)");
        Workers.open(db, "q", sink("item:{key}")).drain();
        assertThat(db.lines("SELECT status FROM rowpost.events ORDER BY id")).containsExactly("failed", "processed");
    }

    private Sink sink(String key) {
        return db.closeLater(Workers.sink(Map.of("type", "redis", "url", server.url(), "key", key)));
    }

    private String get(String key) {
        return server.with(client -> client.get(key));
    }

    private Set<String> keys(String pattern) {
        return server.with(client -> client.keys(pattern));
    }

    private List<Result> verify(Sink sink, SteppedWorker worker, Mode mode) throws Exception {
        return new QueueCopy(db.pool(), "q", sink, false)
                .verify(null, mode, TestOptions.afterEachWalk(Duration.ZERO, task -> worker.drain()));
    }
}
