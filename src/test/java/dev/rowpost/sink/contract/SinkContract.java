package dev.rowpost.sink.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Sink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import dev.rowpost.worker.SteppedWorker;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What every sink must do behind a real worker. A sink's test extends this and supplies a {@link Destination}. */
abstract class SinkContract {
    private static final String SHORT_CLAIM = "3s";

    @AutoClose
    final TestDatabase db = TestDatabase.migrated().run("""
            CREATE TABLE items (id bigint PRIMARY KEY, version integer NOT NULL DEFAULT 1, body json);
            SELECT rowpost.create_queue('q', lanes => 4);
            SELECT rowpost.capture('q', 'items')""");

    Destination destination;
    private boolean isCopy;

    abstract Destination openDestination() throws Exception;

    /** Whether the destination itself drops an event that it has seen. */
    boolean dropsDuplicates() {
        return false;
    }

    @BeforeEach
    void open() throws Exception {
        destination = openDestination();
        try (Sink sink = Workers.sink(destination.options())) {
            isCopy = sink.kind() == Sink.Kind.COPY;
        }
    }

    @Test
    void keepsEachKeysOrderAcrossWritersAndWorkers() throws Exception {
        insert(1, 6);
        worker(Map.of("batch_size", 7), Sink::deliver).start();
        worker(Map.of("batch_size", 7), Sink::deliver).start();

        IntStream.range(0, 4).parallel().forEach(writer -> {
            Session session = db.session();
            for (int i = 0; i < 20; i++) {
                session.run(
                        i % 7 == 6
                                ? "DELETE FROM items WHERE id = ?"
                                : "INSERT INTO items VALUES (?) ON CONFLICT (id) DO UPDATE SET version = items.version + 1",
                        1 + (writer + i) % 6);
            }
        });

        assertCatchesUp();
    }

    @Test
    void aBatchThatWasSentButNotMarkedComesAgainHarmlessly() throws Exception {
        insert(1, 3);
        db.run("UPDATE items SET version = 2 WHERE id = 1; DELETE FROM items WHERE id = 2");
        AtomicBoolean first = new AtomicBoolean(true);
        worker(Map.of("threads", 1), (sink, batch) -> {
                    sink.deliver(batch);
                    if (!destination.read().isEmpty() && first.getAndSet(false)) {
                        endClaims();
                    }
                })
                .start();

        assertCatchesUp();
        if (dropsDuplicates()) {
            assertThat(destination.read()).hasSize(5);
        } else if (!isCopy) {
            assertThat(destination.read()).hasSizeGreaterThan(5);
            assertThat(Set.copyOf(destination.read()))
                    .as("a duplicate is the same event")
                    .hasSize(5);
        }
    }

    @Test
    void aRedeliveryInSmallerBatchesFailsNothing() throws Exception {
        db.run("INSERT INTO items VALUES (1); UPDATE items SET version = 2; UPDATE items SET version = 3");
        CompletableFuture<Void> sent = new CompletableFuture<>();
        CompletableFuture<Void> end = new CompletableFuture<>();
        worker(Map.of("threads", 1), (sink, batch) -> {
                    sink.deliver(batch);
                    if (!destination.read().isEmpty()) {
                        endClaims();
                        sent.complete(null);
                        end.join();
                    }
                })
                .start();
        try {
            sent.get();
            worker(Map.of("batch_size", 1), Sink::deliver).start();

            assertCatchesUp();
        } finally {
            end.complete(null);
        }
    }

    @Test
    void aRejectionInMidBatchStopsOnlyItsKey() throws Exception {
        Destination.Refusal refusal = destination.refusal();
        insert(1, 99);
        db.run("INSERT INTO items VALUES (100, 1, ?::json)", refusal.body());
        insert(101, 200);
        SteppedWorker worker = worker(Map.of(), Sink::deliver);

        worker.drain();

        assertThat(statuses()).containsExactly("failed|1", "processed|199");
        assertThat(db.text("SELECT last_error FROM rowpost.events WHERE status = 'failed'"))
                .contains(refusal.words());
        assertThat(db.lines("SELECT problem FROM rowpost.problems WHERE severity = 'error'"))
                .singleElement()
                .asString()
                .startsWith("1 event of public.items has failed with " + refusal.cause() + " (event "
                        + db.text("SELECT id FROM rowpost.events WHERE key ->> 'id' = '100'") + "). ");
        assertThat(delivered()).hasSize(199).doesNotContainKey(100L);

        db.run("UPDATE items SET version = 2, body = NULL WHERE id = 100");
        worker.drain();

        if (isCopy) {
            assertThat(statuses()).containsExactly("processed|200", "superseded|1");
            assertThat(delivered()).isEqualTo(source());
        } else {
            assertThat(statuses()).containsExactly("failed|1", "held|1", "processed|199");
            assertThat(destination.read()).hasSize(199);
        }
    }

    @Test
    void anOutageInMidStreamFailsNothingAndEndsByItself() throws Exception {
        insert(1, 300);
        AtomicInteger batches = new AtomicInteger();
        CompletableFuture<Void> underWay = new CompletableFuture<>();
        worker(Map.of("batch_size", 20, "claim_timeout", SHORT_CLAIM), (sink, batch) -> {
                    if (batches.incrementAndGet() == 5) {
                        underWay.complete(null);
                    }
                    sink.deliver(batch);
                })
                .start();
        underWay.get();

        try (AutoCloseable outage = destination.stop()) {
            db.run("UPDATE items SET version = 2 WHERE id % 3 = 0; DELETE FROM items WHERE id % 10 = 0");
            eventually(() -> outages() == 1);
            assertThat(db.lines("SELECT DISTINCT status, attempts FROM rowpost.events WHERE status <> 'processed'"))
                    .containsExactly("pending|0");
        }

        assertCatchesUp();
        eventually(() -> outages() == 0);
    }

    @Test
    void givesUpOnASilentDestinationWhileItsClaimStillHolds() throws Exception {
        AtomicBoolean watching = new AtomicBoolean();
        CompletableFuture<Void> returned = new CompletableFuture<>();
        // A sink that waited for its own timeout, 8 s at least, would lose this claim. The deadline comes well before
        // the claim's end, so that a busy machine doesn't lose it too.
        worker(Map.of("threads", 1, "claim_timeout", "7s"), (sink, batch) -> {
                    try {
                        sink.deliver(watching.get() ? withDeadline(batch, Duration.ofSeconds(2)) : batch);
                    } finally {
                        if (watching.get()) {
                            returned.completeAsync(
                                    () -> {
                                        batch.confirmClaim();
                                        return null;
                                    },
                                    Runnable::run);
                        }
                    }
                })
                .start();
        insert(1, 1);
        assertCatchesUp();

        try (AutoCloseable silence = destination.freeze()) {
            watching.set(true);
            insert(2, 5);
            returned.get();
            assertThat(statuses()).contains("processed|1").noneMatch(line -> line.startsWith("failed"));
        }

        assertCatchesUp();
    }

    @Test
    void aStaleWorkerSetsNothingBack() throws Exception {
        insert(1, 20);
        CompletableFuture<Void> claimed = new CompletableFuture<>();
        CompletableFuture<Void> woken = new CompletableFuture<>();
        CompletableFuture<Void> done = new CompletableFuture<>();
        worker(Map.of("threads", 1), (sink, batch) -> {
                    claimed.complete(null);
                    woken.join();
                    try {
                        sink.deliver(batch);
                    } finally {
                        done.complete(null);
                    }
                })
                .start();
        try {
            claimed.get();
            endClaims();
            db.run("UPDATE items SET version = 2; DELETE FROM items WHERE id % 2 = 0");
            worker(Map.of(), Sink::deliver).start();
            assertCatchesUp();
        } finally {
            woken.complete(null);
        }

        done.get();
        assertCatchesUp();
    }

    private SteppedWorker worker(Map<String, Object> settings, WatchedSink.Steps steps) {
        return Workers.open(db, "q", new WatchedSink(Workers.sink(destination.options()), steps), settings);
    }

    private static Batch withDeadline(Batch batch, Duration time) {
        long end = System.nanoTime() + time.toNanos();
        return (Batch) Proxy.newProxyInstance(
                Batch.class.getClassLoader(), new Class<?>[] {Batch.class}, (proxy, method, arguments) -> {
                    try {
                        return switch (method.getName()) {
                            case "timeLeft" -> Duration.ofNanos(Math.max(1_000_000, end - System.nanoTime()));
                            case "shouldWrapUp" -> System.nanoTime() - end >= 0 || batch.shouldWrapUp();
                            default -> method.invoke(batch, arguments);
                        };
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    private void insert(int first, int last) {
        db.run("INSERT INTO items SELECT generate_series(?, ?)", first, last);
    }

    /** Does to the claims in hand what a worker's death or {@code claim_timeout} does. */
    private void endClaims() {
        assertThat(db.session().lines("""
                SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
                WHERE datname = current_database() AND state = 'idle in transaction'""")).isNotEmpty();
    }

    private List<String> statuses() {
        return db.lines("SELECT status, count(*) FROM rowpost.events GROUP BY 1 ORDER BY 1");
    }

    private long outages() {
        return db.number("SELECT count(*) FROM rowpost.problems WHERE problem LIKE '%outage%'");
    }

    private void assertCatchesUp() throws Exception {
        eventually(() -> db.number("SELECT pending + leased + retrying FROM rowpost.queues") == 0);
        assertThat(db.lines("SELECT status, last_error FROM rowpost.events WHERE status <> 'processed'"))
                .isEmpty();
        assertThat(delivered()).isEqualTo(source());
    }

    private Map<Long, Integer> source() {
        Map<Long, Integer> versions = new TreeMap<>();
        db.lines("SELECT id, version FROM items").stream()
                .map(line -> line.split("\\|", 2))
                .forEach(row -> versions.put(Long.valueOf(row[0]), Integer.valueOf(row[1])));
        return versions;
    }

    /** Each row's version. A stream is replayed without its duplicates, and each event must follow on from the last. */
    private Map<Long, Integer> delivered() throws Exception {
        Map<Long, Integer> versions = new TreeMap<>();
        Set<JsonNode> seen = new HashSet<>();
        for (JsonNode item : destination.read()) {
            if (isCopy) {
                versions.put(item.get("id").asLong(), item.get("version").asInt());
            } else if (seen.add(item.get("id"))) {
                Integer was = versions.get(item.at("/key/id").asLong());
                assertThat(versionOf(item.get("before")))
                        .as("the version before %s", item)
                        .isEqualTo(was);
                versions.compute(item.at("/key/id").asLong(), (id, old) -> versionOf(item.get("after")));
            }
        }
        return versions;
    }

    private static Integer versionOf(JsonNode row) {
        return row.isNull() ? null : row.get("version").asInt();
    }

    private static void eventually(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(20)).until(condition);
    }
}
