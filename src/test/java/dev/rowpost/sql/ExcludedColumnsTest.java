package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The value {@code hush} stands for a secret, which must enter no event whatever becomes of its column. */
class ExcludedColumnsTest {
    private static final String EXCEPT = "SELECT rowpost.capture('q', 't', except_columns => '{ssn}')";
    private static final List<String> OPTIONS = List.of("except_columns => '{ssn}'", "columns => '{v}'");
    private static final List<String> MIGRATIONS = List.of(
            "ADD ssn_new varchar; UPDATE t SET ssn_new = ssn; DROP ssn; RENAME ssn_new TO ssn",
            "RENAME ssn TO ssn_old; ADD ssn varchar; UPDATE t SET ssn = ssn_old; DROP ssn_old",
            "RENAME ssn TO x; RENAME v TO ssn; RENAME x TO v",
            "DROP v; RENAME ssn TO v",
            "RENAME v TO w; RENAME ssn TO v",
            "ADD derived text GENERATED ALWAYS AS (ssn) STORED",
            "ALTER ssn TYPE varchar(20); RENAME ssn TO \"S s'n\"");

    @AutoClose
    private final Scene scene = new Scene()
            .run(
                    "CREATE TABLE t (gone int, id int PRIMARY KEY, v text, ssn text DEFAULT 'hush') PARTITION BY HASH (id)",
                    "ALTER TABLE t DROP gone; CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 1, REMAINDER 0)");

    private final TestDatabase db = scene.db;

    /** When a worker looks at the catalog. */
    enum Noticed {
        AFTER_EACH_STEP,
        AT_THE_END
    }

    static Stream<Arguments> migrations() {
        return OPTIONS.stream()
                .flatMap(option -> MIGRATIONS.stream()
                        .flatMap(steps -> Stream.of(Noticed.values()).map(when -> Arguments.of(option, steps, when))));
    }

    @ParameterizedTest
    @MethodSource("migrations")
    void noMigrationLetsASecretThrough(String option, String steps, Noticed noticed) {
        db.run("SELECT rowpost.capture('q', 't', " + option + ")");
        // This session has planned the trigger before the migration, and writes straight to the partition.
        Session writer = db.session();
        int rows = 0;
        writer.run("INSERT INTO t0 (id) VALUES (0)");
        for (String step : steps.split("; ", -1)) {
            db.run(step.startsWith("UPDATE") ? step : "ALTER TABLE t " + step);
            if (noticed == Noticed.AFTER_EACH_STEP) {
                db.run("SELECT rowpost._refresh('q')");
            }
            writer.run("INSERT INTO t0 (id) VALUES (" + ++rows + "); UPDATE t0 SET id = -id WHERE id > 0");
        }
        scene.run("DELETE FROM t WHERE id = 0", "SELECT rowpost.backfill('q')");
        assertThat(scene.copied()).hasSize(rows);
        assertThat(scene.run("TRUNCATE t").copied()).isEmpty();

        assertThat(db.lines("SELECT e::text FROM rowpost.events e"))
                .isNotEmpty()
                .noneMatch(row -> row.contains("hush"));
    }

    @Test
    void aNewColumnIsSentOnlyAfterTheCallThatProblemsGives() {
        scene.run(
                EXCEPT,
                "ALTER TABLE t ADD n int",
                EXCEPT,
                EXCEPT.replace(")", ", replace => true)"),
                "INSERT INTO t VALUES (1, 'a', 'hush', 5)");
        assertThat(scene.copied()).containsExactly("1 a");
        assertThat(db.problems()).singleElement().asString().contains("new columns of public.t are not sent: n.");

        db.mend("new columns");
        assertThat(db.problems()).singleElement().asString().contains("needs repair");
        assertThat(scene.run("SELECT rowpost.backfill('q')").copied()).containsExactly("1 a 5");
    }

    @Test
    void puttingBackATriggerSendsNoNewColumn() {
        scene.run(
                EXCEPT, "ALTER TABLE t ADD ssn_new text DEFAULT 'hush'", "ALTER TABLE t DISABLE TRIGGER USER", EXCEPT);
        scene.run("INSERT INTO t VALUES (1, 'a')", "ALTER TABLE t DISABLE TRIGGER USER");
        db.mend("disabled or missing");

        assertThat(scene.run("INSERT INTO t VALUES (2, 'b')").copied()).containsExactly("1 a", "2 b");
    }

    @Test
    void theListOutlivesItsColumns() {
        scene.run(EXCEPT, "ALTER TABLE t DROP ssn", EXCEPT, "ALTER TABLE t DISABLE TRIGGER USER");
        db.mend("disabled or missing");
        scene.run("ALTER TABLE t ADD ssn text DEFAULT 'hush', ADD ssn_new text DEFAULT 'hush'");

        assertThat(scene.run("INSERT INTO t VALUES (1, 'a')").copied()).containsExactly("1 a");
    }

    @ParameterizedTest
    @ValueSource(strings = {"except_columns => '{ssn}'", "columns => '{v}'"})
    void aColumnThatReplacesTheKeyIsSent(String option) {
        scene.run(
                "CREATE TABLE k (id int PRIMARY KEY, v text, ssn text, id_big bigint)",
                "SELECT rowpost.capture('q', 'k', " + option + ")");
        for (String next : List.of("id_big", "id_bigger")) {
            scene.run(
                    "ALTER TABLE k ADD IF NOT EXISTS %s bigint; SELECT rowpost._refresh('q')".formatted(next),
                    "ALTER TABLE k DROP id; ALTER TABLE k RENAME %s TO id; ALTER TABLE k ADD PRIMARY KEY (id)"
                            .formatted(next),
                    "INSERT INTO k (id) VALUES (1); SELECT rowpost._refresh('q'); DELETE FROM k");
        }

        assertThat(db.lines("SELECT key FROM rowpost.events")).hasSize(4).containsOnly("{\"id\": \"1\"}");
    }

    /** A restore gives the table another OID, and numbers its columns without the dropped ones. */
    @ParameterizedTest
    @ValueSource(strings = {"except_columns => '{ssn}'", "columns => '{v}'"})
    void aSecretThatIsRenamedJustAfterARestoreIsNotSent(String option) {
        scene.run(
                "SELECT rowpost.capture('q', 't', " + option + ")",
                "CREATE TABLE restored (LIKE t INCLUDING ALL); UPDATE rowpost._capture SET source = 'restored'; DROP TABLE t",
                "CREATE TRIGGER \"!rowpost_1\" AFTER INSERT ON restored FOR EACH ROW EXECUTE FUNCTION rowpost._capture_1()",
                "INSERT INTO restored VALUES (1, 'a')",
                "ALTER TABLE restored RENAME v TO w; ALTER TABLE restored RENAME ssn TO v",
                "INSERT INTO restored VALUES (2, 'b'); SELECT rowpost._refresh('q'); INSERT INTO restored VALUES (3, 'c')");

        assertThat(db.lines("SELECT after FROM rowpost.events ORDER BY id"))
                .hasSize(3)
                .startsWith("{\"v\": \"a\", \"id\": \"1\"}")
                .noneMatch(row -> row.contains("hush"));
    }

    @Test
    void aFirstLoadReadsNoColumnThatHasJustTakenAnothersName() {
        scene.run(EXCEPT, "SELECT rowpost.backfill('q')", "ALTER TABLE t DROP v; ALTER TABLE t RENAME ssn TO v");

        assertThatThrownBy(() -> db.run(
                        "SELECT * FROM rowpost._load_rows(1, 1, NULL, NULL, '{id,v}', '{}') AS (id text, v text)"))
                .hasMessageContaining("the table was altered");
    }

    @Test
    void aRenamedColumnIsSentOrLeftOutAsBefore() {
        scene.run(
                EXCEPT, "ALTER TABLE t RENAME ssn TO s; ALTER TABLE t RENAME v TO w", "INSERT INTO t VALUES (1, 'a')");

        assertThat(scene.copied()).containsExactly("1 a");
        assertThat(db.text("SELECT except_columns FROM rowpost.captures")).isEqualTo("{s}");
        assertThat(db.problems()).noneMatch(problem -> problem.contains("not sent"));
    }

    @Test
    void sendNewColumnsSendsThemButNotTheExcludedOneUnderANewName() {
        scene.run("SELECT rowpost.capture('q', 't', except_columns => '{ssn}', send_new_columns => true)", EXCEPT);
        scene.run(
                "INSERT INTO t VALUES (1, 'a')",
                "ALTER TABLE t RENAME ssn TO s; ALTER TABLE t ADD ssn text DEFAULT 'hush', ADD n int");

        assertThat(scene.run("UPDATE t SET n = 5").copied()).containsExactly("1 a 5");
        assertThat(scene.run("UPDATE t SET n = 6").copied()).containsExactly("1 a 6");
        assertThat(db.problems()).noneMatch(problem -> problem.contains("not sent"));

        scene.run("SELECT rowpost.capture('q', 't', except_columns => '{s}', replace => true)");
        assertThat(db.text("SELECT send_new_columns FROM rowpost.captures")).isEqualTo("f");
    }

    @Test
    void aListedColumnIsSentAgainAfterItWasReplaced() {
        scene.run(
                "SELECT rowpost.capture('q', 't', columns => '{v}')",
                "ALTER TABLE t ADD v_new int",
                "INSERT INTO t (id, v) VALUES (1, '7')");
        scene.copied();
        scene.run("ALTER TABLE t DROP v; ALTER TABLE t RENAME v_new TO v", "UPDATE t SET v = 8");

        assertThat(scene.copied()).containsExactly("1 8");
    }

    @Test
    void aColumnThatTookAListedNameIsReported() {
        scene.run(
                "SELECT rowpost.capture('q', 't', columns => '{v}')",
                "ALTER TABLE t DROP v; ALTER TABLE t RENAME ssn TO v");
        db.mend("left out under another name: v.");

        assertThat(scene.run("INSERT INTO t VALUES (1, 'wanted')").copied()).containsExactly("1 wanted");
    }
}
