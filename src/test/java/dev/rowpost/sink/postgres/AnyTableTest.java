package dev.rowpost.sink.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.testing.TestServer;
import dev.rowpost.testing.Workers;
import dev.rowpost.verify.Difference.Kind;
import dev.rowpost.verify.QueueCopy;
import dev.rowpost.verify.VerifyOptions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables with no key, with a deferrable key, and with inheritance children. */
class AnyTableTest extends Migrations {
    private static final String TABLE = "CREATE TABLE t (a int, b text)";
    private static final String ROWS =
            "INSERT INTO t VALUES (1, 'x'), (1, 'x'), (1, 'x'), (2, NULL), (NULL, NULL), (3, '')";
    private static final String DELETE_ONE = "DELETE FROM t WHERE ctid = (SELECT min(ctid) FROM t WHERE a = 1)";

    @ParameterizedTest
    @EnumSource(Made.class)
    void equalRowsAreCountedThroughEveryKindOfWrite(Made made) {
        start(made, made == Made.BY_ROWPOST, TABLE, ROWS);
        assertEqual();

        for (String write : List.of(
                DELETE_ONE,
                ROWS,
                "UPDATE t SET b = 'y' WHERE a IS NULL OR a = 2",
                "UPDATE t SET a = a + 1",
                "DELETE FROM t WHERE b = ''",
                "TRUNCATE t; " + ROWS)) {
            source.run(write);
            settle();
            assertEqual();
        }
    }

    @Test
    void aDeleteFindsItsRowByTextInAnyType() {
        start(Made.BY_DUMP, false, """
                CREATE TABLE t (n numeric, f float8, j json, p point, x xml, c char(4), ts timestamptz(0), bytes bytea, list int[],
                    id int GENERATED ALWAYS AS IDENTITY, twice int GENERATED ALWAYS AS (id * 2) STORED)""", """
                INSERT INTO t OVERRIDING SYSTEM VALUE SELECT n, 'NaN', '{"a":  1}', '(1,2)', '<a/>', 'ab', '2027-01-01', '\\x00ff', '{1,NULL}', 1
                FROM unnest('{1.0,1.00,1.000}'::numeric[]) n""");
        source.run("DELETE FROM t WHERE n::text = '1.00'; UPDATE t SET id = DEFAULT, f = '-0' WHERE n::text = '1.0'");
        settle();

        assertEqual();
        assertThat(copy.lines("SELECT n FROM t")).containsExactlyInAnyOrder("1.0", "1.000");
    }

    @Test
    void aBackfillAddsWhatLiveEventsHaveNotBroughtAndLeavesOutWhatTheyWill() {
        start(Made.BY_DUMP, false, "CREATE TABLE keyed (id int PRIMARY KEY)", "SELECT");
        copy.run(TABLE + "; INSERT INTO t VALUES (99, 'its own')");
        source.run(TABLE + ";" + ROWS + "; SELECT rowpost.capture('q', 't')").run(ROWS + "; DELETE FROM t WHERE a = 3");
        worker.drain();
        copy.run("ALTER TABLE t ADD CONSTRAINT not_yet CHECK (a <> 7)");
        source.run("INSERT INTO t VALUES (7, 'x'), (7, 'x'); SELECT rowpost.backfill('q', 't')");
        worker.drain();
        assertThat(source.lines("SELECT DISTINCT state FROM rowpost.backfills")).containsExactly("done");

        copy.run("ALTER TABLE t DROP CONSTRAINT not_yet; DELETE FROM t WHERE a = 99");
        assertThat(source.number("SELECT rowpost.requeue('q')")).isEqualTo(2);
        settle();
        assertEqual();
    }

    @Test
    void aBackfillThatTheCopyRefusesFailsWithTheConstraint() {
        start(Made.BY_DUMP, false, TABLE, ROWS);
        copy.run("TRUNCATE t; ALTER TABLE t ADD CONSTRAINT small CHECK (a < 3)");
        source.run("SELECT rowpost.backfill('q', 't')");
        worker.drain();
        assertThat(source.problems()).anyMatch(problem -> problem.matches(".*backfill.*failed.*\"small\".*"));

        copy.run("ALTER TABLE t DROP CONSTRAINT small");
        source.mend("backfill");
        settle();
        assertEqual();
    }

    @Test
    void correctingARefusedRowEndsItsFailure() {
        start(Made.BY_DUMP, false, TABLE, ROWS);
        copy.run("ALTER TABLE t ADD CHECK (a < 5)");
        source.run("INSERT INTO t VALUES (5, 'bad'), (5, 'bad'), (4, 'good')");
        worker.drain();
        assertThat(source.number("SELECT failed FROM rowpost.queues")).isEqualTo(2);

        source.run("UPDATE t SET a = 0 WHERE ctid = (SELECT min(ctid) FROM t WHERE a = 5)");
        worker.drain();
        assertThat(source.number("SELECT failed FROM rowpost.queues")).isOne();

        source.run("DELETE FROM t WHERE a = 5");
        settle();
        assertEqual();
    }

    @Test
    void aDeferrableKeyIsRenumberedOverManyBatches() {
        start(
                Made.BY_DUMP,
                false,
                "CREATE TABLE t (id int PRIMARY KEY DEFERRABLE, b text)",
                "INSERT INTO t SELECT n, n FROM generate_series(1, 60) n");
        useBatchesOf(7);
        source.run("UPDATE t SET id = id + 1; UPDATE t SET id = 62 - id; UPDATE t SET b = b || '!' WHERE id < 9");
        worker.pass();

        assertEqual();
    }

    @Test
    void aTransactionOfManyBatchesReadsACopyWithNoIndexOnlyAFewTimes() {
        start(Made.BY_DUMP, false, TABLE, "INSERT INTO t SELECT n % 150, 'x' FROM generate_series(1, 300) n");
        copy.run("""
                CREATE TABLE scans (n bigint); CREATE FUNCTION count_scans() RETURNS trigger LANGUAGE plpgsql
                AS $$BEGIN INSERT INTO app.scans VALUES (pg_stat_get_xact_numscans(TG_RELID)); RETURN NULL; END$$;
                CREATE TRIGGER count_scans AFTER DELETE ON t EXECUTE FUNCTION count_scans();
                INSERT INTO t SELECT -n, repeat('o', 500) FROM generate_series(1, 20000) n; ANALYZE t""");
        useBatchesOf(20);
        source.run("UPDATE t SET b = 'y'");
        worker.pass();
        assertThat(copy.number("SELECT count(*) FROM scans")).isGreaterThan(25);
        assertThat(copy.number("SELECT max(n) - min(n) FROM scans")).isLessThan(5);

        source.run("UPDATE t SET b = 'z'; DELETE FROM t WHERE a < 100");
        worker.pass();
        copy.run("DELETE FROM t WHERE a < 0");
        assertEqual();
    }

    @Test
    void aRowThatANestedStatementChangesBeforeItsInsertIsQueuedArrivesOnce() {
        start(Made.BY_DUMP, false, TABLE, "SELECT");
        useBatchesOf(4);
        source.run("""
                CREATE FUNCTION mark_all() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN UPDATE app.t SET b = 'marked'; RETURN NULL; END$$;
                CREATE TRIGGER mark_all AFTER INSERT ON t FOR EACH ROW WHEN (NEW.a = 1) EXECUTE FUNCTION mark_all();
                INSERT INTO t SELECT generate_series(1, 20)""");
        settle();

        assertEqual();
    }

    @ParameterizedTest
    @ValueSource(strings = {"NO ACTION", "CASCADE"})
    void foreignKeysLeadToAndFromTablesWithNoKey(String action) {
        start(Made.BY_DUMP, false, """
                CREATE TABLE parent (id int PRIMARY KEY);
                CREATE TABLE t (a int UNIQUE, b text, parent int REFERENCES parent ON DELETE %1$s);
                CREATE TABLE link (a int REFERENCES t (a) ON DELETE %1$s)""".formatted(action), """
                INSERT INTO parent VALUES (1), (2); INSERT INTO t VALUES (1, 'x', 1), (2, 'x', 2), (NULL, 'x', NULL);
                INSERT INTO link VALUES (1), (1), (2), (NULL)""");
        source.run("""
                UPDATE t SET b = 'y'; INSERT INTO parent VALUES (3); INSERT INTO t VALUES (3, 'x', 3); INSERT INTO link VALUES (3);
                DELETE FROM link WHERE a = 2; DELETE FROM t WHERE a = 2; DELETE FROM parent WHERE id = 2""");
        settle();

        assertEqual();
    }

    @Test
    void aParentAndItsChildrenKeepTheirOwnRowsThoughTheirKeysAreEqual() throws Exception {
        start(Made.BY_DUMP, false, """
                CREATE TABLE t (id int PRIMARY KEY, b text); CREATE TABLE keyed (PRIMARY KEY (id)) INHERITS (t);
                CREATE TABLE bare (c int) INHERITS (t); CREATE TABLE below () INHERITS (bare)""", """
                INSERT INTO t VALUES (1, 't'), (2, 't'); INSERT INTO keyed VALUES (1, 'k'), (2, 'k'), (3, 'k');
                INSERT INTO bare VALUES (1, 'b'), (2, 'b'); INSERT INTO below VALUES (1, 'b'), (2, 'b')""");
        source.run(
                "UPDATE ONLY t SET b = 'new' WHERE id = 1; DELETE FROM ONLY t WHERE id = 2; INSERT INTO t VALUES (3, 't'); DELETE FROM ONLY bare WHERE id = 1");
        settle();

        String rows = "SELECT tableoid::regclass::text, * FROM t ORDER BY 1, 2";
        assertThat(copy.lines(rows)).hasSize(8).isEqualTo(source.lines(rows));
        assertThat(verify(QueueCopy.Mode.REPORT)).hasSize(4).allMatch(QueueCopy.Result::clean);
    }

    @Test
    void aPartitionedTableWithNoKeyIsOneCapture() {
        start(Made.BY_DUMP, false, """
                CREATE TABLE t (a int, b text) PARTITION BY LIST (a);
                CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1); CREATE TABLE rest PARTITION OF t DEFAULT""", ROWS);
        source.run("UPDATE t SET a = 1 WHERE a = 2; TRUNCATE rest; INSERT INTO t VALUES (5, 'z')");
        settle();

        assertEqual();
        assertThat(source.lines("SELECT source, key FROM rowpost.captures")).containsExactly("app.t|{}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE t ADD c int",
                "ALTER TABLE t ADD c int DEFAULT 7",
                "ALTER TABLE t ADD c float8 DEFAULT random()",
                "ALTER TABLE t RENAME b TO z",
                "ALTER TABLE t DROP b",
                "ALTER TABLE t ALTER a TYPE numeric(5, 2)",
                "ALTER TABLE t DISABLE TRIGGER USER; UPDATE t SET b = 'unseen'; ALTER TABLE t ENABLE TRIGGER USER",
                "CREATE TABLE u AS SELECT a, b || '!' AS b FROM t; DROP TABLE t; ALTER TABLE u RENAME TO t",
                "DELETE FROM t WHERE a IS NULL OR b = 'x'; ALTER TABLE t ADD PRIMARY KEY (a); SELECT rowpost.capture('q', 't', replace => true)"
            })
    void aCopyWithNoKeyFollowsAMigrationBetweenWrites(String migration) {
        start(Made.BY_ROWPOST, true, TABLE, ROWS);
        source.run("INSERT INTO t VALUES (8, 'brief'), (9, 'stays')")
                .run(migration)
                .run("DELETE FROM t WHERE a IN (2, 8)");
        settle();

        assertEqual();
    }

    @Test
    void aTableThatLosesItsKeyIsCapturedWithNoneByTheFix() {
        start(
                Made.BY_ROWPOST,
                true,
                "CREATE TABLE t (a int PRIMARY KEY, b text)",
                "INSERT INTO t VALUES (1, 'x'), (2, 'x')");
        source.run(
                "UPDATE t SET b = 'y'; ALTER TABLE t DROP CONSTRAINT t_pkey; INSERT INTO t VALUES (1, 'y'), (1, 'z')");
        worker.drain();
        source.mend("no longer unique");
        settle();

        assertEqual();
    }

    @Test
    void aRepairThatWouldDeleteMostRowsWaitsForAnOperator() {
        start(Made.BY_ROWPOST, true, TABLE, ROWS);
        source.run(
                "ALTER TABLE t DISABLE TRIGGER USER; DELETE FROM t WHERE a IS DISTINCT FROM 2; ALTER TABLE t ENABLE TRIGGER USER");
        awaitProblem("would delete 5 of the copy's 6 rows");
        assertThat(copy.number("SELECT count(*) FROM t")).isEqualTo(6);

        source.mend("waits for an operator");
        settle();
        assertEqual();
    }

    @Test
    void aCheckAddsMissingRowsAndOnlyReportsExtraOnes() throws Exception {
        start(Made.BY_ROWPOST, true, TABLE, ROWS);
        copy.run(DELETE_ONE);
        makeCheckDue();
        settle();
        assertEqual();

        copy.run("INSERT INTO t VALUES (1, 'x'); UPDATE t SET b = 'edited' WHERE a = 2");
        makeCheckDue();
        awaitProblem("has 2 extra row(s)");
        assertThat(copy.number("SELECT count(*) FROM t")).isEqualTo(7);

        QueueCopy.Result repaired = verify(QueueCopy.Mode.REPAIR).get(0);
        assertThat(List.of(
                        repaired.found().count(Kind.MISSING), repaired.found().count(Kind.EXTRA)))
                .containsExactly(1L, 2L);
        assertThat(repaired.clean()).isTrue();
        settle();
        assertEqual();
    }

    @Test
    void verifyCountsUndeliveredEventsAndValuesThatTheCopyRounds() throws Exception {
        start(Made.BY_DUMP, false, "CREATE TABLE t (a numeric)", "INSERT INTO t VALUES (1.25), (1.5), (1.5)");
        source.run("DELETE FROM t WHERE a = 1.5; INSERT INTO t VALUES (2.5)");
        QueueCopy.Result behind = verify(QueueCopy.Mode.REPORT).get(0);
        assertThat(List.of(behind.found().differences(), behind.found().waiting()))
                .containsExactly(0L, 3L);

        settle();
        copy.run("ALTER TABLE t ALTER a TYPE numeric(5, 1)");
        assertThat(verify(QueueCopy.Mode.REPORT).get(0).found().count(Kind.DIFFERENT))
                .isOne();
    }

    @Test
    void aRowOfAPartitionThatIsJustCreatedAddsNoDefaultPartition() {
        start(
                Made.BY_DUMP,
                true,
                "CREATE TABLE t (a int PRIMARY KEY) PARTITION BY LIST (a); CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1)",
                "INSERT INTO t VALUES (1)");
        source.run("CREATE TABLE t2 PARTITION OF t FOR VALUES IN (2); INSERT INTO t VALUES (2)");
        settle();

        assertThat(copy.lines("SELECT relid FROM pg_partition_tree('t') WHERE isleaf"))
                .containsExactlyInAnyOrder("t1", "t2");
    }

    @Test
    void aParentsNewKeyLeavesItsChildrensRows() {
        start(
                Made.BY_DUMP,
                true,
                "CREATE TABLE t (id int PRIMARY KEY, n int NOT NULL); CREATE TABLE child () INHERITS (t)",
                "INSERT INTO t VALUES (1, 1); INSERT INTO child VALUES (1, 1), (2, 2), (2, 2)");
        source.run("ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (id, n)");
        settle();

        assertEqual();
    }

    @Test
    void anUpdateDoesNotCascadeToATableOfTheTargetsOwn() {
        start(Made.BY_DUMP, false, "CREATE TABLE t (a int UNIQUE, b text)", "INSERT INTO t VALUES (1, 'x'), (2, 'x')");
        copy.run("CREATE TABLE own (a int REFERENCES t (a) ON DELETE CASCADE); INSERT INTO own VALUES (1), (2)");
        source.run("UPDATE t SET b = 'y'");
        settle();

        assertEqual();
        assertThat(copy.lines("TABLE own")).containsExactlyInAnyOrder("1", "2");
    }

    @Test
    void aBackfillWaitsForTheDeletesOfRowsWhoseParentsItDidNotLoad() {
        String tables =
                "CREATE TABLE parent (id int PRIMARY KEY); CREATE TABLE t (id int REFERENCES parent ON DELETE CASCADE)";
        start(Made.BY_DUMP, false, "CREATE TABLE busy (id int PRIMARY KEY)", "SELECT");
        useBatchesOf(10);
        copy.run(tables);
        source.run(
                tables
                        + "; INSERT INTO parent VALUES (1), (2); INSERT INTO t VALUES (1), (2); SELECT rowpost.capture('q', 'parent'), rowpost.capture('q', 't')");
        source.run("UPDATE rowpost._cut SET last_id = 0");
        for (int first = 0; first < 1500; first += 50) {
            source.run("INSERT INTO busy SELECT ? + generate_series(1, 50)", first);
        }
        source.run(
                "DELETE FROM parent WHERE id = 1; SELECT rowpost.backfill('q', 'parent'), rowpost.backfill('q', 't')");
        settle();

        assertEqual();
    }

    @ParameterizedTest
    @ValueSource(strings = {"ADD c int", "RENAME b TO z", "DROP b"})
    void aRefusedRowThatIsDeletedAfterAMigrationNeverArrives(String change) {
        start(Made.BY_ROWPOST, true, TABLE, ROWS);
        copy.run("ALTER TABLE t ADD CHECK (a < 5)");
        source.run("INSERT INTO t VALUES (7, 'bad')");
        worker.drain();
        source.run("ALTER TABLE t " + change + "; DELETE FROM t WHERE a = 7");
        settle();

        assertEqual();
    }

    @Test
    void extraRowsAreReportedAlsoWithKeepExtra() {
        start(Made.BY_ROWPOST, true, TABLE, ROWS);
        source.run("SELECT rowpost.alter_queue('q', repair => 'keep_extra'); INSERT INTO t VALUES (8, 'x')");
        source.run("ALTER TABLE t ADD c float8 DEFAULT random(); DELETE FROM t");
        worker.drain();
        makeCheckDue();

        awaitProblem("extra row(s). The table has no key");
    }

    @Test
    void aDeleteOfATextThatWasTooLongLeavesTheRowThatStartsSo() {
        start(Made.BY_DUMP, false, TABLE, "INSERT INTO t VALUES (1, 'abc')");
        copy.run("ALTER TABLE t ALTER b TYPE varchar(3)");
        useBatchesOf(10);
        source.run("INSERT INTO t VALUES (1, 'abcdef')");
        worker.drain();
        source.run(
                "SELECT rowpost.discard('q', ARRAY(SELECT id FROM rowpost.events WHERE status = 'failed')); DELETE FROM t WHERE b = 'abcdef'");
        worker.drain();

        assertEqual();
    }

    @Test
    void aSecondRoleIsGivenTheGrantForTheListOfAppliedEvents() {
        start(Made.BY_DUMP, false, TABLE, "SELECT");
        source.run(ROWS);
        settle();
        String other = TestServer.get().createRole("writer");
        copy.run("GRANT USAGE ON SCHEMA app TO %1$s; GRANT ALL ON t TO %1$s".formatted(other));
        worker.close();
        worker = Workers.open(
                source.pool(), "q", Workers.sink(Map.of("type", "postgres", "url", copy.url(other))), Map.of());
        source.run(ROWS);
        worker.pass();

        copy.run(source.text("SELECT outage_fix FROM rowpost._queue"));
        settle();
        assertEqual();
    }

    private void useBatchesOf(int events) {
        worker.close();
        worker = Workers.open(source.pool(), "q", newSink(false), Map.of("batch_size", events));
    }

    private void makeCheckDue() {
        source.run(
                "UPDATE rowpost._copy_state SET needs_recheck = true; UPDATE rowpost._check_pace SET next_step_at = now() - interval '1 min'");
    }

    private void awaitProblem(String text) {
        await().pollInSameThread().untilAsserted(() -> {
            worker.tidy();
            worker.drain();
            assertThat(source.problems()).anyMatch(problem -> problem.contains(text));
        });
    }

    private List<QueueCopy.Result> verify(QueueCopy.Mode mode) throws Exception {
        VerifyOptions.Meter silent = new VerifyOptions.Meter() {
            @Override
            public void update(long done, long estimate) {}

            @Override
            public void close() {}
        };
        return new QueueCopy(source.pool(), "q", newSink(false), false)
                .verify(null, mode, new VerifyOptions(Duration.ZERO, 5, task -> silent));
    }
}
