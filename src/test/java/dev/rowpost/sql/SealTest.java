package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.queue.Claim;
import dev.rowpost.queue.ClaimPlan;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import dev.rowpost.worker.SteppedWorker;
import dev.rowpost.worker.flow.ClaimPlanner;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A dump holds every segment, and the first has many dead rows. */
class SealTest {
    private static final String SEGMENTS = "SELECT s.slot FROM rowpost._queue q, rowpost._segments(q, 'pending') s";

    @AutoClose
    private final Scene scene =
            new Scene().run("CREATE TABLE t (id serial PRIMARY KEY, v text)", "SELECT rowpost.capture('q', 't')");

    private final TestDatabase db = scene.db;
    private final Session dump = db.session()
            .run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
            .run("LOCK TABLE rowpost._pending_1 IN ACCESS SHARE MODE");

    private List<String> fillAndTidy() {
        db.run("INSERT INTO t (v) SELECT repeat('x', 4000) FROM generate_series(1, 100)");
        scene.worker.drain();
        scene.worker.tidy();
        return sealed();
    }

    private List<String> sealed() {
        return db.lines(SEGMENTS + " WHERE is_sealed");
    }

    private static ClaimPlan allLanes() {
        return new ClaimPlanner(9, 9999, Duration.ofMinutes(1)).plan(16, false, List.of());
    }

    private Claim claim() {
        return QueueStore.open(db.dataSource(), "q").beginClaim(Duration.ofMinutes(1), true);
    }

    @Test
    void aClaimLeavesTheSealedSegmentOut() {
        assertThat(fillAndTidy()).containsExactly("1");
        db.run("INSERT INTO t (v) VALUES ('a')");
        try (Claim claim = claim()) {
            claim.lockLanes(allLanes());
            assertThat(claim.read(claim.find(allLanes()).orElseThrow(), allLanes()))
                    .hasSize(1);

            assertThat(db.lines("SELECT pid FROM pg_locks JOIN pg_database d ON d.oid = database"
                            + " WHERE datname = current_database() AND relation = 'rowpost._pending_1_1'::regclass"))
                    .containsExactly(dump.text("SELECT pg_backend_pid()"));
        }
    }

    @Test
    void aWriterThatStillAimsAtItLosesNothing() {
        Session writer = db.session().run("INSERT INTO t (v) VALUES ('with a cached plan')");
        assertThat(fillAndTidy()).containsExactly("1");
        db.run("SELECT setval('rowpost._pointer_1', 1)");
        writer.run("UPDATE t SET v = 'late' WHERE id = 1");

        assertThat(scene.copied()).contains("1 late");
        scene.worker.tidy();
        assertThat(db.lines(SEGMENTS + " WHERE is_current")).containsExactly("4");
    }

    @Test
    void anEventKeepsItOpenBeforeItsCommitAndAfter() {
        Session writer = db.session().run("BEGIN; INSERT INTO t (v) VALUES ('late')");
        assertThat(fillAndTidy()).isEmpty();
        writer.run("COMMIT");
        scene.worker.tidy();
        assertThat(sealed()).isEmpty();
        assertThat(db.text("SELECT rowpost._seal_segment(q, 'rowpost._pending_1_1')::text FROM rowpost._queue q"))
                .isEqualTo("false");

        assertThat(scene.copied()).contains("1 late");
        scene.worker.tidy();
        assertThat(sealed()).containsExactly("1");
    }

    @Test
    void aClaimNoticesASegmentThatOpenedBehindIt() {
        fillAndTidy();
        db.run("INSERT INTO t (v) VALUES ('a')");
        try (Claim claim = claim()) {
            claim.lockLanes(allLanes());
            assertThat(claim.find(allLanes()).orElseThrow().context().readAllSegments())
                    .isTrue();
            db.run("SELECT rowpost._create_segment(1, 9)");

            assertThat(claim.find(allLanes()).orElseThrow().context().readAllSegments())
                    .isFalse();
        }
    }

    @Test
    void aWorkersRoleAndABackupRoleMayUseTheSegmentThatStandsIn() {
        String role = TestServer.get().createRole("worker");
        db.run("SELECT rowpost.grant_access(?, 'worker', 'q')", role);
        String backup = TestServer.get().createRole("backup");
        db.run("SELECT rowpost.grant_access(?, 'monitor')", backup)
                .run("GRANT SELECT ON ALL TABLES IN SCHEMA rowpost TO " + backup);
        assertThat(fillAndTidy()).containsExactly("1");
        db.run("INSERT INTO t (v) VALUES ('a')");

        try (SteppedWorker worker = Workers.open(db.dataSource(role), "q", scene.copy, Map.of())) {
            assertThat(worker.pass()).isOne();
        }
        assertThat(db.session(backup).number("SELECT count(*) FROM rowpost._pending_1_4, rowpost._history_1"))
                .isZero();
    }

    @Test
    void aDatabaseThatQuotesAllIdentifiersIsDeliveredToo() {
        assertThat(fillAndTidy()).containsExactly("1");
        db.run("ALTER DATABASE " + db.name() + " SET quote_all_identifiers = on")
                .run("INSERT INTO t (v) VALUES ('a')");

        assertThat(Workers.open(db, "q", scene.copy).pass()).isOne();
    }

    @Test
    void aStandInIsSealedAndNotTruncatedWhileADumpHasWorkers() {
        fillAndTidy();
        dump.run("SET application_name = 'pg_dump'");
        Session worker = db.session().run("SET application_name = 'pg_dump'");
        db.run("INSERT INTO t (v) SELECT repeat('x', 4000) FROM generate_series(1, 600)");
        assertThat(fillAndTidy()).containsExactlyInAnyOrder("1", "4");

        worker.run("RESET application_name");
        dump.run("RESET application_name");
        scene.worker.tidy();
        assertThat(sealed()).containsExactly("1");
    }

    /** Each process of the dump locks all segments with NOWAIT, so any exclusive lock could fail it. */
    @Test
    void aParallelDumpMeetsNoExclusiveLockHoweverLargeASegmentGrows() {
        fillAndTidy();
        dump.run("SET application_name = 'pg_dump'");
        Session process = db.session().run("SET application_name = 'pg_dump'");
        db.run("INSERT INTO t (v) SELECT repeat('x', 4000) FROM generate_series(1, 600)");
        fillAndTidy();
        db.run("INSERT INTO t (v) SELECT repeat('x', 7000) FROM generate_series(1, 8000)");
        db.run("DELETE FROM rowpost._pending_1");
        Session janitor = db.session();
        for (int step = 0; step < 4; step++) {
            janitor.run("BEGIN; SELECT rowpost._tidy('q', false)");
            process.run("BEGIN; LOCK TABLE rowpost._pending_1 IN ACCESS SHARE MODE NOWAIT; COMMIT");
            janitor.run("COMMIT");
        }

        assertThat(sealed()).containsExactlyInAnyOrder("1", "4", "5");
        assertThat(db.lines(SEGMENTS + " WHERE is_current")).containsExactly("6");
    }

    @Test
    void aStandInIsNotDroppedWhileADumpMayHaveListedIt() {
        dump.run("COMMIT").run("SET application_name = 'pg_dump'");
        db.run("SELECT rowpost._create_segment(1, 9)")
                .run("UPDATE rowpost._segment SET turned_at = now() - interval '10 min'");
        db.run("SELECT rowpost._tidy('q', false) FROM generate_series(1, 4)");
        assertThat(db.lines(SEGMENTS)).contains("9");

        dump.run("RESET application_name");
        db.run("SELECT rowpost._tidy('q', false) FROM generate_series(1, 4)");
        assertThat(db.lines(SEGMENTS)).doesNotContain("9");
    }

    @Test
    void aStandInIsNotDroppedIfADumpConnectsDuringTheStep() {
        dump.run("COMMIT");
        db.run("SELECT rowpost._create_segment(1, 9)")
                .run("UPDATE rowpost._segment SET turned_at = now() - interval '10 min'");

        tidyAsADumpConnects();

        assertThat(db.lines(SEGMENTS)).contains("9");
    }

    @Test
    void aSealIsNotDroppedIfADumpConnectsDuringTheStep() {
        fillAndTidy();
        dump.run("COMMIT");

        tidyAsADumpConnects();

        assertThat(sealed()).containsExactly("1");
    }

    /** A transaction keeps its first reading of pg_stat_activity, so the janitor starts without having seen the dump. */
    private void tidyAsADumpConnects() {
        Session janitor = db.session().run("BEGIN; SELECT rowpost._dump_sessions()");
        dump.run("SET application_name = 'pg_dump'");
        janitor.run("SELECT rowpost._tidy('q', false) FROM generate_series(1, 4); COMMIT");
    }

    @Test
    void itIsUsedAgainOnceTheDumpHasEnded() {
        assertThat(fillAndTidy()).containsExactly("1");
        dump.run("COMMIT");
        scene.worker.tidy();
        assertThat(sealed()).isEmpty();
        db.run("SELECT setval('rowpost._pointer_1', 1)").run("INSERT INTO t (v) VALUES ('a')");

        assertThat(db.number("SELECT count(*) FROM rowpost._pending_1_1")).isOne();
        assertThat(scene.copied()).contains("101 a");
    }
}
