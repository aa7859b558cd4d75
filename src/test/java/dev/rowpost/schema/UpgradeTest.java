package dev.rowpost.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.Event;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import dev.rowpost.worker.Sinks;
import dev.rowpost.worker.SteppedWorker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every released schema version has a dump, which is never edited. When a version is released, it gets its own from
 * {@code mvn test -Dtest=UpgradeTest -Dupgrade.write=BIN}, where BIN is the bin folder of PostgreSQL 14.
 */
class UpgradeTest {
    @AutoClose
    private final TestDatabase db = TestDatabase.empty();

    private final List<Event> received = Collections.synchronizedList(new ArrayList<>());

    @BeforeAll
    static void writeTheDumpIfAsked() throws IOException {
        String bin = System.getProperty("upgrade.write");
        if (bin != null) {
            StoredState.write(Path.of(bin));
        }
    }

    /** The current version has no dump until it is released. */
    static IntStream versions() {
        return IntStream.rangeClosed(1, SchemaVersion.CURRENT)
                .filter(version -> version < SchemaVersion.CURRENT || Files.exists(StoredState.dumpOf(version)));
    }

    @ParameterizedTest
    @MethodSource("versions")
    void aDumpIsWholeAfterMigratingAndItsWorkGoesOn(int version) throws IOException {
        restore(version);

        Migrator.migrate(db.dataSource());

        assertThat(db.lines("SELECT DISTINCT status FROM rowpost.events"))
                .containsExactlyInAnyOrder(
                        "pending", "retrying", "failed", "held", "processed", "discarded", "superseded");
        assertThat(db.lines("SELECT DISTINCT op FROM rowpost.events"))
                .containsExactlyInAnyOrder("c", "u", "d", "r", "m");
        assertThat(differences()).isEmpty();
        assertThat(db.lines("SELECT fix FROM rowpost.problems WHERE queue = 'paused'"))
                .anyMatch(fix -> fix.contains("--repair"));
        assertThat(db.text("SELECT has_table_privilege('pg_monitor', 'rowpost.queues', 'SELECT')"))
                .isEqualTo("t");

        db.run("INSERT INTO products VALUES (6, 'new', 1, 99), (7, 'filtered out', 0, 99)");
        db.run("SELECT rowpost.requeue('main'), rowpost.resume('paused')");
        List<String> pending = db.lines("SELECT id FROM rowpost.events WHERE queue = 'main' AND status = 'pending'");
        worker("main").drain();

        assertThat(received.stream().map(event -> Long.toString(event.seq())))
                .containsExactlyInAnyOrderElementsOf(pending);
        assertThat(received.stream().map(Event::json))
                .anyMatch(json ->
                        json.contains("\"after\":{\"id\":2,\"name\":\"reject\",\"price\":2.50,\"tags\":[\"a\",null]}"))
                .anyMatch(json -> json.contains("\"after\":{\"id\":6,\"title\":\"new\",\"price\":1,\"tags\":null}"))
                .anyMatch(json -> json.contains("9007199254740993"))
                .noneMatch(json -> json.contains("filtered out"));

        worker("paused").drain();
        assertThat(db.lines("SELECT state, rows_sent FROM rowpost.backfills WHERE queue = 'paused' ORDER BY id"))
                .containsExactly("cancelled|0", "done|2");
    }

    @Test
    void aDestructiveMigrationIsNoticed() throws IOException {
        restore(versions().max().orElseThrow());
        Release careless = new Release(
                NextRelease.VERSION,
                List.of(Release.CURRENT.locations().get(0), "classpath:dev/rowpost/schema/destructive"));

        new Migrator(db.dataSource(), careless, Duration.ZERO).upgrade();

        assertThat(differences()).anyMatch(row -> row.startsWith("events|") && row.contains("\"held\""));
    }

    @Test
    void anAdditiveMigrationAppliesUnderAWorkerAndAWriter() {
        Migrator.migrate(db.dataSource());
        db.run("CREATE TABLE t (id int PRIMARY KEY); SELECT rowpost.create_queue('q'), rowpost.capture('q', 't')");
        worker("q").start();
        Session writer = db.session();
        AtomicBoolean writing = new AtomicBoolean(true);
        CompletableFuture<Integer> written = CompletableFuture.supplyAsync(
                () -> {
                    int rows = 0;
                    while (writing.get()) {
                        writer.run("INSERT INTO t VALUES (?)", ++rows);
                    }
                    return rows;
                },
                task -> new Thread(task).start());
        await().until(() -> !received.isEmpty());

        assertThat(NextRelease.migrator(db, Duration.ofMinutes(1)).upgrade().after())
                .isEqualTo(NextRelease.VERSION);

        long atUpgrade = db.number("SELECT count(*) FROM t");
        await().until(() -> written.isDone() || db.number("SELECT count(*) FROM t") > atUpgrade);
        writing.set(false);
        int rows = written.join();
        await().until(() -> db.number("SELECT pending FROM rowpost.queues") == 0);
        assertThat(received.stream()
                        .map(event -> Integer.valueOf(event.keyText()))
                        .distinct()
                        .sorted()
                        .toList())
                .isEqualTo(IntStream.rangeClosed(1, rows).boxed().toList());
    }

    private void restore(int version) throws IOException {
        try (Session session = db.session()) {
            session.run(Files.readString(StoredState.dumpOf(version)));
        }
    }

    /** The rows that a view has lost or gained. Later releases may add columns, and ages and sizes change. */
    private List<String> differences() {
        db.run("SET TimeZone = 'UTC'");
        return StoredState.VIEWS.stream()
                .flatMap(view -> db.lines("""
                        WITH old AS (SELECT shown - '{oldest_pending_age,bytes}'::text[] AS shown FROM expected.%1$s),
                        new AS (
                            SELECT (SELECT jsonb_object_agg(key, value) FROM jsonb_each(to_jsonb(v))
                                    WHERE key IN (SELECT jsonb_object_keys(shown) FROM old))
                            FROM rowpost.%1$s v)
                        SELECT '%1$s', * FROM ((TABLE old EXCEPT ALL TABLE new) UNION ALL (TABLE new EXCEPT ALL TABLE old)) d
                        """.formatted(view)).stream())
                .toList();
    }

    private SteppedWorker worker(String queue) {
        return Workers.open(db, queue, Sinks.of(received::add));
    }
}
