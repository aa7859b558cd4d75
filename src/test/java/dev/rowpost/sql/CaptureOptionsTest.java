package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.tools.Session;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CaptureOptionsTest {
    @AutoClose
    private final Scene scene = new Scene().run("CREATE TABLE t (id int PRIMARY KEY, v text, secret text)");

    @ParameterizedTest
    @ValueSource(strings = {"columns => '{v}'", "except_columns => '{secret}'"})
    void columnsLeftOutNeverEnterTheQueue(String option) {
        scene.run(
                "SELECT rowpost.capture('q', 't', " + option + ")",
                "INSERT INTO t VALUES (1, 'a', 'hush')",
                "UPDATE t SET secret = 'hush hush'",
                "UPDATE t SET id = 2, secret = 'hush'",
                "ALTER TABLE t RENAME secret TO renamed",
                "UPDATE t SET v = 'b', renamed = 'hush!'",
                "SELECT rowpost.backfill('q')",
                "SELECT rowpost._backfill_step('q', 100)",
                "TRUNCATE t");

        assertThat(scene.db.lines("SELECT op FROM rowpost.events ORDER BY id"))
                .containsExactly("c", "d", "c", "u", "r", "d");
        assertThat(scene.db.lines("SELECT p::text FROM rowpost._pending_1 p")).noneMatch(row -> row.contains("hush"));
    }

    @Test
    void rowsEnterAndLeaveAFilterThatFollowsRenames() {
        scene.run(
                "SELECT rowpost.capture('q', 't', columns => '{}', filter => $$lower(v) LIKE 'in%' -- a comment$$)",
                "INSERT INTO t VALUES (1, 'in'), (2, 'out'), (3, NULL)",
                "ALTER TABLE t RENAME v TO w",
                "UPDATE t SET w = 'IN' WHERE id = 3",
                "UPDATE t SET w = NULL WHERE id = 1",
                "UPDATE t SET id = id + 10",
                "TRUNCATE t");

        assertThat(scene.db.lines("SELECT op || (key->>'id') FROM rowpost.events ORDER BY id"))
                .containsExactly("c1", "c3", "d1", "d3", "c13", "d13");
        assertThatThrownBy(() -> scene.run("ALTER TABLE t DROP w")).hasMessageContaining("depend");
    }

    @Test
    void aUniqueColumnSetServesAsTheKey() {
        scene.run(
                "CREATE TABLE u (a text NOT NULL, b int NOT NULL, v text, UNIQUE (b, a))",
                "SELECT rowpost.capture('q', 'u', key => '{a,b}')",
                "INSERT INTO u VALUES ('x', 1, 'v')",
                "UPDATE u SET b = 2");

        assertThat(scene.copied()).containsExactly("x 2 v");
    }

    @Test
    void aReplicasWritesAreCapturedUnlessAlwaysIsOff() {
        Session replica = scene.db.superuser().run("SET session_replication_role = replica");
        scene.run("SELECT rowpost.capture('q', 't')");
        replica.run("INSERT INTO t VALUES (1); TRUNCATE t");
        assertThat(scene.events()).hasSize(2);

        scene.run("SELECT rowpost.capture('q', 't', always => false, replace => true)");
        scene.run(
                "SELECT rowpost.capture('q', 't')",
                "SELECT rowpost.capture('q', 't', columns => '{v}', replace => true)");
        replica.run("INSERT INTO t VALUES (2)");
        assertThat(scene.events()).as("left out, always stays as it is").hasSize(2);
    }

    @Test
    void repeatingIsHarmlessAndOtherOptionsNeedReplace() {
        scene.run("SELECT rowpost.capture('q', 't', columns => '{v,id}')");
        // It takes no lock on the table, so it needn't wait for this writer.
        Session writer = scene.db.session().run("BEGIN").run("INSERT INTO t VALUES (1, 'a', 's')");
        scene.run("SELECT rowpost.capture('q', 't', columns => '{id,v}')");
        writer.run("COMMIT");
        assertThatThrownBy(() -> scene.run("SELECT rowpost.capture('q', 't')")).hasMessageContaining("replace => true");

        scene.run(
                "SELECT rowpost.capture('q', 't', filter => 'id > 1', replace => true)",
                "INSERT INTO t VALUES (0, 'z', 's'), (2, 'b', 's')");
        assertThat(scene.db.lines("SELECT queue, source, filter, enabled FROM rowpost.captures"))
                .containsExactly("q|public.t|id > 1|t");
        assertThat(scene.db.lines("SELECT key->>'id' FROM rowpost.events ORDER BY id"))
                .containsExactly("1", "2");
    }

    @Test
    void uncaptureLeavesQueuedEventsAndOtherQueues() {
        scene.run(
                "SELECT rowpost.create_queue('other'), rowpost.capture('other', 't'), rowpost.capture('q', 't')",
                "INSERT INTO t VALUES (1, 'a', 's')",
                "SELECT rowpost.uncapture('q', 't')",
                "INSERT INTO t VALUES (2, 'b', 's')");

        assertThat(scene.copied()).containsExactly("1 a s");
        assertThat(scene.db.number("SELECT pending FROM rowpost.queues WHERE queue = 'other'"))
                .isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            CREATE TABLE x (a int UNIQUE)                          | 'x', key => '{a}'                    | allows NULL
            CREATE TABLE x (a int NOT NULL)                        | 'x', key => '{a}'                    | unique index
            CREATE VIEW x AS TABLE t                               | 'x'                                  | is a view
            CREATE TEMP TABLE x (a int PRIMARY KEY)                | 'x'                                  | temporary
            SELECT                                                 | 't', columns => '{vv}'               | no column 'vv'
            SELECT                                                 | 't', except_columns => '{id}'        | part of the key
            SELECT                                                 | 't', columns => '{v}', send_new_columns => true | goes with except_columns
            SELECT                                                 | 't', filter => 'vv = 1'              | "vv" does not exist
            SELECT                                                 | 't', filter => 'v < now()::text'     | not immutable
            SELECT                                                 | 't', filter => 'v = current_user'    | value of the session
            SELECT                                                 | 't', filter => 'id IN (SELECT 1)'    | subquery
            SELECT                                                 | 't', filter => 'true); DROP TABLE t; SELECT (1' | one condition
            CREATE FUNCTION f(int) RETURNS bool IMMUTABLE RETURN true | 't', filter => 'f(id)'            | neither built in
            SELECT                                                 | 't', filter => 'v::date > ''2020-01-01''' | not immutable
            CREATE DOMAIN d AS int                                 | 't', filter => 'id::d > 0'           | domain
            """)
    void refusesWithTheCause(String setUp, String arguments, String cause) {
        scene.run(setUp);

        assertThatThrownBy(() -> scene.run("SELECT rowpost.capture('q', " + arguments + ")"))
                .hasMessageContaining(cause);
        assertThat(scene.db.lines("TABLE rowpost.captures")).isEmpty();
    }

    @Test
    void givesUpBehindALongTransaction() {
        scene.db.session().run("BEGIN").run("INSERT INTO t VALUES (1)");

        assertThatThrownBy(() -> scene.run("SELECT rowpost.capture('q', 't')"))
                .hasMessageContaining("a long transaction");
    }

    @Test
    void oddNamesWork() {
        String table = "\"My \"\"s\".\"t.%s ' 日本語" + "x".repeat(45) + "\"";
        scene.run(
                "CREATE SCHEMA \"My \"\"s\"",
                "CREATE TABLE " + table + " (key int, \"new\" text, \"order\" text, \"a, '%1$s\\\" text, image text,"
                        + " PRIMARY KEY (\"a, '%1$s\\\", key))");
        scene.db.run("SELECT rowpost.capture('q', ?::regclass, filter => ?)", table, "\"new\" <> '%s'");
        scene.run(
                "INSERT INTO " + table + " VALUES (1, 'n', 'o', 'k', 'i'), (2, '%s', 'o', 'k', 'i')",
                "UPDATE " + table + " SET key = key + 10",
                "SELECT rowpost.backfill('q')");
        assertThat(scene.copied()).containsExactly("11 n o k i");
        assertThat(scene.copy.lines()).contains("r 11 n o k i");
        assertThat(scene.run("TRUNCATE " + table).copied()).isEmpty();
        assertThat(scene.db.problems()).isEmpty();
    }

    @Test
    void aThousandColumnsWork() {
        String columns = IntStream.range(0, 1000)
                .mapToObj(i -> "c" + i + " int DEFAULT 0")
                .collect(Collectors.joining(","));
        scene.run(
                "CREATE TABLE wide (" + columns + ", PRIMARY KEY (c0))",
                "SELECT rowpost.capture('q', 'wide')",
                "INSERT INTO wide DEFAULT VALUES",
                "UPDATE wide SET c0 = 1, c999 = 9");

        scene.assertCopyEquals("TABLE wide");
    }
}
