package dev.rowpost.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.testing.TestDatabase;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a repair must not delete. */
class RepairSafetyTest {
    private static final String DROP_MOST = "ALTER TABLE t DETACH PARTITION t1; ALTER TABLE t DETACH PARTITION t2";

    private static final String ATTACH_NEW =
            "; CREATE TABLE t0 (LIKE t); INSERT INTO t0 SELECT generate_series(-5000, 0);"
                    + " ALTER TABLE t ATTACH PARTITION t0 FOR VALUES FROM (MINVALUE) TO (1)";

    @AutoClose
    private final CopyScene scene = new CopyScene();

    private final TestDatabase source = scene.source;

    @Test
    void anArchiveKeepsTheRowsOfDroppedPartitions() {
        source.run("SELECT rowpost.alter_queue('q', repair => 'keep_extra')");
        scene.migrate(DROP_MOST);
        scene.settle();

        assertThat(scene.copiedRows()).isEqualTo(3000);
        assertThat(scene.problems()).isEmpty();
        assertThat(source.text("SELECT verified_at IS NOT NULL, rows_extra FROM rowpost.captures"))
                .isEqualTo("t|2000");
    }

    @Test
    void offOnlyReports() {
        source.run("SELECT rowpost.alter_queue('q', repair => 'off')");
        scene.migrate("DROP TABLE t1; ALTER TABLE t ALTER name TYPE text USING upper(name)");
        scene.nextDay();
        scene.settle();

        assertThat(scene.copy.text("SELECT count(*), max(name) FROM t")).isEqualTo("3000|item 999");
        assertThat(scene.repairs()).isEmpty();
        assertThat(String.join("\n", scene.problems()))
                .contains("needs repair", "2000 missing or different", "1000 extra");

        source.run("SELECT rowpost.alter_queue('q', repair => 'exact')");
        scene.worker.tidy();
        scene.settle();
        scene.assertEqual("t");
        assertThat(scene.problems()).isEmpty();
    }

    @Test
    void moreThanHalfOfTheRowsWaitForAnOperator() {
        scene.migrate(DROP_MOST + "; ALTER TABLE t ALTER name TYPE text USING upper(name)");
        scene.settle();
        assertThat(scene.copiedRows()).isEqualTo(3000);
        assertThat(scene.repairs()).containsExactly("waiting|1000");
        assertThat(scene.problems()).singleElement().asString().contains("would delete 2000 of the copy's 3000 rows");

        source.mend("waits for an operator");
        scene.settle();
        scene.assertEqual("t");
        assertThat(scene.problems()).isEmpty();
    }

    @Test
    void exactlyHalfDoesNotWait() {
        source.run("DELETE FROM t3");
        scene.migrate("DROP TABLE t1");
        scene.settle();

        assertThat(scene.copiedRows()).isEqualTo(1000);
    }

    @Test
    void aConfirmationCoversOnlyTheRowsThatWereCounted() {
        scene.migrate(DROP_MOST);
        scene.settle();
        assertThat(source.number("SELECT rowpost.confirm_repair('q', 't')")).isEqualTo(2000);
        source.run("DROP TABLE t3");
        scene.settle();

        assertThat(scene.copiedRows()).isEqualTo(3000);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCancelledRepairsRowsOutliveTheNextRepair(boolean checkedFirst) {
        scene.migrate(DROP_MOST + ATTACH_NEW);
        scene.settle();
        scene.migrate(
                source.text("SELECT alternative FROM rowpost.problems WHERE problem LIKE '%waits for an operator%'"));
        if (checkedFirst) {
            scene.settle();
        }
        scene.migrate("SELECT rowpost.purge('q')");
        scene.settle();

        assertThat(scene.copiedRows()).isEqualTo(8001);
        assertThat(scene.problems())
                .singleElement()
                .asString()
                .contains(checkedFirst ? "2000 extra row(s)" : "a cancelled repair");
    }

    @Test
    void onlyAnOpenRepairCanBeConfirmed() {
        assertThatThrownBy(() -> source.run("SELECT rowpost.confirm_repair('q', 't')"))
                .hasMessageContaining("has no open repair of public.t");
    }

    @Test
    void aWaitingRepairEndsByItselfOnceTheRowsAreBack() {
        scene.migrate("DROP TABLE t1, t2; CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (MINVALUE) TO (2001)");
        scene.settle();
        source.run("INSERT INTO t SELECT n, 'loaded again' FROM generate_series(1, 1900) n");
        scene.stepUntil("SELECT FROM rowpost.repairs WHERE state = 'done'");

        scene.assertEqual("t");
    }

    @Test
    void newRowsDoNotMakeTheDeletesLookFewer() {
        scene.migrate(DROP_MOST + ATTACH_NEW);
        scene.settle();
        scene.migrate("ALTER TABLE t ADD a int");
        scene.migrate("ALTER TABLE t ALTER id SET STATISTICS 5, ADD b int");
        scene.settle();

        assertThat(scene.copiedRows()).isEqualTo(8001);
        assertThat(source.lines("SELECT state FROM rowpost.repairs ORDER BY started_at"))
                .endsWith("waiting");
    }

    @Test
    void norDoTheTargetsOwnRows() {
        scene.copy.run("INSERT INTO t SELECT n, 'own' FROM generate_series(10001, 13000) n");
        scene.nextDay();
        scene.settle();
        scene.migrate("DROP TABLE t1, t2, t3");
        scene.settle();

        assertThat(scene.copiedRows()).isEqualTo(6000);
    }

    @ParameterizedTest
    @CsvSource({"true, 2400, done", "false, 3400, waiting"})
    void rowsThatAreNewerThanARestoredSourceStay(boolean checkedFirst, int rowsLeft, String state) {
        scene.copy.run("INSERT INTO t SELECT n, 'after the dump' FROM generate_series(3001, 3400) n");
        scene.migrate("UPDATE rowpost._copy_state SET history = 'of another database'");
        if (checkedFirst) {
            scene.settle();
        }
        scene.migrate("DROP TABLE t1");
        scene.settle();

        assertThat(scene.copiedRows()).isEqualTo(rowsLeft);
        assertThat(source.lines("SELECT state FROM rowpost.repairs")).containsExactly(state);
    }

    @Test
    void aTableThatIsDroppedInMidRepairKeepsItsCopy() {
        scene.migrate("DROP TABLE t1");
        scene.stepUntil("SELECT FROM rowpost._repair WHERE phase = 'delete'");
        scene.migrate("DROP TABLE t");
        scene.nextDay();
        scene.settle();

        assertThat(scene.copiedRows()).isEqualTo(3000);
        assertThat(scene.repairs()).containsExactly("cancelled|0");
    }

    @Test
    void theTargetsOwnRowsOutliveRepairs() {
        scene.copy.run("INSERT INTO t VALUES (9000, 'own')");
        scene.migrate("ALTER TABLE t ALTER name TYPE text USING upper(name)");
        scene.settle();
        assertThat(scene.problems()).singleElement().asString().contains("1 extra row(s), with no known cause");

        scene.migrate("DROP TABLE t1");
        scene.settle();
        assertThat(scene.copy.text("SELECT count(*), max(id) FROM t")).isEqualTo("2001|9000");
        assertThat(scene.problems()).singleElement().asString().contains("1 extra row(s)");
    }

    @Test
    void aCheckDoesNotTakeTheRowsOfAnUnnoticedMigrationForTheTargetsOwn() {
        scene.nextDay();
        source.run("DROP TABLE t1");
        scene.settle();

        scene.assertEqual("t");
    }

    @Test
    void norThoseOfAPartitionThatCameAndWentUnnoticed() {
        scene.migrate("DROP TABLE t3");
        scene.settle();
        source.run("CREATE TABLE t4 PARTITION OF t FOR VALUES FROM (4000) TO (5000); INSERT INTO t VALUES (4000)");
        scene.settle();
        source.run(
                "DROP TABLE t4; UPDATE rowpost._copy_state SET needs_recheck = true; SELECT rowpost._start_repairs('q', true, '1 day')");
        scene.settle();

        scene.assertEqual("t");
    }

    @Test
    void anExcludedColumnIsNotSent() {
        scene.migrate("""
                CREATE TABLE u (id int PRIMARY KEY, n int, secret text); INSERT INTO u VALUES (1, 1, 'hidden');
                SELECT rowpost.capture('q', 'u', except_columns => '{secret}')""");
        scene.migrate("ALTER TABLE u ALTER n TYPE int USING n + 1");
        scene.settle();

        assertThat(scene.copy.lines("SELECT u::text FROM u")).containsExactly("(1,2)");
    }

    @Test
    void aBadSettingIsRefused() {
        assertThatThrownBy(() -> source.run("SELECT rowpost.alter_queue('q', repair => 'on')"))
                .hasMessageContaining("repair must be exact, keep_extra or off");
        assertThatThrownBy(() -> source.run("SELECT rowpost.create_queue('r', repair => NULL)"))
                .hasMessageContaining("repair must be");
        assertThatThrownBy(() -> scene.newWorker(Map.of("verify_every", "daily")))
                .hasMessageContaining("verify_every must be never, or a duration");
    }
}
