package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import dev.rowpost.worker.SteppedWorker;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Workers capture a table again after DDL, with its old options. */
class FollowTableTest {
    private static final String TABLE = """
            CREATE TABLE t (id int PRIMARY KEY, "New N" int, day date DEFAULT '2027-02-01', ssn text DEFAULT 'hush');
            INSERT INTO t SELECT n, n FROM generate_series(1, 9) n""";
    private static final String NEXT = """
            CREATE TABLE next (LIKE t INCLUDING ALL); INSERT INTO next SELECT n, 2 * n FROM generate_series(3, 11) n""";
    private static final String PARTITIONED = """
            CREATE TABLE p (id int PRIMARY KEY, n int) PARTITION BY RANGE (id);
            CREATE TABLE p0 PARTITION OF p FOR VALUES FROM (0) TO (10); INSERT INTO p SELECT generate_series(1, 9);
            SELECT rowpost.capture('q', 'p'), rowpost.backfill('q')""";
    private static final String CAUSES = "SELECT cause FROM rowpost.repairs WHERE cause LIKE '%partition%'";

    @AutoClose
    private final FollowScene scene = new FollowScene();

    private final TestDatabase db = scene.db;

    @ParameterizedTest
    @ValueSource(strings = {"ALTER TABLE t RENAME TO old", "DROP TABLE t"})
    void aTableThatTakesAnothersNameGetsItsOptions(String removal) {
        db.run(TABLE).run("""
                SELECT rowpost.capture('q', 't', except_columns => '{ssn}', always => false,
                    filter => $$"New N" <> 8 AND day > '2027-01-13' AND ssn <> 'new.id'$$), rowpost.backfill('q')""");
        scene.migrate("ALTER TABLE t RENAME \"New N\" TO n", NEXT + "; ALTER TABLE next ADD pin text DEFAULT 'hush'");

        scene.migrate(removal, "ALTER TABLE next RENAME TO t", "INSERT INTO t VALUES (20, 1), (21, 8)");

        assertThat(db.problems()).singleElement().asString().contains("are not sent: pin.");
        scene.migrate("ALTER TABLE t DROP pin").assertCopy("t", "SELECT id, n, day FROM t WHERE n <> 8");
        scene.assertNoSecretWasSent();
        assertThat(db.lines("SELECT source, except_columns, always FROM rowpost.captures"))
                .containsExactly("public.t|{ssn}|f");
    }

    @Test
    void anExcludedColumnMayHaveAnotherNameInTheNewTable() {
        db.run(TABLE);
        scene.migrate(
                "SELECT rowpost.capture('q', 't', except_columns => '{ssn}', send_new_columns => true), rowpost.backfill('q')");

        scene.migrate(NEXT + "; DROP TABLE t; ALTER TABLE next RENAME TO t; ALTER TABLE t RENAME ssn TO tax_id");

        scene.assertNoSecretWasSent();
        assertThat(db.problems()).singleElement().asString().contains("are not sent: tax_id.");
    }

    @Test
    void aColumnOfAnotherTypeInTheSamePlaceOfTheNewTableIsNoRename() {
        db.run(
                "CREATE TABLE t (id int PRIMARY KEY, name text, day date); INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')");
        scene.migrate("SELECT rowpost.capture('q', 't'), rowpost.backfill('q')");

        scene.migrate(
                "DROP TABLE t; CREATE TABLE t (id int PRIMARY KEY, n int, day date); INSERT INTO t VALUES (1, 1), (2, 2)");

        scene.assertCopy("t", "SELECT *, chr(96 + id) AS name FROM t");
    }

    @Test
    void aNewPartitionLosesRowsWhileItIsDetached() {
        scene.migrate(PARTITIONED);
        db.run("CREATE TABLE p1 PARTITION OF p DEFAULT").run("INSERT INTO p VALUES (10), (11)");

        scene.migrate(
                "ALTER TABLE p DETACH PARTITION p1; DELETE FROM p1 WHERE id = 10; ALTER TABLE p ATTACH PARTITION p1 DEFAULT");

        scene.assertCopy("p", "TABLE p");
    }

    @Test
    void aRenamedTableKeepsItsCaptureAndIsSwappedUnderItsNewName() {
        db.run(TABLE).run(NEXT).run("SELECT rowpost.capture('q', 't', columns => '{day}'), rowpost.backfill('q')");
        scene.migrate("ALTER TABLE t RENAME TO u", "DELETE FROM u WHERE id = 1")
                .assertCopy("t", "SELECT id, day FROM u");

        scene.migrate("ALTER TABLE u RENAME TO old; ALTER TABLE next RENAME TO u");
        scene.assertCopy("t", "SELECT id, day FROM u");

        scene.migrate("ALTER TABLE u RENAME TO next; ALTER TABLE old RENAME TO u");
        scene.assertCopy("t", "SELECT id, day FROM u");
    }

    @Test
    void twoCapturedTablesSwapTheirNames() {
        db.run(TABLE).run(NEXT);
        scene.migrate("SELECT rowpost.capture('q', 't'), rowpost.capture('q', 'next'), rowpost.backfill('q')");

        scene.migrate("ALTER TABLE t RENAME TO x; ALTER TABLE next RENAME TO t; ALTER TABLE x RENAME TO next");

        scene.assertCopy("t", "TABLE t");
        scene.assertCopy("next", "TABLE next");
    }

    @Test
    void aTableThatLeavesOutMoreIsNotTakenOver() {
        db.run(TABLE).run(NEXT).run("UPDATE t SET ssn = NULL");
        scene.migrate("SELECT rowpost.capture('q', 't'), rowpost.capture('q', 'next', except_columns => '{ssn}')");

        scene.migrate("DROP TABLE t; ALTER TABLE next RENAME TO t", "UPDATE t SET day = NULL");

        assertThat(db.problems()).singleElement().asString().contains("was dropped");
        scene.assertNoSecretWasSent();
    }

    @Test
    void triggersArePutBackButNotWhileTheyAreDisabled() {
        db.run(TABLE).run("SELECT rowpost.capture('q', 't', filter => 'id > 1'), rowpost.backfill('q')");
        scene.migrate("ALTER TABLE t DISABLE TRIGGER USER", "DELETE FROM t WHERE id = 2");
        assertThat(db.text("SELECT enabled FROM rowpost.captures")).isEqualTo("f");

        scene.migrate("ALTER TABLE t ENABLE TRIGGER USER").assertCopy("t", "SELECT * FROM t WHERE id > 1");

        scene.migrate("DROP TRIGGER \"!rowpost_1_insert\" ON t; INSERT INTO t VALUES (0), (10)");
        scene.assertCopy("t", "SELECT * FROM t WHERE id > 1");
    }

    @Test
    void aReplacedPrimaryKeyIsTakenUnlessItHasAColumnThatIsLeftOut() {
        db.run(TABLE).run("SELECT rowpost.capture('q', 't', except_columns => '{ssn}')");
        scene.migrate("ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (id, ssn)");
        assertThat(db.problems()).anyMatch(problem -> problem.contains("no longer unique"));

        scene.migrate("ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (id, day)");

        assertThat(db.lines("SELECT key, except_columns FROM rowpost.captures")).containsExactly("{id,day}|{ssn}");
        scene.assertCopy("t", "SELECT id, \"New N\", day FROM t");
        scene.assertNoSecretWasSent();
    }

    @Test
    void aBackfillThatTheDropHasEndedGoesOnWithTheNewTable() {
        db.run(TABLE).run(NEXT);
        scene.migrate("SELECT rowpost.capture('q', 't'), rowpost.backfill('q'); DROP TABLE t");
        assertThat(db.lines("SELECT state FROM rowpost.backfills")).containsExactly("failed");

        scene.migrate("ALTER TABLE next RENAME TO t").assertCopy("t", "TABLE t");
    }

    @Test
    void aStreamIsNotSentTheNewTableUnasked() {
        MemorySink sink = MemorySink.stream();
        db.run(TABLE).run(NEXT).run("SELECT rowpost.create_queue('s'), rowpost.capture('s', 't')");
        db.run("DROP TABLE t; ALTER TABLE next RENAME TO t");
        SteppedWorker worker = Workers.open(db, "s", sink);
        worker.drain();

        db.run("DELETE FROM t WHERE id = 3");
        worker.drain();

        assertThat(sink.lines()).singleElement().asString().startsWith("d 3");
        assertThat(db.problems()).singleElement().asString().contains("another table took its place");
    }

    @Test
    void aNewPartitionGetsItsTruncateTriggerAndCausesNoRepair() {
        scene.migrate(
                PARTITIONED,
                "CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (10) TO (20); INSERT INTO p VALUES (11), (12); UPDATE p SET n = 1 WHERE id = 11");
        db.run("CREATE TABLE p2 PARTITION OF p FOR VALUES FROM (20) TO (30)").run("INSERT INTO p VALUES (21)");
        scene.migrate("UPDATE p SET n = 2 WHERE id = 21", "TRUNCATE p1").assertCopy("p", "TABLE p");

        assertThat(db.lines(CAUSES)).isEmpty();
    }

    @Test
    void aPartitionIsEmptiedBeforeAWorkerKnowsIt() {
        String create =
                "CREATE TABLE p%1$s PARTITION OF p FOR VALUES FROM (%1$s0) TO (%1$s9); INSERT INTO p VALUES (%1$s1), (%1$s2)";
        scene.migrate(PARTITIONED, create.formatted(1) + "; TRUNCATE p1").assertCopy("p", "TABLE p");

        scene.migrate(create.formatted(2) + "; TRUNCATE p2; INSERT INTO p VALUES (23), (24)");
        scene.assertCopy("p", "TABLE p");

        db.run(create.formatted(3));
        scene.migrate("TRUNCATE p3").assertCopy("p", "TABLE p");

        db.run(create.formatted(4));
        scene.migrate("DROP TABLE p4").assertCopy("p", "TABLE p");
    }

    @Test
    void aBusyTableHoldsUpNoOtherAndIsTriedAgain() {
        db.run(TABLE).run("SELECT rowpost.capture('q', 't'); " + PARTITIONED);
        scene.settle();
        db.run("DROP TRIGGER \"!rowpost_1\" ON t; CREATE TABLE p1 PARTITION OF p DEFAULT");
        Session writer = db.session().run("BEGIN; DELETE FROM t WHERE id = 1");

        scene.settle();
        assertThat(db.lines("SELECT action, was_busy FROM rowpost._follow_failure"))
                .containsExactly("recapture|t");
        assertThat(db.number("SELECT count(*) FROM pg_trigger WHERE tgrelid = 'p1'::regclass"))
                .isEqualTo(2);

        writer.run("COMMIT");
        scene.migrate("UPDATE rowpost._follow_failure SET next_attempt_at = now()")
                .assertCopy("t", "TABLE t");
    }
}
