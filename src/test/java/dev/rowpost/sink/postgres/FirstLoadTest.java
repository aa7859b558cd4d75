package dev.rowpost.sink.postgres;

import static dev.rowpost.testing.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import dev.rowpost.worker.SteppedWorker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A backfill that goes past the queue. A trigger in the target stops the load at a chosen row, and logs each write. */
class FirstLoadTest {
    private static final String ITEMS = "CREATE TABLE items (id int PRIMARY KEY, name text)";

    @AutoClose
    private final TestDatabase source = TestDatabase.migrated().run(ITEMS + """
            ; INSERT INTO items SELECT n, nullif(E'a\\t\\\\N\\n' || n, E'a\\t\\\\N\\n9') FROM generate_series(1, 100) n;
            SELECT rowpost.create_queue('q'); SELECT rowpost.capture('q', 'items'); SELECT rowpost.backfill('q')""");

    @AutoClose
    private final TestDatabase copy = TestDatabase.empty().run(ITEMS + """
            ; CREATE TABLE written (n serial, id int, name text);
            CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                PERFORM pg_advisory_xact_lock_shared(NEW.id); INSERT INTO written (id, name) VALUES (NEW.id, NEW.name); RETURN NEW; END $$;
            CREATE TRIGGER note BEFORE INSERT OR UPDATE ON items FOR EACH ROW EXECUTE FUNCTION note()""");

    private SteppedWorker worker() {
        String role = TestServer.get().createRole("worker");
        source.run("SELECT rowpost.grant_access(?, 'worker')", role);
        return source.closeLater(Workers.open(
                source.pool(role), "q", Workers.sink(Map.of("type", "postgres", "url", copy.url())), Map.of()));
    }

    private CompletableFuture<?> stopAtRow50(SteppedWorker worker) {
        copy.run("SELECT pg_advisory_lock(50)");
        CompletableFuture<?> load = inBackground(worker::pass);
        await().until(() -> copy.number(
                        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'")
                == 1);
        return load.handle((result, error) -> true);
    }

    private void finish(SteppedWorker worker) {
        await().pollInterval(Duration.ofMillis(1))
                .until(() -> worker.drain() == 0
                        && source.lines("SELECT DISTINCT state FROM rowpost.backfills")
                                .equals(List.of("done")));
        assertThat(copy.lines("SELECT t::text FROM items t ORDER BY id"))
                .isEqualTo(source.lines("SELECT t::text FROM items t ORDER BY id"));
    }

    private List<String> queuedByBackfill() {
        return source.lines("SELECT key->>'id' FROM rowpost.events WHERE op = 'r' ORDER BY id");
    }

    @Test
    void writesNoEventAndLeavesARepairToVerify() {
        source.run(
                "SELECT rowpost.alter_queue('q', repair => 'off'), rowpost.purge('q'); SELECT rowpost.backfill('q')");
        SteppedWorker worker = worker();
        worker.drain();
        worker.drain();

        assertThat(copy.lines("SELECT t::text FROM items t ORDER BY id"))
                .isEqualTo(source.lines("SELECT t::text FROM items t ORDER BY id"));
        assertThat(queuedByBackfill()).isEmpty();
        assertThat(source.text("SELECT state, rows_sent FROM rowpost.backfills ORDER BY id DESC"))
                .isEqualTo("done|100");
        assertThat(source.lines("SELECT problem FROM rowpost.problems"))
                .singleElement()
                .asString()
                .contains("needs repair");
    }

    @Test
    void aFilterHoldsAndParentsComeFirstEvenIfOnlyAPartitionRefersToThem() {
        String tables = """
                CREATE TABLE a_child (id int PRIMARY KEY, parent int) PARTITION BY HASH (id); CREATE TABLE b_parent (id int PRIMARY KEY);
                CREATE TABLE part PARTITION OF a_child (FOREIGN KEY (parent) REFERENCES b_parent) FOR VALUES WITH (MODULUS 1, REMAINDER 0)""";
        copy.run(tables);
        source.run(tables + """
                ; INSERT INTO b_parent VALUES (1), (2); INSERT INTO a_child VALUES (1, 1), (2, 2);
                SELECT rowpost.cancel_backfill(id) FROM rowpost.backfills; SELECT rowpost.capture_schema('q', 'public');
                SELECT rowpost.backfill('q', filter => 'id = 2')""");
        worker().drain();

        assertThat(copy.lines("SELECT id FROM a_child UNION ALL TABLE b_parent UNION ALL SELECT id FROM items"))
                .containsExactly("2", "2", "2");
        assertThat(queuedByBackfill()).isEmpty();
    }

    @Test
    void queuesOnlyTheRowsThatHaveAnEventOrAreInTheCopy() {
        copy.run("INSERT INTO items VALUES (7, 'stale')");
        source.run("UPDATE items SET name = 'first' WHERE id = 3").run("UPDATE items SET name = 'second' WHERE id = 3");

        finish(worker());

        assertThat(queuedByBackfill()).containsExactlyInAnyOrder("3", "7");
        assertThat(copy.lines("SELECT name FROM written WHERE id = 3")).containsExactly("second");
    }

    @Test
    void aWriterThatCommitsDuringOrAfterTheChunkWins() {
        Session early = source.session()
                .run("BEGIN; UPDATE items SET name = 'early' WHERE id = 60; DELETE FROM items WHERE id = 61");
        Session late = source.session()
                .run("BEGIN; UPDATE items SET name = 'late' WHERE id = 70; DELETE FROM items WHERE id = 71");
        SteppedWorker worker = worker();
        CompletableFuture<?> load = stopAtRow50(worker);

        early.run("COMMIT");
        CompletableFuture<?> other = inBackground(worker()::pass);
        await().until(() -> source.number(
                        "SELECT count(*) FROM pg_locks WHERE relation = 'rowpost._lane_1'::regclass AND NOT granted"
                                + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())")
                > 0);
        copy.run("SELECT pg_advisory_unlock(50)");
        CompletableFuture.allOf(load, other).join();
        late.run("COMMIT");

        finish(worker);
        assertThat(copy.lines("SELECT name FROM written WHERE id = 60 ORDER BY n"))
                .hasSize(2)
                .endsWith("early");
    }

    @Test
    void aLoadThatLostItsLanesCommitsNothing() {
        CompletableFuture<?> stale = stopAtRow50(worker());
        source.superuser()
                .run(
                        "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = current_database() AND application_name LIKE 'rowpost claim%'");
        source.run("DELETE FROM items WHERE id = 1");
        copy.run("SELECT pg_advisory_unlock(50)");
        stale.join();
        assertThat(copy.lines("SELECT FROM items WHERE id = 1")).isEmpty();

        finish(worker());
    }

    @Test
    void aChunkWhosePositionWasNotSavedIsSentAgain() {
        SteppedWorker worker = worker();
        Session blocker = source.session().run("BEGIN; SELECT FROM rowpost._backfill FOR UPDATE");
        worker.pass();
        assertThat(copy.number("SELECT count(*) FROM items")).isEqualTo(100);
        assertThat(source.text("SELECT state, rows_sent FROM rowpost.backfills"))
                .isEqualTo("running|0");
        blocker.run("ROLLBACK");

        finish(worker);
    }

    @Test
    void aStoppedLoadKeepsNoLockOnTheTableAndNoticesDdl() {
        SteppedWorker worker = worker();
        CompletableFuture<?> load = stopAtRow50(worker);

        source.run(
                "BEGIN; SET LOCAL lock_timeout = '5s'; ALTER TABLE items ALTER name TYPE text USING upper(name); COMMIT");
        copy.run("SELECT pg_advisory_unlock(50)");
        load.join();

        finish(worker);
    }

    @Test
    void keepsANullThatIsOlderThanItsColumnsConstraint() {
        assumeTrue(source.version() >= 18, "NOT NULL can't be NOT VALID before 18");
        source.run("ALTER TABLE items ADD NOT NULL name NOT VALID");

        finish(worker());

        assertThat(copy.lines("SELECT id FROM items WHERE name IS NULL")).containsExactly("9");
        assertThat(queuedByBackfill()).isEmpty();
    }

    @Test
    void aRowThatTheTargetRefusesFailsAlone() {
        copy.run("ALTER TABLE items ADD CHECK (id <> 13)");
        SteppedWorker worker = worker();
        worker.drain();

        assertThat(copy.number("SELECT count(*) FROM items")).isEqualTo(99);
        assertThat(source.lines("SELECT key->>'id' FROM rowpost.events WHERE status = 'failed'"))
                .containsExactly("13");
    }
}
