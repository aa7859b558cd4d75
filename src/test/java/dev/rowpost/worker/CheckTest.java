package dev.rowpost.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The slow comparison of {@code verify_every}. */
class CheckTest {
    private static final String DAMAGE = "DELETE FROM t WHERE id = 1; UPDATE t SET name = 'edited' WHERE id = 2500";
    private static final String VERIFIED = "SELECT verified_at IS NOT NULL FROM rowpost.captures";

    @AutoClose
    private final CopyScene scene = new CopyScene();

    private final TestDatabase source = scene.source;

    @Test
    void anEqualCopyIsVerifiedOnceThePeriodHasPassed() {
        scene.worker.tidy();
        scene.settle();
        assertThat(source.text(VERIFIED)).isEqualTo("f");

        scene.nextDay();
        scene.settle();
        assertThat(source.text(VERIFIED)).isEqualTo("t");
        assertThat(scene.repairs()).isEmpty();
    }

    @Test
    void itResendsWhatIsMissingOrDifferentAndOnlyReportsExtraRows() {
        scene.copy.run(DAMAGE + "; INSERT INTO t VALUES (0, 'own')");
        scene.nextDay();
        scene.settle();

        assertThat(scene.repairs()).containsExactly("done|2");
        assertThat(scene.problems()).singleElement().asString().contains("1 extra row(s)");
        assertThat(source.text(VERIFIED)).isEqualTo("f");

        scene.copy.run("DELETE FROM t WHERE id = 0 AND name = 'own'");
        scene.assertEqual("t");
        scene.nextDay();
        scene.settle();
        assertThat(scene.problems()).isEmpty();
        assertThat(source.text(VERIFIED)).isEqualTo("t");
    }

    @Test
    void neverMakesNoCheck() {
        scene.worker = scene.newWorker(Map.of("verify_every", "never"));
        scene.worker.drain();
        scene.copy.run(DAMAGE);
        scene.nextDay();
        scene.settle();

        assertThat(scene.copiedRows()).isEqualTo(2999);
    }

    @Test
    void anUndeliveredEventIsNoDifference() {
        scene.nextDay();
        source.run("DELETE FROM t WHERE id = 5");
        scene.stepUntil("SELECT FROM rowpost._repair WHERE phase = 'compare'");
        source.run("UPDATE t SET name = 'live' WHERE id = 6");
        scene.settle();

        assertThat(scene.repairs()).isEmpty();
        assertThat(source.text(VERIFIED)).isEqualTo("t");
    }

    @ParameterizedTest
    @CsvSource({"CHECK (name <> 'bad'), failed", "FOREIGN KEY (name) REFERENCES names NOT VALID, retrying"})
    void aStuckEventIsLeftAloneAndTheCopyIsNotVerified(String constraint, String status) {
        scene.copy.run("CREATE TABLE names (name text PRIMARY KEY); ALTER TABLE t ADD " + constraint);
        source.run("UPDATE t SET name = 'bad' WHERE id = 6");
        scene.settle();
        scene.nextDay();
        scene.settle();

        assertThat(source.lines("SELECT status FROM rowpost.events")).containsExactly(status);
        assertThat(scene.problems()).noneMatch(problem -> problem.contains("the last check"));
        assertThat(source.text(VERIFIED)).isEqualTo("f");
    }

    @Test
    void aMismatchThatCannotBeConfirmedIsNotTakenForEqual() {
        scene.copy.run("INSERT INTO t VALUES (0, 'own')");
        scene.nextDay();
        Session slowClaim = source.session().run("BEGIN; SELECT FROM rowpost._lane_1 LIMIT 1 FOR UPDATE");
        scene.stepUntil("SELECT FROM rowpost._repair WHERE step > 0");
        assertThat(source.text("SELECT phase FROM rowpost._repair")).isEqualTo("find_extra");

        slowClaim.run("COMMIT");
        scene.settle();
        assertThat(source.text("SELECT verified_at IS NULL, rows_extra FROM rowpost.captures"))
                .isEqualTo("t|1");
    }

    @Test
    void aRowThatARecheckMendsIsNoProblem() {
        scene.migrate("ALTER TABLE t ALTER name TYPE text USING upper(name)");
        scene.stepUntil("SELECT FROM rowpost._repair WHERE kind = 'recheck'");
        scene.copy.run(DAMAGE);
        scene.settle();

        scene.assertEqual("t");
        assertThat(scene.problems()).isEmpty();
    }

    @Test
    void aCopyThatNoRepairMendsIsReportedAndNotRepairedOverAndOver() {
        scene.copy.run("""
                UPDATE t SET name = 'edited' WHERE id = 7;
                CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN OLD; END';
                CREATE TRIGGER refuse BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION refuse()""");
        scene.nextDay();
        scene.settle();
        scene.worker.tidy();
        scene.settle();

        assertThat(scene.repairs()).containsExactly("done|1", "done|1", "done|1");
        assertThat(scene.problems())
                .singleElement()
                .asString()
                .contains("1 missing or different row(s), which a repair didn't mend");
    }

    @Test
    void eachStepPutsOffTheNextOfEveryQueue() {
        scene.nextDay();
        source.run(
                "UPDATE rowpost._check_pace SET next_step_at = now(); SELECT rowpost._spend_check_time('q', '1 min')");
        assertThat(source.text("SELECT next_step_at - now() BETWEEN '50 min' AND '60 min' FROM rowpost._check_pace"))
                .isEqualTo("t");
        assertThat(scene.worker.passFindsIdle()).isTrue();
        assertThat(source.text("SELECT step FROM rowpost._repair")).isEqualTo("0");

        String before = source.text("UPDATE rowpost._check_pace SET next_step_at = now() RETURNING next_step_at");
        scene.worker.pass();
        assertThat(source.text("SELECT next_step_at > ?::timestamptz FROM rowpost._check_pace", before))
                .isEqualTo("t");
    }

    @Test
    void aViewWhoseResultChangesWithNoWriteIsRefreshed() {
        source.run("""
                CREATE TABLE settings (lowest int, suffix text); INSERT INTO settings VALUES (1, 'a');
                CREATE FUNCTION setting() RETURNS settings STABLE LANGUAGE sql AS 'TABLE public.settings';
                CREATE VIEW v AS SELECT id, name || (setting()).suffix AS name FROM t WHERE id BETWEEN (setting()).lowest AND 10;
                SELECT rowpost.capture_view('q', 'v', '{id}'); SELECT rowpost.backfill('q', 'v');
                GRANT SELECT ON v, settings TO %s""".formatted(scene.role));
        scene.worker.tidy();
        scene.settle();
        source.run(
                "UPDATE settings SET lowest = 3, suffix = 'b'; UPDATE rowpost._copy_state SET checked_at = checked_at - interval '15 s'");
        scene.worker.tidy();
        scene.settle();

        scene.assertEqual("v");
        assertThat(scene.repairs()).containsExactly("done|10");
        assertThat(scene.problems()).isEmpty();

        scene.nextDay();
        assertThat(source.lines("SELECT kind FROM rowpost._repair WHERE finished_at IS NULL"))
                .containsExactlyInAnyOrder("check", "refresh");
    }
}
