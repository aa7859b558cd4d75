package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.Outcome;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import dev.rowpost.worker.SteppedWorker;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Key 1 has a failed event (1) with two held behind it (2, 3), and key 2 a failed one (4). */
class OperatorTest {
    @AutoClose
    private final TestDatabase db = TestDatabase.migrated()
            .run("CREATE TABLE t (id int PRIMARY KEY, v text)")
            .run("SELECT rowpost.create_queue('q', lanes => 1), rowpost.capture('q', 't')");

    private final MemorySink sink = MemorySink.stream().refusing("bad", Outcome.rejected("mapping error"));
    private final SteppedWorker worker = Workers.open(db, "q", sink);

    @BeforeEach
    void park() {
        db.run("INSERT INTO t VALUES (1, 'bad')").run("UPDATE t SET v = 'b'").run("UPDATE t SET v = 'c'");
        db.run("INSERT INTO t VALUES (2, 'bad')");
        worker.drain();
        sink.mended();
    }

    private String statuses() {
        return db.text("SELECT string_agg(status, ' ' ORDER BY id) FROM rowpost.events");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT rowpost.requeue('q')            | pending pending pending pending
            SELECT rowpost.requeue('q', '{1}')     | pending pending pending failed
            SELECT rowpost.requeue('q', '{2,99}')  | failed held held failed
            SELECT rowpost.requeue('q', NULL)      | failed held held failed
            SELECT rowpost.requeue('q', '{}')      | failed held held failed
            SELECT rowpost.discard('q', '{1}')     | discarded pending pending failed
            SELECT rowpost.discard('q', '{2}')     | failed discarded held failed
            UPDATE rowpost.events SET status = 'pending' WHERE status = 'failed' AND last_error LIKE '%mapping%' | pending pending pending pending
            UPDATE rowpost.events SET status = 'pending' WHERE key->>'id' = '1'   | pending pending pending failed
            UPDATE rowpost.events SET status = 'discarded' WHERE id = 4           | failed held held discarded
            UPDATE rowpost.events SET status = 'discarded' WHERE key->>'id' = '1' | discarded discarded discarded failed
            UPDATE rowpost.events SET status = CASE id WHEN 2 THEN 'discarded' ELSE 'pending' END | pending discarded pending pending
            """)
    void movesWholeChains(String statement, String expected) {
        db.run(statement);

        assertThat(statuses()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            UPDATE rowpost.events SET status = 'pending' WHERE id = 3   | held behind another
            UPDATE rowpost.events SET status = 'processed' WHERE id = 1 | can't become 'processed'
            UPDATE rowpost.events SET after = '{}'                      | only an event's status
            DELETE FROM rowpost.events                                  | not allowed
            SELECT rowpost.drop_queue('q')                              | undelivered events
            SELECT rowpost.requeue('qq')                                | queue 'qq' does not exist
            SELECT rowpost.create_queue('q', lanes => 2)                | lanes are fixed
            """)
    void refusesWithTheReason(String statement, String reason) {
        assertThatThrownBy(() -> db.run(statement)).hasMessageContaining(reason);
        assertThat(statuses()).isEqualTo("failed held held failed");
    }

    @Test
    void aRequeueWhileTheKeyIsWrittenKeepsItsOrder() {
        Session operator =
                db.session().run("BEGIN").run("SELECT rowpost.discard('q', '{2}'), rowpost.requeue('q', '{1}')");
        db.run("UPDATE t SET v = 'd' WHERE id = 1");
        assertThat(worker.pass()).isZero();
        operator.run("COMMIT");
        worker.drain();

        assertThat(sink.lines()).containsExactly("c 1 bad", "u 1 c", "u 1 d");
    }

    @Test
    void aRequeueFromAnOldSnapshotFailsRatherThanMissAHeldEvent() {
        Session operator =
                db.session().run("BEGIN ISOLATION LEVEL REPEATABLE READ").run("SELECT 1");
        db.run("UPDATE t SET v = 'd' WHERE id = 1");
        worker.drain();

        assertThatThrownBy(() -> operator.run("SELECT rowpost.requeue('q')"))
                .hasMessageContaining("could not serialize");
    }

    @Test
    void anUpdateCountsOnlyTheEventsThatWereStillParked() {
        Session other = db.session().run("BEGIN").run("SELECT rowpost.requeue('q', '{4}')");
        Session operator = db.session();
        String pid = operator.text("SELECT pg_backend_pid()");
        CompletableFuture<List<String>> discarded = CompletableFuture.supplyAsync(() ->
                operator.lines("UPDATE rowpost.events SET status = 'discarded' WHERE status = 'failed' RETURNING id"));
        await().until(() -> db.number("SELECT cardinality(pg_blocking_pids(" + pid + "))") > 0);
        other.run("COMMIT");

        assertThat(discarded.join()).containsExactly("1");
        assertThat(statuses()).isEqualTo("discarded pending pending pending");
    }

    /** Adds held events to key 1, whose values of v count from 1. */
    private void hold(int events) {
        db.run("""
                INSERT INTO rowpost._parked_1 (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was, status, reason)
                SELECT nextval('rowpost._event_id'), key_hash, txid, captured_at, capture_id, size, lane, op, key,
                    image || hstore('v', n::text), was, status, reason
                FROM rowpost._parked_1, generate_series(1, ?) n WHERE id = 3 ORDER BY n""", events);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT rowpost.requeue('q', '{1}')",
                "UPDATE rowpost.events SET status = 'pending' WHERE id <> 4"
            })
    void manyHeldEventsAreReleasedInStepsAndArriveInOrder(String requeue) {
        hold(21_000);
        db.run(requeue).run("UPDATE t SET v = 'live' WHERE id = 1");
        assertThat(db.text("SELECT pending, held FROM rowpost.queues")).isEqualTo("10001|11003");
        worker.drain();

        List<String> expected = new ArrayList<>(List.of("c 1 bad", "u 1 b", "u 1 c"));
        IntStream.rangeClosed(1, 21_000).forEach(n -> expected.add("u 1 " + n));
        expected.add("u 1 live");
        assertThat(sink.lines()).isEqualTo(expected);
    }

    @Test
    void aCopyEndsWithTheLastOfManyHeldEvents() {
        hold(21_000);
        db.run("SELECT rowpost.requeue('q', '{1}')");
        MemorySink copy = MemorySink.copy();
        Workers.open(db, "q", copy).drain();

        assertThat(copy.rows()).containsExactly("1 21000");
        assertThat(db.number("SELECT count(DISTINCT xmin::text) FROM rowpost._history_1"))
                .as("the claims, which must each take thousands")
                .isLessThan(21);
        assertThat(db.text("SELECT pending, held FROM rowpost.queues")).isEqualTo("0|0");
    }

    @Test
    void releasedEventsStayInTheParkedTable() {
        hold(10);
        db.run("SELECT rowpost.discard('q', '{1}')");

        assertThat(db.text("SELECT pending, held FROM rowpost.queues")).isEqualTo("12|0");
        assertThat(db.number("SELECT count(*) FROM rowpost._pending_1")).isZero();
    }

    /** A statement for each event would take quadratic time. */
    @Test
    void anUpdateDiscardsAllItsEventsInOneStatement() {
        hold(200);
        db.run("UPDATE rowpost.events SET status = 'discarded' WHERE status IN ('failed', 'held')");

        assertThat(db.text("SELECT count(*), count(DISTINCT cmin::text) FROM rowpost._history_1 WHERE outcome = 'd'"))
                .isEqualTo("204|1");
    }

    @Test
    void pauseStopsDeliveryAndNotCapture() {
        db.run("SELECT rowpost.pause('q')").run("INSERT INTO t VALUES (3, 'a')");
        worker.drain();
        assertThat(db.text("SELECT paused, pending, held, failed FROM rowpost.queues"))
                .isEqualTo("t|1|2|2");

        db.run(db.text("SELECT fix FROM rowpost.problems WHERE problem LIKE '%paused%'"));
        worker.drain();
        assertThat(sink.lines()).containsExactly("c 3 a");
    }

    @Test
    void purgeFreesTheSpace() {
        db.run("INSERT INTO t SELECT g, 'x' FROM generate_series(10, 5000) g");
        long full = db.number("SELECT bytes FROM rowpost.queues");
        db.run("SELECT rowpost.purge('q')");

        assertThat(db.lines("TABLE rowpost.events")).isEmpty();
        assertThat(db.number("SELECT bytes FROM rowpost.queues")).isLessThan(full / 4);
    }

    @Test
    void aDroppedQueueLeavesNothingAndWritesGoOn() {
        db.run("SELECT rowpost.drop_queue('q', force => true)").run("INSERT INTO t VALUES (3, 'a')");

        assertThat(db.lines(
                        "SELECT relname FROM pg_class WHERE relnamespace = 'rowpost'::regnamespace AND relname ~ '_1'"))
                .isEmpty();
        assertThat(db.lines("SELECT tgname FROM pg_trigger WHERE tgrelid = 't'::regclass"))
                .isEmpty();
    }

    @Test
    void problemsNamesFailedEventsAndABacklogThatIsntMoving() {
        db.run("INSERT INTO t VALUES (3, 'a')")
                .run("UPDATE rowpost._pending_1 SET captured_at = now() - interval '5 min'");

        assertThat(db.lines("SELECT severity, problem, fix FROM rowpost.problems"))
                .hasSize(2)
                .anyMatch(row -> row.matches("error\\|.*not moving.*\\|rowpost run --queue q"))
                .anyMatch(row -> row.matches("error\\|2 events of public.t have failed.*\\|SELECT key, last_error .*"));
    }
}
