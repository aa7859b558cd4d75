package dev.rowpost.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Repairs that a known cause starts, and their races with writers and with other workers. */
class RepairTest {
    private static final String CHANGE_ALL = "ALTER TABLE t ALTER name TYPE text USING upper(name)";
    private static final String IN_PHASE = "SELECT FROM rowpost._repair WHERE kind = 'repair' AND phase = '%s'";

    /** Under a rate limit, all rows go through the queue. */
    private static final Map<String, ?> THROUGH_QUEUE = Map.of("rate_limit", 10_000_000);

    @AutoClose
    private final CopyScene scene = new CopyScene();

    private final TestDatabase source = scene.source;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void changedValuesReachTheCopyAndARecheckConfirmsIt(boolean throughQueue) {
        useQueue(throughQueue);
        scene.migrate(CHANGE_ALL);
        assertThat(scene.problems()).singleElement().asString().contains("was rewritten", "Workers are repairing it");
        scene.settle();

        scene.assertEqual("t");
        assertThat(
                        source.lines(
                                "SELECT source, cause, state, share_done, rows_repaired, finished_at > started_at FROM rowpost.repairs"))
                .containsExactly("public.t|column name was rewritten|done|1|3000|t");
        assertThat(source.number("SELECT count(*) FROM rowpost.events")).isEqualTo(throughQueue ? 3000 : 0);
        assertThat(source.text("SELECT verified_at > (SELECT finished_at FROM rowpost.repairs) FROM rowpost.captures"))
                .isEqualTo("t");
        assertThat(scene.problems()).isEmpty();
    }

    @Test
    void itRepairsOnlyTheTableThatWasAltered() {
        scene.migrate(
                "CREATE TABLE u (id int PRIMARY KEY); INSERT INTO u VALUES (1); SELECT rowpost.capture('q', 'u')");
        scene.migrate(CHANGE_ALL);
        scene.settle();

        assertThat(source.lines("SELECT source FROM rowpost.repairs")).containsExactly("public.t");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWriteThatIsOpenDuringTheRepairIsNeitherBlockedNorOverwritten(boolean throughQueue) {
        useQueue(throughQueue);
        scene.migrate(CHANGE_ALL);
        Session commits = source.session().run("BEGIN; UPDATE t SET name = 'newer' WHERE id = 1");
        Session rollsBack = source.session().run("BEGIN; DELETE FROM t WHERE id = 2");
        scene.settle();
        assertThat(scene.copy.text("SELECT name FROM t WHERE id = 3000")).isEqualTo("ITEM 3000");

        commits.run("COMMIT");
        rollsBack.run("ROLLBACK");
        scene.settle();
        scene.assertEqual("t");
    }

    @Test
    void anEventFromBeforeTheCauseDoesNotBringItsRowBack() {
        source.run("INSERT INTO t VALUES (0, 'gone soon')");
        scene.migrate("DROP TABLE t1");
        scene.stepUntil("SELECT FROM rowpost.repairs WHERE state = 'done'");

        scene.assertEqual("t");
        assertThat(scene.repairs()).containsExactly("done|1001");
    }

    @Test
    void aFailedEventWhoseRowIsGoneIsSuperseded() {
        scene.copy.run("ALTER TABLE t ADD CHECK (name <> 'bad')");
        source.run("INSERT INTO t VALUES (0, 'bad')");
        scene.settle();
        scene.migrate("DROP TABLE t1");
        scene.settle();

        scene.assertEqual("t");
        assertThat(scene.problems()).isEmpty();
    }

    @Test
    void aDeleteWaitsForAnInsertThatDrewItsIdEarlier() {
        scene.migrate(
                "DROP TABLE t1; CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (MINVALUE) TO (1001); " + CHANGE_ALL);
        Session writer = source.session().run("BEGIN; INSERT INTO t VALUES (1, 'back')");
        scene.settle();
        assertThat(scene.copiedRows()).isEqualTo(3000);
        assertThat(scene.copy.text("SELECT name FROM t WHERE id = 3000")).isEqualTo("ITEM 3000");
        assertThat(scene.problems())
                .singleElement()
                .asString()
                .endsWith("waits for the open transaction of process "
                        + writer.lines("SELECT pg_backend_pid()").get(0));

        writer.run("COMMIT");
        scene.stepUntil("SELECT FROM rowpost.repairs WHERE state = 'done'");
        scene.assertEqual("t");
        assertThat(source.number("SELECT count(*) FROM rowpost.events WHERE op = 'd'"))
                .isEqualTo(999);
    }

    @Test
    void aDeleteGoesBeforeAnInsertThatBeganAfterItWasListed() {
        scene.migrate("DROP TABLE t1; CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (MINVALUE) TO (1001)");
        scene.stepUntil(IN_PHASE.formatted("delete"));
        Session writer = source.session().run("BEGIN; INSERT INTO t VALUES (1, 'back')");
        source.run("SELECT rowpost._repair_step('q', NULL)");
        writer.run("COMMIT");
        assertThat(source.lines(
                        "SELECT op FROM rowpost.events WHERE key->>'id' = '1' AND status = 'pending' ORDER BY id"))
                .containsExactly("d", "c");

        scene.stepUntil("SELECT FROM rowpost.repairs WHERE state = 'done'");
        scene.assertEqual("t");
    }

    @Test
    void anotherWorkerGoesOnFromTheSavedPositionAndALateResultIsIgnored() {
        scene.migrate(CHANGE_ALL);
        scene.stepUntil(IN_PHASE.formatted("compare") + " AND position IS NOT NULL");
        assertThat(source.text("SELECT share_done > 0 AND share_done < 1 FROM rowpost.repairs"))
                .isEqualTo("t");
        String frozenStep = source.text("SELECT repair || ', ' || step FROM rowpost._repair_step('q', NULL)");

        scene.worker = scene.newWorker(Map.of());
        scene.stepUntil(IN_PHASE.formatted("compare") + " AND (id, step) > (" + frozenStep + ") OR state = 'done'");
        source.run("SELECT rowpost._save_differences(" + frozenStep + ", '{1}', 0, 1000, '[[\"1\"]]')");
        scene.settle();

        scene.assertEqual("t");
        assertThat(scene.repairs()).containsExactly("done|3000");
    }

    @Test
    void aWorkerThatHasNotSeenTheMigrationReadsTheCatalogFirst() {
        SteppedWorker other = scene.newWorker(Map.of());
        other.drain();
        scene.migrate("ALTER TABLE t ADD n int DEFAULT random() * 100");
        scene.worker = other;
        scene.stepUntil("SELECT FROM rowpost.repairs WHERE state = 'done'");

        scene.assertEqual("t");
    }

    @Test
    void aCauseDuringARepairGetsARepairOfItsOwn() {
        scene.migrate(CHANGE_ALL);
        scene.stepUntil(IN_PHASE.formatted("compare") + " AND position IS NOT NULL");
        scene.migrate("ALTER TABLE t ALTER name TYPE text USING name || '!'");
        scene.settle();

        scene.assertEqual("t");
        assertThat(source.lines("SELECT state FROM rowpost.repairs")).containsExactly("done", "done");
    }

    @Test
    void aStepThatFailsIsReportedAndTriedAgainWhileDeliveryGoesOn() {
        scene.migrate(CHANGE_ALL + "; ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY");
        scene.stepUntil(
                "SELECT FROM rowpost.problems WHERE problem LIKE 'the repair of public.t fails%row-level security%'");
        source.run("INSERT INTO t3 VALUES (4000, 'live')");
        scene.settle();
        assertThat(scene.copiedRows()).isEqualTo(3001);

        source.run("ALTER TABLE t DISABLE ROW LEVEL SECURITY");
        scene.stepUntil("SELECT FROM rowpost.repairs WHERE state = 'done'");
        scene.assertEqual("t");
    }

    @Test
    void aRunUntilIdleIncludesTheRepairAndAPausedQueueHasNone() {
        source.run(CHANGE_ALL + "; SELECT rowpost.pause('q')");
        scene.worker = scene.newWorker(Map.of());
        scene.settle();
        assertThat(scene.repairs()).containsExactly("running|0");

        source.run("SELECT rowpost.resume('q')");
        scene.worker.drainAsTester();
        scene.assertEqual("t");
    }

    @Test
    void aStreamSinkIsSentNothing() {
        MemorySink sink = MemorySink.stream();
        source.run(CHANGE_ALL);
        scene.worker = Workers.open(source, "q", sink);
        scene.settle();

        assertThat(sink.events()).isEmpty();
        assertThat(scene.repairs()).isEmpty();
        assertThat(source.text("SELECT fix FROM rowpost.problems")).startsWith("rowpost backfill");
    }

    private void useQueue(boolean throughQueue) {
        if (throughQueue) {
            scene.worker = scene.newWorker(THROUGH_QUEUE);
            scene.worker.drain();
        }
    }
}
