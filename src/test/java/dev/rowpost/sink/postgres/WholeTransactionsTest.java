package dev.rowpost.sink.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.Sink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import dev.rowpost.worker.SteppedWorker;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A reader of the copy sees a source transaction whole or not at all. Each pass of a worker is one commit in the copy. */
class WholeTransactionsTest {
    private static final String TABLES = """
            CREATE TABLE orders (id int PRIMARY KEY, note text);
            CREATE TABLE lines (id int PRIMARY KEY, order_id int REFERENCES orders DEFERRABLE INITIALLY DEFERRED)""";
    private static final String COUNTS = "SELECT (SELECT count(*) FROM orders), (SELECT count(*) FROM lines)";
    private static final String UNDELIVERED = "SELECT status, attempts, count(*) FROM rowpost.events"
            + " WHERE status NOT IN ('processed', 'superseded') GROUP BY 1, 2 ORDER BY 1, 2";

    @AutoClose
    private final TestDatabase source = TestDatabase.migrated()
            .run(TABLES)
            .run("SELECT rowpost.create_queue('q'), rowpost.capture('q', 'orders'), rowpost.capture('q', 'lines')");

    @AutoClose
    private final TestDatabase copy = TestDatabase.empty().run(TABLES);

    @Test
    void aTransactionOfManyBatchesShowsItsProgressAndThenAllItsRows() {
        onOrder(900, "PERFORM pg_advisory_xact_lock_shared(7)");
        copy.run("SELECT pg_advisory_lock(7)");
        source.run("BEGIN;" + orders(1, 1000) + lines(1, 1000) + "COMMIT")
                .run("UPDATE rowpost._pending_1 SET captured_at = captured_at - interval '1 min'");
        CompletableFuture<Integer> applier = CompletableFuture.supplyAsync(worker(100)::pass);

        await().untilAsserted(() -> assertThat(source.lines("SELECT applied, applying FROM rowpost.queues"))
                .containsExactly("850|2000"));
        assertThat(copy.lines(COUNTS)).containsExactly("0|0");
        assertThat(worker(100).pass()).as("another worker stands by").isZero();
        assertThat(source.problems()).isEmpty();

        copy.run("SELECT pg_advisory_unlock(7)");
        assertThat(applier.join()).isEqualTo(2000);
        assertThat(copy.lines(COUNTS)).containsExactly("1000|1000");
        assertThat(source.number("SELECT count(applying) FROM rowpost.queues")).isZero();
    }

    @Test
    void aBadRowStopsOnlyItsKeyAndProblemsSaysThatItsTransactionIsIncomplete() {
        copy.run("ALTER TABLE orders ADD CONSTRAINT unlucky CHECK (id <> 313)");
        source.run(orders(1, 500));
        worker(100).pass();

        assertThat(copy.lines(COUNTS)).containsExactly("499|0");
        assertThat(source.lines(UNDELIVERED)).containsExactly("failed|1|1");
        assertThat(source.problems()).singleElement().asString().contains("unlucky", "a transaction is incomplete");
    }

    @Test
    void anOutageInALaterBatchUndoesTheEarlierOnesAndSpendsNoAttempt() {
        onOrder(400, "RAISE disk_full");
        source.run(orders(1, 500));
        SteppedWorker worker = worker(100);
        assertThat(worker.pass()).isZero();
        assertThat(worker.pass()).isZero();

        assertThat(worker.breakerState("q")).isEqualTo("open");
        assertThat(copy.lines(COUNTS)).containsExactly("0|0");
        assertThat(source.lines(UNDELIVERED)).containsExactly("pending|0|500");

        copy.run("DROP FUNCTION on_order CASCADE");
        assertThat(worker.pass()).isEqualTo(500);
        assertThat(source.problems()).isEmpty();
    }

    @Test
    void aLastingOutageLeavesNoMoreHistoryOnDisk() {
        String size = "SELECT pg_relation_size('rowpost._history_1_1')";
        onOrder(400, "RAISE disk_full");
        source.run(orders(1, 500));
        SteppedWorker worker = worker(100);
        worker.pass();
        worker.pass();
        long before = source.number(size);
        worker.pass();
        worker.pass();
        assertThat(source.number(size)).isPositive().isEqualTo(before);

        copy.run("DROP FUNCTION on_order CASCADE");
        worker.pass();
        assertThat(source.number("SELECT count(*) FROM rowpost.events WHERE status = 'processed'"))
                .isEqualTo(500);
    }

    @Test
    void aRowThatAlwaysDeadlocksStopsOnlyItsKey() {
        onOrder(400, "RAISE deadlock_detected");
        source.run(orders(1, 500));
        worker(100).pass();

        assertThat(copy.lines(COUNTS)).containsExactly("499|0");
        assertThat(source.lines("SELECT key ->> 'id' FROM rowpost.events WHERE status = 'retrying'"))
                .containsExactly("400");
    }

    @Test
    void aRunOfFailingKeysDoesNotKeepTheOthersWaiting() {
        onOrder(400, "RAISE serialization_failure");
        copy.run(
                "CREATE TRIGGER first BEFORE INSERT ON orders FOR EACH ROW WHEN (NEW.id <= 12) EXECUTE FUNCTION on_order()");
        source.run(orders(1, 20));
        SteppedWorker worker = worker(100);
        assertThat(worker.pass()).as("it looks like an outage").isZero();
        worker.pass();

        assertThat(copy.lines(COUNTS)).containsExactly("8|0");
        assertThat(worker.breakerState("q")).isEqualTo("closed");
    }

    @Test
    void aBackfillOfAnotherTableLeavesTransactionsWhole() {
        String audit = "CREATE TABLE audit (id int PRIMARY KEY)";
        copy.run(audit);
        source.run(audit + "; INSERT INTO audit VALUES (1)")
                .run("SELECT rowpost.capture('q', 'audit')")
                .run("SELECT rowpost.backfill('q', 'audit')")
                .run("BEGIN;" + lines(1, 500) + orders(1, 500) + "COMMIT");
        source.session().run("BEGIN; LOCK TABLE audit");
        worker(100).pass();

        assertThat(source.text("SELECT state FROM rowpost.backfills")).isEqualTo("running");
        assertThat(copy.lines(COUNTS)).containsExactly("500|500");
    }

    @Test
    void aDeadlockInALaterBatchStartsTheTransactionOver() {
        copy.run("CREATE SEQUENCE tries");
        onOrder(400, "IF nextval('tries') = 1 THEN RAISE deadlock_detected; END IF");
        source.run(orders(1, 500));

        assertThat(worker(100).pass()).isEqualTo(500);
        assertThat(copy.lines(COUNTS)).containsExactly("500|0");
    }

    @Test
    void rowsThatComeManyBatchesBeforeTheirParentsArriveWithThem() {
        source.run("BEGIN;" + lines(1, 500) + orders(1, 500) + "COMMIT");
        String role = TestServer.get().createRole("worker");
        source.run("SELECT rowpost.grant_access(?, 'worker', 'q')", role);
        source.closeLater(Workers.open(source.pool(role), "q", sink(false), Map.of("batch_size", 100)))
                .pass();

        assertThat(copy.lines(COUNTS)).containsExactly("500|500");
        assertThat(source.lines(UNDELIVERED)).isEmpty();
    }

    @Test
    void aDeferredForeignKeyThatNeedsALaterTransactionWaitsForIt() {
        allowACutAnywhere();
        Session early = source.session().run("BEGIN;" + orders(100, 150) + lines(1, 1));
        source.run(orders(200, 250)).run(orders(1, 1)).run(orders(300, 900));
        early.run("COMMIT");
        worker(4).pass();

        assertThat(copy.lines("TABLE lines")).containsExactly("1|1");
        assertThat(copy.number("SELECT count(*) FROM orders WHERE id BETWEEN 100 AND 150"))
                .isEqualTo(51);
    }

    @Test
    void aTableThatIsCreatedForALaterBatchArrivesWithTheEarlierOnes() {
        copy.run("DROP TABLE lines");
        source.run("BEGIN;" + orders(1, 500) + lines(1, 500) + "COMMIT");

        assertThat(Workers.open(source, "q", sink(true), Map.of("batch_size", 100))
                        .pass())
                .isEqualTo(1000);
        assertThat(copy.lines(COUNTS)).containsExactly("500|500");
    }

    @Test
    void aTransactionWaitsWhileAReaderKeepsOneOfItsCopiesFromBeingAltered() {
        SteppedWorker worker = Workers.open(source, "q", sink(true));
        source.run(orders(1, 1));
        worker.drain();
        Session report = copy.session().run("BEGIN; TABLE lines");
        source.run("ALTER TABLE lines ADD note text").run("BEGIN;" + orders(2, 2) + lines(2, 2) + "COMMIT");
        await().pollInSameThread().untilAsserted(() -> {
            worker.pass();
            assertThat(source.problems()).anyMatch(problem -> problem.contains("holds a lock"));
        });
        assertThat(copy.number("SELECT count(*) FROM orders")).isOne();

        report.run("COMMIT");
        await().pollInSameThread().until(() -> worker.pass() > 0);
        assertThat(copy.lines(COUNTS)).containsExactly("2|1");
    }

    @Test
    void aTransactionThatCommitsAfterThePlanWaitsForTheNextOne() {
        allowACutAnywhere();
        Session late = source.session().run("BEGIN;" + orders(1, 1));
        source.run(orders(100, 149)).run(orders(200, 249)).run(orders(300, 349));
        SteppedWorker worker = worker(4).withStoppedClock();
        assertThat(worker.pass()).isEqualTo(50);

        late.run(lines(1, 1) + "COMMIT");
        assertThat(worker.pass()).isEqualTo(100);
        assertThat(copy.lines(COUNTS)).containsExactly("150|0");
        assertThat(worker.pass()).isEqualTo(2);
    }

    @Test
    void aRestoredEventIsNotTakenForPartOfALaterTransactionWithItsTxid() {
        allowACutAnywhere();
        source.run("INSERT INTO orders VALUES (1, 'restored')");
        Session restore = source.session().run("BEGIN; SELECT txid_current()");
        Session later = source.session().run("BEGIN");
        restore.run("UPDATE rowpost._pending_1 SET txid = ?", later.number("SELECT txid_current()"))
                .run("COMMIT");
        source.run("BEGIN; UPDATE orders SET note = 'newer';" + orders(100, 149) + "COMMIT");
        later.run(orders(200, 249) + "COMMIT");
        worker(4).drain();

        assertThat(copy.text("SELECT note FROM orders WHERE id = 1")).isEqualTo("newer");
    }

    @Test
    void whatIsWrittenWhileABacklogDrainsIsCutToo() {
        allowACutAnywhere();
        source.run(orders(1, 100)).run(orders(101, 200));
        assertThat(worker(10).pass()).isEqualTo(100);
        source.run(orders(201, 300)).run(orders(301, 400)).run(orders(401, 500));

        assertThat(worker(10).pass()).as("the backlog's last cut").isEqualTo(100);
        assertThat(worker(10).pass()).isEqualTo(100);
    }

    @Test
    void aRestoredCutIsPlannedAgain() {
        allowACutAnywhere();
        source.run(orders(100, 149));
        Session open = source.session().run("BEGIN;" + orders(1, 1));
        source.run(orders(200, 249));
        open.run(orders(300, 349) + "COMMIT");
        source.run("SELECT rowpost._plan_cuts('q', 60)")
                .run("UPDATE rowpost._cut SET left_out = '{}' WHERE NOT is_open");
        worker(4).pass();

        assertThat(copy.lines(COUNTS)).containsExactly("100|0");
    }

    @Test
    void aBackfilledRowKeepsItsPlaceWhateverElseItsTransactionWrites() {
        source.run(orders(1, 1));
        worker(4).drain();
        source.run("SELECT rowpost.backfill('q', 'orders')");
        allowACutAnywhere();
        Session chunk = source.session().run("BEGIN; SELECT rowpost._backfill_step('q', 100, true)");
        source.run("BEGIN; UPDATE orders SET note = 'newer';" + orders(100, 149) + "COMMIT");
        chunk.run(orders(200, 249) + "COMMIT");
        assertThat(source.number("SELECT count(*) FROM rowpost.events WHERE op = 'r'"))
                .isOne();
        worker(4).drain();

        assertThat(copy.text("SELECT note FROM orders WHERE id = 1")).isEqualTo("newer");
    }

    @Test
    void aPlanFindsTheEventsThatAreWrittenDuringADump() {
        source.session().run("BEGIN; LOCK TABLE rowpost._pending_1 IN ACCESS SHARE MODE");
        SteppedWorker worker = worker(100);
        source.run("INSERT INTO orders SELECT n, repeat('x', 4000) FROM generate_series(1, 100) n");
        worker.drain();
        worker.tidy();
        assertThat(source.text("SELECT sealed_slots FROM rowpost._seal")).isEqualTo("{1}");

        source.run("BEGIN;" + orders(101, 300))
                .run("SELECT rowpost._open_part(q, 500, 0) FROM rowpost._queue q")
                .run(lines(1, 300) + "COMMIT");
        assertThat(source.number("SELECT count(part) FROM ONLY rowpost._pending_1"))
                .isPositive();
        assertThat(worker.pass()).isEqualTo(500);
    }

    /** A new queue's first claim takes a thousand events at least. */
    private void allowACutAnywhere() {
        source.run("UPDATE rowpost._cut SET last_id = 0");
    }

    private void onOrder(int id, String statement) {
        copy.run("""
                CREATE FUNCTION on_order() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN %s; RETURN NEW; END$$;
                CREATE TRIGGER on_order BEFORE INSERT ON orders FOR EACH ROW WHEN (NEW.id = %s) EXECUTE FUNCTION on_order()
                """.formatted(statement, id));
    }

    private static String orders(int first, int last) {
        return "INSERT INTO orders SELECT generate_series(%s, %s);".formatted(first, last);
    }

    private static String lines(int first, int last) {
        return "INSERT INTO lines SELECT n, n FROM generate_series(%s, %s) n;".formatted(first, last);
    }

    private Sink sink(boolean createTables) {
        return Workers.sink(Map.of("type", "postgres", "url", copy.url(), "create_tables", createTables));
    }

    private SteppedWorker worker(int batchSize) {
        return Workers.open(source, "q", sink(false), Map.of("batch_size", batchSize));
    }
}
