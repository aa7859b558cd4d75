package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.api.Outcome;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class JanitorTest {
    private static final String SEGMENT_BYTES =
            "SELECT sum(s.bytes) FROM rowpost._queue q, rowpost._segments(q, 'pending') s";

    @AutoClose
    private final Scene scene =
            new Scene().run("CREATE TABLE t (id serial PRIMARY KEY, v text)", "SELECT rowpost.capture('q', 't')");

    private final TestDatabase db = scene.db;

    /** More than a segment takes before it is rotated. */
    private void fillAndDeliver() {
        db.run("INSERT INTO t (v) SELECT repeat('x', 4000) FROM generate_series(1, 600)");
        scene.worker.drain();
    }

    @Test
    void segmentsAreFreedUnderAnOldSnapshot() {
        db.session().run("BEGIN ISOLATION LEVEL REPEATABLE READ").run("SELECT 1");
        fillAndDeliver();
        scene.worker.tidy();

        assertThat(db.number(SEGMENT_BYTES)).isZero();
    }

    @Test
    void aSegmentWithAnUncommittedEventStaysAndItsHolderIsNamed() {
        Session writer = db.session().run("BEGIN").run("INSERT INTO t (v) VALUES ('late')");
        fillAndDeliver();
        scene.worker.tidy();
        assertThat(scene.db.problems())
                .singleElement()
                .asString()
                .contains("process " + writer.text("SELECT pg_backend_pid()"));

        writer.run("COMMIT");
        scene.worker.tidy();
        assertThat(scene.copied()).contains("1 late");
        scene.worker.tidy();
        assertThat(db.number(SEGMENT_BYTES)).isZero();
    }

    @Test
    void partsStandInForTheSegmentsThatADumpHolds() {
        Session dump = db.session().run("BEGIN").run("LOCK TABLE rowpost._pending_1 IN ACCESS SHARE MODE");
        for (int round = 0; round < 4; round++) {
            fillAndDeliver();
            scene.worker.tidy();
        }
        assertThat(db.text("SELECT open_parts FROM rowpost._seal")).isEqualTo("{103,104}");
        assertThat(scene.copied()).hasSize(2400);

        dump.run("COMMIT");
        scene.worker.tidy();
        assertThat(db.number(SEGMENT_BYTES)).isZero();
    }

    @Test
    void aWorkersSlowReadsCallForNoStandIns() {
        fillAndDeliver();
        db.session()
                .run("BEGIN; LOCK TABLE rowpost._pending_1 IN ACCESS SHARE MODE")
                .run(
                        "SELECT set_config('application_name', 'rowpost step 1 ' || floor(extract(epoch FROM now()) * 1000 - 60000) || ' 0', true)");
        scene.worker.tidy();

        assertThat(db.lines("SELECT s.slot FROM rowpost._queue q, rowpost._segments(q, 'pending') s WHERE is_current"))
                .containsExactly("2");
    }

    @Test
    void aWriterWithNoSegmentTakesTheFallback() {
        db.run("SELECT setval('rowpost._pointer_1', 77)").run("INSERT INTO t (v) VALUES ('a')");

        assertThat(scene.copied()).containsExactly("1 a");
    }

    @Test
    void theJanitorRefusesAnOldSnapshot() {
        assertThatThrownBy(() -> db.session()
                        .run("BEGIN ISOLATION LEVEL REPEATABLE READ")
                        .run("SELECT rowpost._tidy('q', false)"))
                .hasMessageContaining("READ COMMITTED");
    }

    @Test
    void historyExpiresAndFailedEventsDont() {
        scene.copy.refusing("bad", Outcome.rejected("no"));
        scene.run("INSERT INTO t (v) VALUES ('a'), ('bad')").copied();
        List<Long> left = new ArrayList<>();
        for (int step = 0; step < 4; step++) {
            db.run("UPDATE rowpost._segment SET turned_at = turned_at - interval '25 min'");
            scene.worker.tidy();
            left.add(db.number("SELECT count(*) FROM rowpost.events"));
        }

        assertThat(left).containsExactly(2L, 2L, 2L, 1L);
        assertThat(db.text("SELECT status FROM rowpost.events")).isEqualTo("failed");
    }

    @Test
    void historyThatADumpHoldsIsNotEvenWaitedFor() {
        scene.run("INSERT INTO t (v) VALUES ('a')").copied();
        db.run(
                "UPDATE rowpost._queue SET history_slot = 2; UPDATE rowpost._segment SET turned_at = now() - interval '2 hours'");
        Session dump = db.session().run("BEGIN; LOCK TABLE rowpost._history_1 IN ACCESS SHARE MODE");
        Session janitor = db.session().run("SET lock_timeout = '5s'");
        String expire = "SELECT rowpost._expire_history(q) FROM rowpost._queue q";

        assertThat(janitor.text(expire)).isEqualTo("f");
        dump.run("COMMIT");
        assertThat(janitor.text(expire)).isEqualTo("t");
    }

    @Test
    void zeroKeepsNoHistory() {
        scene.run("SELECT rowpost.alter_queue('q', '0')", "INSERT INTO t (v) VALUES ('a')");

        assertThat(scene.copied()).hasSize(1);
        assertThat(scene.events()).isEmpty();
    }

    @Test
    void anIdleWorkerWritesNothing() {
        scene.run("INSERT INTO t (v) VALUES ('a')").copied();
        Session probe = db.session();
        // Other databases take transaction ids too, so this looks at the rows that a claim would lock or change.
        String traces = "SELECT string_agg(xmin || '/' || xmax::text, ' ') FROM"
                + " (SELECT xmin::text, xmax FROM rowpost._lane_1 UNION ALL SELECT xmin::text, xmax FROM rowpost._queue) rows";
        String before = probe.text(traces);
        scene.worker.drain();
        scene.worker.tidy();

        assertThat(probe.text(traces)).isEqualTo(before);
    }
}
