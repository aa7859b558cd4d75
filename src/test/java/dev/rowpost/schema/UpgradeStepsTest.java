package dev.rowpost.schema;

import static dev.rowpost.testing.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.Event;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The upgrade from versions 1 and 2, while the application writes. */
class UpgradeStepsTest {
    /** The steps that lock out writers. Each changes only the catalog and a few rows. */
    private static final Set<String> BRIEF = Set.of("add_columns", "add_queue_columns", "drop_queue_columns", "finish");

    @AutoClose
    private final TestDatabase db = TestDatabase.empty();

    private final StoredDatabase stored = new StoredDatabase(db);
    private final List<String> written = new ArrayList<>();

    /** Each step runs on a connection of its own, and is rolled back once, as if {@code migrate} were killed. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void writesWorkBetweenAllStepsAndDuringTheLongOnes(int version) throws IOException, SQLException {
        restoreWithQueue(version);
        if (version >= 2) {
            db.run(
                    "SELECT rowpost.create_queue('v'); CREATE VIEW v AS TABLE t; SELECT rowpost.capture_view('v', 'v', '{id}')");
        }
        // A restore can leave the pointer at a sealed segment, or at none. The old triggers then write to the parent
        // table.
        db.run("""
                SELECT rowpost._seal_segment(q, format('rowpost._pending_%s_1', id)::regclass) FROM rowpost._queue q WHERE name = 'q';
                SELECT setval('rowpost._pointer_' || id, ?) FROM rowpost._queue WHERE name = 'q'""", version == 1 ? 1 : 9);
        Session writer = db.session().run("SET lock_timeout = 1");

        for (String step = "start"; step != null; ) {
            String next = null;
            for (boolean commit : List.of(false, true)) {
                try (MigrationTransaction transaction = new MigrationTransaction(db.dataSource())) {
                    transaction.begin();
                    next = new Upgrade(Release.CURRENT, transaction).advance().nextStep();
                    if (commit) {
                        transaction.commit();
                    } else if (!BRIEF.contains(step)) {
                        writeInEveryWay(writer, version);
                    }
                }
            }
            step = next;
            writeInEveryWay(writer, version);
            stored.skipTheWaitForWorkers();
            if (step != null) {
                assertThatThrownBy(() -> SchemaVersion.require(writer.connection()))
                        .hasMessageContainingAll("unfinished", "rowpost migrate");
            }
        }

        assertThat(deliver().stream().map(event -> describe(event, version)))
                .containsExactlyInAnyOrderElementsOf(written);
        assertThat(db.lines("SELECT problem FROM rowpost.problems WHERE queue IN ('q', 'v')"))
                .allMatch(problem -> !problem.contains("could not be captured"));
    }

    /** The usual and the unusual path of the trigger, {@code emit}, and a {@code TRUNCATE} that notes a need for repair. */
    private void writeInEveryWay(Session writer, int version) {
        int n = written.size();
        writer.run("""
                BEGIN ISOLATION LEVEL REPEATABLE READ; SET LOCAL rowpost.context = '%1$s';
                INSERT INTO t VALUES (%1$s, 'a'); UPDATE t SET name = 'b'; UPDATE t SET id = id + 1; TRUNCATE t;
                SELECT rowpost.emit('q', 'note', '%1$s', '{}'); COMMIT""".formatted(n));
        List.of(
                        "c " + n + " null",
                        "u " + n + " a",
                        "d " + n + " b",
                        "c " + (n + 1) + " null",
                        "d " + (n + 1) + " b",
                        "m " + n + " null")
                .forEach(event -> written.add(event + (version == 1 ? "" : " " + n)));
    }

    /** Version 1 has no contexts. */
    private static String describe(Event event, int version) {
        return event.op().code() + " " + event.keyText() + " "
                + (event.before() == null ? null : event.before().get("name"))
                + (version == 1 ? "" : " " + event.context());
    }

    @Test
    void aWriteThatIsStillInTheOldTriggerIsAwaitedAndConverted() throws IOException {
        restoreWithQueue(2);
        db.run("INSERT INTO t VALUES (1, 'a')");
        db.run(db.text("SELECT DISTINCT pg_get_functiondef(tgfoid) FROM pg_trigger WHERE tgrelid = 't'::regclass")
                .replaceFirst("\nBEGIN\n", "\nBEGIN PERFORM pg_advisory_xact_lock(1);\n"));
        Session gate = db.session().run("SELECT pg_advisory_lock(1)");
        Session writer = db.session().run("SET rowpost.context = '7'");
        String pid = writer.text("SELECT pg_backend_pid()");
        CompletableFuture<Session> write = inBackground(() -> writer.run("UPDATE t SET id = 2"));
        awaitWaiters(1);

        stored.advanceTo("await_transactions");
        assertThatThrownBy(stored.impatient()::upgrade).hasMessageContainingAll("unfinished", pid, "migrate again");
        assertThatThrownBy(() -> db.run("SELECT rowpost.requeue('main')")).hasMessageContaining("unfinished");
        gate.run("SELECT pg_advisory_unlock(1)");
        write.join();

        assertThat(stored.upgrade().before()).isEqualTo(2);
        assertThat(deliver())
                .map(event -> describe(event, 2) + " " + event.json().contains("\"name\":\"a\""))
                .containsExactlyInAnyOrder("c 1 null null true", "d 1 a 7 true", "c 2 null 7 true");
    }

    /** The first is the lock of pg_dump. */
    @ParameterizedTest
    @ValueSource(strings = {"TABLE rowpost._pending_1", "INSERT INTO products VALUES (100, 'open', 1)"})
    void aStepGivesWayToWritersWhileALongTransactionIsOpen(String statement) throws IOException {
        stored.restore(2);
        stored.advanceTo("add_queue_columns");
        Session open = db.session().run("BEGIN; " + statement);
        CompletableFuture<Migrator.Result> upgrade = inBackground(stored::upgrade);
        awaitWaiters(1);

        // This queues behind the step's request, and would wait for the open transaction if that request stayed.
        db.run("INSERT INTO products VALUES (101, 'behind', 1)");
        assertThat(upgrade).isNotDone();

        open.run("COMMIT");
        assertThat(upgrade.join().after()).isEqualTo(SchemaVersion.CURRENT);
    }

    @Test
    void anUpgradeThatMeetsADumpChangesNothing() throws IOException {
        stored.restore(1);
        db.session().run("BEGIN; TABLE rowpost._pending");

        assertThatThrownBy(stored.impatient()::upgrade).hasMessageContainingAll("rolled back", "pg_stat_activity");
        assertThat(db.text("SELECT version, oldest_worker FROM rowpost._installation"))
                .isEqualTo("1|1");
    }

    @Test
    void theUpgradeWaitsWhileAnOldWorkerPolls() throws IOException {
        stored.restore(2);
        stored.advanceTo("await_workers");
        stored.skipTheWaitForWorkers();

        assertThatThrownBy(() -> db.run("SELECT rowpost._unbuilt_queues('{1}')"))
                .hasMessageContaining("no longer serves this release");
        assertThat(db.number("SELECT last_value FROM rowpost._old_worker_seen")).isGreaterThan(1);
        db.run("SELECT setval('rowpost._old_worker_seen', last_value + 3600000) FROM rowpost._old_worker_seen");
        assertThatThrownBy(stored.impatient()::upgrade).hasMessageContaining("workers of the old release");
        assertThatThrownBy(() -> db.run("SELECT rowpost.create_queue('late')")).hasMessageContaining("unfinished");
    }

    @Test
    void aLargeTableIsConvertedInPartsAndAgainAfterARewrite() throws IOException {
        restoreWithQueue(2);
        db.run("""
                SET LOCAL rowpost.context = '%s';
                INSERT INTO t SELECT generate_series(1, 2100)""".formatted("x".repeat(7000)));
        String converted = "SELECT count(*) FROM rowpost.events WHERE queue = 'q' AND length(context #>> '{}') = 7000";
        stored.advanceTo("convert_events");
        while (db.number(converted) == 0) {
            stored.impatient().advance();
        }
        assertThat(db.number(converted)).isLessThan(2100);

        db.run("CLUSTER rowpost._pending_6_1 USING _pending_6_1_pkey");
        stored.upgrade();

        assertThat(db.number(converted)).isEqualTo(2100);
    }

    /** A dump that begins now may read a view's sequence after the janitor has moved it. */
    @Test
    void theFirstPartOfEachViewIsOpen() throws IOException {
        stored.restore(2);

        stored.upgrade();

        assertThat(db.lines("SELECT capture_id, part FROM rowpost._open_view_part"))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(db.lines("SELECT capture_id, 1 FROM rowpost._view"));
    }

    @Test
    void aDatabaseWithNoQueueIsUpgraded() throws IOException {
        stored.restore(2);
        db.run(
                "SELECT rowpost.drop_queue(queue, force => true) FROM unnest(ARRAY(SELECT name FROM rowpost._queue)) queue");

        assertThat(stored.upgrade().after()).isEqualTo(SchemaVersion.CURRENT);
    }

    /** Version 2 moved events from the parked table to the pending one, some with attempts and some without. */
    @Test
    void eventsThatWereOnceParkedKeepTheirOrder() throws IOException {
        restoreWithQueue(2);
        db.run("""
                INSERT INTO t VALUES (1, 'a'), (2, 'a');
                UPDATE t SET name = 'b'; UPDATE t SET name = 'c';
                UPDATE rowpost._pending_6 SET attempts = 0 WHERE image -> 'name' = 'b';
                WITH moved AS (DELETE FROM rowpost._pending_6 WHERE key -> 'id' = '2' AND op = 'c' RETURNING *)
                INSERT INTO rowpost._parked_6 SELECT *, 'failed', NULL, false FROM moved""");

        stored.upgrade();

        assertThat(deliver())
                .map(event -> event.after().values().toString())
                .containsExactly("[1, a]", "[1, b]", "[1, c]");
        db.run("SELECT rowpost.requeue('q')");
        assertThat(deliver())
                .map(event -> event.after().values().toString())
                .containsExactly("[2, a]", "[2, b]", "[2, c]");
    }

    /** History has no key, and a published table with no key refuses an UPDATE. */
    @Test
    void aPublishedDatabaseIsUpgraded() throws IOException {
        stored.restore(2);
        db.superuser().run("CREATE PUBLICATION everything FOR ALL TABLES");

        stored.upgrade();

        assertThat(stored.differences()).isEmpty();
    }

    private void restoreWithQueue(int version) throws IOException {
        stored.restore(version);
        db.run("""
                CREATE TABLE t (id int PRIMARY KEY, name text, secret text);
                SELECT rowpost.create_queue('q'), rowpost.capture('q', 't', columns => '{name}')""");
    }

    private List<Event> deliver() {
        MemorySink sink = MemorySink.stream();
        Workers.open(db, "q", sink).drain();
        return sink.events();
    }

    private void awaitWaiters(int sessions) {
        await().pollInterval(Duration.ofMillis(10))
                .until(
                        () -> sessions
                                == db.number(
                                        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"));
    }
}
