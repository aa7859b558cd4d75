package dev.rowpost.sink.opensearch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.Chunk;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import dev.rowpost.worker.SteppedWorker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A backfill that goes past the queue, into a real index. */
class FirstSearchLoadTest {
    @AutoClose
    private final SearchFixture index = new SearchFixture();

    // The key's order isn't the table's, and its texts need quotes in an array.
    @AutoClose
    private final TestDatabase source = TestDatabase.migrated().run("""
            CREATE TABLE items (id int, tag text, name text, PRIMARY KEY (tag, id));
            INSERT INTO items SELECT n, (ARRAY['NULL', '', E'a "b",{\\\\}\\t'''])[n % 3 + 1], n FROM generate_series(1, 30) n;
            SELECT rowpost.create_queue('q'); SELECT rowpost.capture('q', 'items'); SELECT rowpost.backfill('q')""");

    private final OpenSearchSink sink = index.sink(Map.of("create_index", true));

    /** Runs a step when the first chunk's rows have been read, and none is sent yet. */
    private Sink afterTheRead(Runnable step) {
        AtomicBoolean first = new AtomicBoolean(true);
        Chunk.Loader loader = chunk -> sink.chunkLoader()
                .orElseThrow()
                .load(
                        !first.getAndSet(false)
                                ? chunk
                                : spy(Chunk.class, (call, values) -> {
                                    Object result = call.invoke(chunk, values);
                                    if (call.getName().equals("read")) {
                                        step.run();
                                    }
                                    return result;
                                }));
        return spy(
                Sink.class,
                (method, arguments) ->
                        method.getName().equals("chunkLoader") ? Optional.of(loader) : method.invoke(sink, arguments));
    }

    private interface Call {
        @Nullable
        Object make(java.lang.reflect.Method method, Object[] arguments) throws ReflectiveOperationException;
    }

    private static <T> T spy(Class<T> type, Call call) {
        return type.cast(java.lang.reflect.Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    try {
                        return call.make(method, arguments);
                    } catch (java.lang.reflect.InvocationTargetException e) {
                        throw Objects.requireNonNull(e.getCause());
                    }
                }));
    }

    private SteppedWorker worker(Sink to) {
        return source.closeLater(Workers.open(source, "q", to));
    }

    private void finish(SteppedWorker worker) {
        await().pollInterval(Duration.ofMillis(1))
                .until(() -> worker.drain() == 0
                        && source.lines("SELECT DISTINCT state FROM rowpost.backfills")
                                .equals(List.of("done")));
    }

    private void assertIndexEqualsTable() {
        assertThat(index.documents().values())
                .containsExactlyInAnyOrderElementsOf(source.lines("SELECT row_to_json(t) FROM items t").stream()
                        .map(json -> Cluster.JSON.readTree(json).toString())
                        .toList());
    }

    private List<String> queuedByBackfill() {
        return source.lines("SELECT key->>'id' FROM rowpost.events WHERE op = 'r'");
    }

    @Test
    void writesNoEventAndTheSameDocumentsAsTheQueue() {
        source.run("""
                ALTER TABLE items ADD flag bool DEFAULT true, ADD at timestamptz DEFAULT now(), ADD price numeric DEFAULT 1.50,
                    ADD raw bytea DEFAULT '\\x005c', ADD list text[] DEFAULT '{a,NULL}', ADD doc jsonb DEFAULT '{"a": "\\n"}',
                    ADD code char(3) DEFAULT 'x', ADD twice int GENERATED ALWAYS AS (id * 2) STORED;
                ALTER TABLE items DISABLE TRIGGER USER;
                UPDATE items SET name = (ARRAY[NULL, '', '\\N', E'\\b\\f\\n\\r\\t\\x0b\\x01\\\\商品😀'])[id % 4 + 1];
                ALTER TABLE items ENABLE TRIGGER USER""");
        SteppedWorker worker = worker(sink);
        finish(worker);
        Map<String, String> loaded = index.documents();
        assertThat(loaded).hasSize(30);
        assertThat(queuedByBackfill()).isEmpty();
        assertThat(source.number("SELECT rows_sent FROM rowpost.backfills")).isEqualTo(30);

        source.run("SELECT rowpost.backfill('q')");
        finish(worker);
        assertThat(queuedByBackfill()).hasSize(30);
        assertThat(index.documents()).isEqualTo(loaded);
    }

    @Test
    void queuesOnlyTheRowsThatHaveAnEventOrADocument() {
        source.run(
                "SELECT rowpost.cancel_backfill(id) FROM rowpost.backfills; UPDATE items SET name = 'stale' WHERE id <= 3");
        SteppedWorker worker = worker(sink);
        worker.drain();
        source.run("""
                ALTER TABLE items DISABLE TRIGGER USER; UPDATE items SET name = 'new' WHERE id <= 3; ALTER TABLE items ENABLE TRIGGER USER;
                DELETE FROM rowpost._backfill; SELECT rowpost.backfill('q'); UPDATE items SET name = 'changed' WHERE id = 7""");
        finish(worker);

        assertIndexEqualsTable();
        assertThat(queuedByBackfill()).contains("1", "2", "3", "7").hasSize(4);
    }

    @Test
    void aWriterThatCommitsDuringOrAfterTheChunkWins() {
        Session late = source.session()
                .run("BEGIN; UPDATE items SET name = 'late' WHERE id = 1; DELETE FROM items WHERE id = 2");
        SteppedWorker worker = worker(afterTheRead(
                () -> source.run("UPDATE items SET name = 'early' WHERE id = 3; DELETE FROM items WHERE id = 4")));
        finish(worker);
        late.run("COMMIT");
        finish(worker);

        assertIndexEqualsTable();
        // Its event was undelivered when the chunk ended.
        assertThat(queuedByBackfill()).containsExactly("3");
    }

    @Test
    void aLoadThatLostItsLanesSendsNothing() {
        Sink loading = afterTheRead(() -> {
            source.superuser()
                    .run("SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity"
                            + " WHERE datname = current_database() AND application_name LIKE 'rowpost claim%'");
            source.run("DELETE FROM items WHERE id = 1");
        });
        // After a load fails, the same pass sends its rows through the queue. Only what the load has sent counts here.
        SteppedWorker stale = worker(spy(Sink.class, (method, arguments) -> {
            if (method.getName().equals("deliver")) {
                throw new SinkUnavailableException("this worker only loads");
            }
            return method.invoke(loading, arguments);
        }));
        CompletableFuture.runAsync(stale::pass, Runnable::run)
                .handle((result, error) -> true)
                .join();
        assertThat(source.number("SELECT count(*) FROM items")).isEqualTo(29);
        assertThat(index.documents()).isEmpty();

        finish(worker(sink));
        assertIndexEqualsTable();
    }

    @Test
    void aChunkWhosePositionWasNotSavedIsSentAgain() {
        SteppedWorker worker = worker(sink);
        Session blocker = source.session().run("BEGIN; SELECT FROM rowpost._backfill FOR UPDATE");
        worker.pass();
        assertThat(index.documents()).hasSize(30);
        assertThat(source.text("SELECT state, rows_sent FROM rowpost.backfills"))
                .isEqualTo("running|0");
        blocker.run("ROLLBACK");
        source.run("UPDATE items SET name = 'new' WHERE id = 1; DELETE FROM items WHERE id = 2");

        finish(worker);
        assertIndexEqualsTable();
    }

    @Test
    void aRowThatTheIndexRefusesFailsAlone() {
        index.create("{\"mappings\":{\"properties\":{\"name\":{\"type\":\"byte\"}}}}");
        source.run("SELECT rowpost.alter_queue('q', repair => 'off')");
        source.run(
                "ALTER TABLE items DISABLE TRIGGER USER; UPDATE items SET name = 'x' WHERE id = 13; ALTER TABLE items ENABLE TRIGGER USER");
        SteppedWorker worker = worker(sink);
        worker.drain();
        worker.drain();

        assertThat(index.documents()).hasSize(29);
        assertThat(source.lines("SELECT key->>'id', status FROM rowpost.events"))
                .containsExactly("13|failed");
    }

    @Test
    void severalChunksAndRequestsBringEveryRow() {
        source.run("""
                ALTER TABLE items DISABLE TRIGGER USER;
                INSERT INTO items SELECT n, 'more', repeat('x', 50) FROM generate_series(31, 26000) n;
                ALTER TABLE items ENABLE TRIGGER USER""");
        finish(worker(sink));

        assertThat(index.node.count(index.name, "{\"match_all\":{}}")).isEqualTo(26000);
        assertThat(source.number("SELECT rows_sent FROM rowpost.backfills")).isEqualTo(26000);
    }

    @Test
    void aChunkThatIsTooLargeForMemoryGoesThroughTheQueue() {
        index.create("{\"mappings\":{\"enabled\":false}}");
        source.run("ALTER TABLE items ADD body text DEFAULT repeat('x', 600000)");
        finish(worker(index.sink(Map.of())));

        assertThat(index.node.count(index.name, "{\"match_all\":{}}")).isEqualTo(30);
        assertThat(queuedByBackfill()).isNotEmpty();
    }
}
