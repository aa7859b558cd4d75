package dev.rowpost.schema;

import static dev.rowpost.testing.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.Event;
import dev.rowpost.testing.MemorySink;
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
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every schema version has a dump with each kind of stored state. CONTRIBUTING.md says when and how to write one. */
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

    static IntStream versions() {
        return IntStream.rangeClosed(1, SchemaVersion.CURRENT);
    }

    @ParameterizedTest
    @MethodSource("versions")
    void aDumpIsWholeAfterMigratingAndItsWorkGoesOn(int version) throws IOException {
        restore(version);

        assertThatCode(() -> Migrator.migrate(db.dataSource()))
                .as("If this version is unreleased and db/ has changed, write its dump anew: see docs/CONTRIBUTING.md")
                .doesNotThrowAnyException();

        assertThat(differences()).isEmpty();
        assertTablesGoOn();
        if (version >= 2) {
            assertViewsGoOn();
            assertReplayGoesOn();
            assertSchemaGoesOn();
        }
        if (version >= 3) {
            assertSafeDefaultsGoOn();
        }
        assertThat(db.number("SELECT sum(pending + retrying + held) FROM rowpost.queues"))
                .isZero();
    }

    private void assertTablesGoOn() {
        assertThat(db.lines("SELECT DISTINCT status FROM rowpost.events WHERE queue = 'main'"))
                .containsExactlyInAnyOrder(
                        "pending", "retrying", "failed", "held", "processed", "discarded", "superseded");
        assertThat(db.lines("SELECT DISTINCT op FROM rowpost.events"))
                .containsExactlyInAnyOrder("c", "u", "d", "r", "m");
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

    private void assertViewsGoOn() {
        assertThat(db.text("""
        SELECT (SELECT count(*) FROM rowpost._change), (SELECT sum(size) FROM rowpost._stale), pending - unbuilt, failed, rows_failed
        FROM rowpost.queues JOIN rowpost.backfills USING (queue) WHERE queue = 'views'""")).isEqualTo("2|3|2|2|1");
        MemorySink sink = MemorySink.stream();
        SteppedWorker worker = Workers.open(db, "views", sink);
        worker.drain();
        assertThat(sink.lines())
                .contains("u 3 built Ann 6 null", "u 4 stale Ann 6 null", "u 9 first Ben 6 null", "d 2");

        db.run("UPDATE book SET pages = 200 WHERE id = 1; INSERT INTO note VALUES ('5', 'restored')");
        worker.drain();
        worker.tidy();
        assertThat(sink.rows())
                .containsExactlyInAnyOrderElementsOf(db.session().rows("TABLE book_doc").stream()
                        .map(row -> String.join(" ", row))
                        .toList());
        assertThat(db.text("SELECT state, rows_failed FROM rowpost.backfills WHERE queue = 'views'"))
                .isEqualTo("done|0");
        assertThat(problemsOf("views")).singleElement().asString().contains("an error in a link");
    }

    private void assertReplayGoesOn() {
        assertThat(db.lines(
                        "SELECT status, replayed FROM rowpost.events WHERE queue = 'replay' AND key ->> 'id' = '2'"))
                .containsExactlyInAnyOrder("skipped|f", "pending|t");
        db.run("SELECT rowpost.requeue('replay')");
        MemorySink sink = MemorySink.stream();
        Workers.open(db, "replay", sink).drain();

        assertThat(sink.events().stream().sorted(Comparator.comparing(Event::keyText)))
                .map(event -> event.after().values() + " " + event.replayed() + " " + event.context())
                .containsExactly(
                        "[1, new] true {\"actor\":\"ann\"}",
                        "[1, paid] true {\"actor\":\"ann\"}",
                        "[1, sent] false \"plain text\"",
                        "[2, draft] true {\"actor\":\"ann\"}",
                        "[3, reject] false {\"actor\":\"ann\"}");
        assertThat(db.text("SELECT replaying FROM rowpost.queues WHERE queue = 'replay'"))
                .isEqualTo("f");
    }

    private void assertSchemaGoesOn() {
        String backfill = "SELECT state, rows_sent FROM rowpost.backfills WHERE queue = 'schema'";
        assertThat(db.text(backfill)).isEqualTo("running|2");
        assertThat(db.lines("SELECT last_error FROM rowpost.events WHERE queue = 'schema' AND status = 'retrying'"))
                .containsExactly("no parent");
        db.run("SELECT rowpost.requeue('schema')");
        MemorySink copy = MemorySink.copy();
        Workers.open(db, "schema", copy).drain();

        assertThat(copy.rows()).containsExactly("2 old", "4 old", "6 old", "8 old", "9 orphan");
        assertThat(db.text(backfill)).isEqualTo("done|4");
        db.run("CREATE TABLE shop.later (id int PRIMARY KEY)");
        assertThat(problemsOf("schema")).containsExactly("the table shop.later is neither captured nor excepted");
    }

    private void assertSafeDefaultsGoOn() {
        db.run("""
                ALTER TABLE visit ADD note text; INSERT INTO visit (id, name, note) VALUES (7, 'late', 'new');
                ALTER TABLE guest RENAME name TO title; ALTER TABLE guest RENAME passport TO name; INSERT INTO guest VALUES (2, 'Dr')""");
        MemorySink sink = MemorySink.stream();
        Workers.open(db, "defaults", sink).drain();

        assertThat(sink.lines())
                .containsExactlyInAnyOrder(
                        "u 1 third", "c 2", "c 7 late 2027-01-02 03:00:00+00 new", "u 7 late 2027-01-01");
        assertThat(db.lines("SELECT rowpost._retired_producers('defaults')")).hasSize(1);
    }

    @Test
    void theChangelogsStatementsSwitchOldCapturesToAlways() throws IOException {
        restore(2);
        Migrator.migrate(db.dataSource());
        db.run("ALTER TABLE products DROP cost");
        String options =
                "SELECT to_jsonb(c) - 'always' FROM rowpost.captures c UNION ALL SELECT to_jsonb(l) FROM rowpost.links l ORDER BY 1";
        List<String> before = db.lines(options);
        assertThat(db.number("SELECT count(*) FROM rowpost.captures WHERE NOT always"))
                .isEqualTo(4);

        Pattern.compile("(?s)```sql\n(.*?)```")
                .matcher(Files.readString(Path.of("CHANGELOG.md")))
                .results()
                .forEach(block -> db.run(block.group(1)));

        assertThat(db.lines("SELECT DISTINCT always, enabled FROM rowpost.captures"))
                .containsExactly("t|t");
        assertThat(db.lines(options)).isEqualTo(before);
        db.run("SELECT rowpost.capture('replay', 'orders')");
    }

    /** A function that a migration forgets to drop would stay, and could make a call of its successor ambiguous. */
    @ParameterizedTest
    @MethodSource("versions")
    void anUpgradeLeavesTheFunctionsOfANewInstallation(int version) throws IOException {
        String functions = """
        SELECT proname, pg_get_function_arguments(oid), pg_get_function_result(oid) FROM pg_proc
        WHERE pronamespace = 'rowpost'::regnamespace AND proname !~ '_[0-9]+$'""";
        restore(version);

        Migrator.migrate(db.dataSource());

        assertThat(db.lines(functions))
                .containsExactlyInAnyOrderElementsOf(
                        db.closeLater(TestDatabase.migrated()).lines(functions));
    }

    @Test
    void aDestructiveMigrationIsNoticed() throws IOException {
        restore(SchemaVersion.CURRENT);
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
        CompletableFuture<Integer> written = inBackground(() -> {
            int rows = 0;
            while (writing.get()) {
                writer.run("INSERT INTO t VALUES (?)", ++rows);
            }
            return rows;
        });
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

    /** A claim that waits for its lanes must hold no other lock, or the migration could not alter {@code _queue}. */
    @Test
    void aMigrationThatLocksTheLanesFirstSucceedsAtOnceBetweenTwoClaims() {
        Migrator.migrate(db.dataSource());
        db.run("CREATE TABLE t (id int PRIMARY KEY); SELECT rowpost.create_queue('q'), rowpost.capture('q', 't')");
        CompletableFuture<Void> sinkAnswers = new CompletableFuture<>();
        db.closeLater(() -> sinkAnswers.complete(null));
        SteppedWorker slow = Workers.open(db, "q", Sinks.of(event -> {
            received.add(event);
            sinkAnswers.get();
        }));
        SteppedWorker next = worker("q");
        next.pass();
        db.run("INSERT INTO t VALUES (1)");
        CompletableFuture<Integer> firstClaim = inBackground(slow::pass);
        await().until(() -> !received.isEmpty());

        CompletableFuture<Migrator.Result> upgrade = inBackground(NextRelease.migrator(db, Duration.ZERO)::upgrade);
        await().until(() -> waitingForLanes() == 1);
        db.run("INSERT INTO t VALUES (2)");
        CompletableFuture<Integer> secondClaim = inBackground(next::pass);
        await().until(() -> waitingForLanes() == 2);
        sinkAnswers.complete(null);

        assertThat(upgrade.join().after()).isEqualTo(NextRelease.VERSION);
        assertThat(firstClaim.join() + secondClaim.join()).isEqualTo(2);
        assertThat(received).map(Event::keyText).containsExactly("1", "2");
    }

    private long waitingForLanes() {
        return db.number("""
                SELECT count(*) FROM pg_locks JOIN pg_database d ON d.oid = database
                WHERE datname = current_database() AND relation = 'rowpost._lane_1'::regclass AND NOT granted""");
    }

    private void restore(int version) throws IOException {
        try (Session session = db.session()) {
            session.run(Files.readString(StoredState.dumpOf(version)));
        }
    }

    /** The rows that a view has lost or gained. Later releases may add columns, and ages and sizes change. */
    private List<String> differences() {
        db.run("SET TimeZone = 'UTC'");
        return db.lines("SELECT tablename FROM pg_tables WHERE schemaname = 'expected'").stream()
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

    private List<String> problemsOf(String queue) {
        return db.lines("SELECT problem FROM rowpost.problems WHERE queue = ?", queue);
    }

    private SteppedWorker worker(String queue) {
        return Workers.open(db, queue, Sinks.of(received::add));
    }
}
