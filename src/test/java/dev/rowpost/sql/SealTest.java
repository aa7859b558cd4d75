package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.queue.Claim;
import dev.rowpost.queue.ClaimPlan;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.testing.Background;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import dev.rowpost.worker.SteppedWorker;
import dev.rowpost.worker.flow.ClaimPlanner;
import dev.rowpost.worker.flow.SinkTraits;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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
        write(100);
        scene.worker.drain();
        scene.worker.tidy();
        return sealed();
    }

    private void write(int rows) {
        db.run("INSERT INTO t (v) SELECT repeat('x', 4000) FROM generate_series(1, ?)", rows);
    }

    private void tidyAll() {
        await().until(() -> db.text("SELECT rowpost._tidy('q', false)").equals("f"));
    }

    private String openParts() {
        return db.text("SELECT open_parts FROM rowpost._seal");
    }

    private List<String> sealed() {
        return db.lines(SEGMENTS + " WHERE is_sealed");
    }

    private static ClaimPlan allLanes() {
        return new ClaimPlanner(9, 9999, Duration.ofMinutes(1), SinkTraits.USUAL).plan(16, false, List.of());
    }

    /** The rows and index entries of the pending tables that the claim has read, live or dead. */
    private static long entriesRead(Claim claim) {
        return claim.ask(connection -> DSL.using(connection)
                .fetchSingle(
                        "SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relname ~ '^_pending'")
                .get(0, Long.class));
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
            assertThat(claim.find(allLanes()).orElseThrow().readAllSegments()).isTrue();
            db.run("SELECT rowpost._open_part(q, 500, 0) FROM rowpost._queue q");

            assertThat(claim.find(allLanes()).orElseThrow().readAllSegments()).isFalse();
        }
    }

    @Test
    void aWorkersRoleAndABackupRoleMayUseTheParts() {
        String role = TestServer.get().createRole("worker");
        db.run("SELECT rowpost.grant_access(?, 'worker', 'q')", role);
        String backup = TestServer.get().createRole("backup");
        db.run("SELECT rowpost.grant_access(?, 'monitor')", backup)
                .run("GRANT SELECT ON ALL TABLES IN SCHEMA rowpost TO " + backup);
        assertThat(fillAndTidy()).containsExactly("1");
        db.run("INSERT INTO t (v) VALUES ('a')");

        try (SteppedWorker worker = Workers.open(db.pool(role), "q", scene.copy, Map.of())) {
            assertThat(worker.pass()).isOne();
        }
        assertThat(db.session(backup).number("SELECT count(*) FROM rowpost._pending_1, rowpost._seal"))
                .isZero();
    }

    @Test
    void aDatabaseThatQuotesAllIdentifiersIsDeliveredToo() {
        assertThat(fillAndTidy()).containsExactly("1");
        db.run("ALTER DATABASE " + db.name() + " SET quote_all_identifiers = on")
                .run("INSERT INTO t (v) VALUES ('a')");

        assertThat(Workers.open(db, "q", scene.copy).pass()).isOne();
    }

    /** Each process of the dump locks all segments with NOWAIT, so any exclusive lock could fail it. */
    @Test
    void aParallelDumpMeetsNoExclusiveLockHoweverLargeASegmentGrows() {
        fillAndTidy();
        // It has let go of its locks, so only its name keeps the janitor from truncating.
        dump.run("COMMIT").run("SET application_name = 'pg_dump'");
        Session process = db.session().run("SET application_name = 'pg_dump'");
        Session janitor = db.session();
        for (int round = 0; round < 4; round++) {
            write(600);
            scene.worker.drain();
            for (int step = 0; step < 4; step++) {
                janitor.run("BEGIN; SELECT rowpost._tidy('q', false)");
                process.run("BEGIN; LOCK TABLE rowpost._pending_1 IN ACCESS SHARE MODE NOWAIT; COMMIT");
                janitor.run("COMMIT");
            }
        }
        assertThat(sealed()).containsExactlyInAnyOrder("1", "2", "3");
        assertThat(openParts()).isEqualTo("{103,104}");

        process.run("RESET application_name");
        tidyAll();
        assertThat(sealed()).isEmpty();
    }

    @Test
    void aLongDumpChangesNoDefinitionAndLeavesClaimsFewDeadRows() {
        String catalog =
                "SELECT oid FROM pg_class UNION ALL SELECT oid FROM pg_trigger UNION ALL SELECT xmin::text::oid FROM pg_proc";
        List<String> before = db.lines(catalog + " ORDER BY 1");
        fillAndTidy();
        for (int round = 0; round < 4; round++) {
            db.run("INSERT INTO t (v) SELECT repeat('x', 400) FROM generate_series(1, 4000)");
            scene.worker.drain();
            scene.worker.tidy();
        }
        // With these statistics, all indexes look alike.
        db.run("ANALYZE rowpost._pending_1");
        write(1);

        try (Claim claim = claim()) {
            claim.lockLanes(allLanes());
            assertThat(claim.find(allLanes()).orElseThrow().count()).isOne();
            assertThat(entriesRead(claim)).isEqualTo(2);
        }
        assertThat(scene.copied()).hasSize(16_101);
        dump.run("COMMIT");
        tidyAll();
        assertThat(db.lines(catalog + " ORDER BY 1")).isEqualTo(before);
        assertThat(db.number("SELECT sum(s.bytes) FROM rowpost._queue q, rowpost._segments(q, 'pending') s"))
                .isZero();
        assertThat(db.number("SELECT count(*) FROM rowpost._seal")).isZero();
    }

    @Test
    void aClaimReadsOnlyTheHeadOfABacklogInAPart() {
        fillAndTidy();
        write(2000);
        ClaimPlan plan = new ClaimPlanner(1, 9999, Duration.ofMinutes(1), SinkTraits.USUAL).plan(16, false, List.of());

        try (Claim claim = claim()) {
            claim.lockLanes(plan);
            assertThat(claim.find(plan)).isPresent();
            assertThat(entriesRead(claim)).isBetween(1L, 100L);
        }
    }

    /** The writer has read the pointer, and waits for the segment's lock while the segment is sealed. */
    @ParameterizedTest
    @ValueSource(
            strings = {"INSERT INTO t (v) VALUES ('late')", "SELECT rowpost.emit('q', 't', 'k', '1')", "TRUNCATE t"})
    void aWriterThatIsDelayedUntilAfterTheSealLosesNothing(String statement) {
        scene.run("INSERT INTO t (v) VALUES ('first')").copied();
        Session janitor = db.session().run("BEGIN; LOCK TABLE rowpost._pending_1_1 IN SHARE MODE");
        Session writer = db.session().run("BEGIN ISOLATION LEVEL REPEATABLE READ");
        CompletableFuture<Session> written = Background.inBackground(() -> writer.run(statement));
        await().until(() -> db.number("SELECT count(*) FROM pg_locks JOIN pg_database d ON d.oid = database"
                        + " WHERE datname = current_database() AND NOT granted")
                == 1);
        janitor.run("SELECT setval('rowpost._pointer_1', 2)")
                .run("SELECT rowpost._seal_segment(q, 'rowpost._pending_1_1') FROM rowpost._queue q; COMMIT");
        written.join().run("COMMIT");

        assertThat(sealed()).containsExactly("1");
        try (Claim claim = claim()) {
            claim.lockLanes(allLanes());
            assertThat(claim.find(allLanes()).orElseThrow().count()).isOne();
        }
    }

    @Test
    void anEventKeepsAPartOpenBeforeItsCommitAndAfter() {
        fillAndTidy();
        Session writer = db.session().run("BEGIN; INSERT INTO t (v) VALUES ('late')");
        write(600);
        scene.worker.drain();
        scene.worker.tidy();
        assertThat(openParts()).isEqualTo("{100,101,102}");
        writer.run("COMMIT");
        scene.worker.tidy();
        assertThat(openParts()).isEqualTo("{100,101,102}");

        assertThat(scene.copied()).contains("101 late");
        scene.worker.tidy();
        assertThat(openParts()).isEqualTo("{101,102}");
    }

    @Test
    void aWriterThatMeetsTheJanitorsLockOnAPartDoesNotWaitAndLosesNothing() {
        fillAndTidy();
        db.session().run("SELECT pg_advisory_lock('rowpost._pointer_1'::regclass::integer, hashint8(100))");
        db.run("INSERT INTO t (v) VALUES ('late')");

        assertThat(db.number("SELECT count(*) FROM ONLY rowpost._pending_1 WHERE part IS NULL"))
                .isOne();
        assertThat(scene.copied()).contains("101 late");
    }

    /** A dump has the pointer of a later moment than its rows: a sealed segment, or a part that wasn't open yet. */
    @ParameterizedTest
    @ValueSource(ints = {1, 900})
    void aPointerFromARestoreLosesNothing(int pointer) {
        fillAndTidy();
        db.run("INSERT INTO t (v) VALUES ('restored')").run("SELECT setval('rowpost._pointer_1', ?)", pointer);
        db.run("INSERT INTO t (v) VALUES ('new')");
        assertThat(scene.copied()).contains("101 restored", "102 new");

        write(600);
        tidyAll();
        write(600);
        tidyAll();
        assertThat(db.number("SELECT last_value FROM rowpost._pointer_1")).isNotEqualTo(pointer);
        assertThat(scene.copied()).hasSize(1302);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 900})
    void whatAPointerSetByHandHasHiddenIsDeliveredAfterTheDump(int pointer) {
        fillAndTidy();
        db.run("SELECT setval('rowpost._pointer_1', ?)", pointer);
        write(100);
        db.run("SELECT setval('rowpost._pointer_1', 100)");
        dump.run("COMMIT");
        tidyAll();

        assertThat(scene.copied()).hasSize(200);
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
