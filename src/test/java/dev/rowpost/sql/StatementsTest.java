package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.rowpost.tools.Session;
import java.io.StringReader;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;

/** Whatever statement changes rows, the last event of each key is the row as committed. */
class StatementsTest {
    @AutoClose
    private final Scene scene = new Scene()
            .run(
                    "CREATE TABLE t (id int PRIMARY KEY, v text)",
                    "SELECT rowpost.capture('q', 't')",
                    "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UPDATE t SET id = id + 100",
                "UPDATE t SET id = id - 1",
                "INSERT INTO t VALUES (1, 'x'), (4, 'y') ON CONFLICT (id) DO UPDATE SET v = excluded.v",
                "WITH d AS (DELETE FROM t RETURNING id) INSERT INTO t SELECT id, 'again' FROM d",
                "WITH d AS (DELETE FROM t RETURNING id) SELECT put(id) FROM d",
                "UPDATE t SET v = 'outer' RETURNING put(id)",
                "INSERT INTO t VALUES (7, 'x'), (8, 'y') RETURNING take(id)",
                "TRUNCATE t",
                "TRUNCATE t; INSERT INTO t VALUES (2, 'new')",
                "BEGIN; UPDATE t SET v = 'x'; SAVEPOINT s; DELETE FROM t; ROLLBACK TO s; COMMIT",
                "BEGIN; INSERT INTO t VALUES (9, 'x'); DELETE FROM t WHERE id > 2; UPDATE t SET v = 'y'; UPDATE t SET v = 'z'; COMMIT"
            })
    void theCopyFollows(String statement) {
        scene.run(
                "CREATE FUNCTION put(k int) RETURNS void LANGUAGE sql"
                        + " AS $$ INSERT INTO t VALUES (k, 'inner') ON CONFLICT (id) DO UPDATE SET v = 'inner' $$",
                "CREATE FUNCTION take(k int) RETURNS void LANGUAGE sql AS $$ DELETE FROM t WHERE id = k $$");
        scene.copied();
        scene.run(statement).assertCopyEquals("TABLE t");
    }

    @Test
    void mergeAndCopyAreCaptured() throws Exception {
        assumeTrue(scene.db.version() >= 15);
        scene.db
                .session()
                .connection()
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyIn("COPY t FROM STDIN", new StringReader("4\td\n"));
        scene.run(
                "MERGE INTO t USING (VALUES (1), (2), (5)) s (id) ON s.id = t.id WHEN MATCHED AND t.id = 1 THEN DELETE"
                        + " WHEN MATCHED THEN UPDATE SET v = 'm' WHEN NOT MATCHED THEN INSERT VALUES (s.id, 'n')");

        assertThat(scene.copied()).containsExactly("2 m", "3 c", "4 d", "5 n");
    }

    @Test
    void cascadesAreCaptured() {
        scene.run(
                "CREATE TABLE child (name text PRIMARY KEY, parent int REFERENCES t ON DELETE CASCADE ON UPDATE CASCADE)",
                "SELECT rowpost.capture('q', 'child')",
                "INSERT INTO child VALUES ('x', 1), ('y', 2)",
                "DELETE FROM t WHERE id = 1",
                "UPDATE t SET id = 20 WHERE id = 2");
        assertThat(scene.copied()).containsExactly("20 b", "3 c", "y 20");

        assertThat(scene.run("TRUNCATE t CASCADE").copied()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UPDATE t SET v = v || '!' WHERE id = k",
                "UPDATE t SET v = v || '!' WHERE id <> k",
                "UPDATE t SET v = v",
                "DELETE FROM t WHERE id = k",
                "DELETE FROM t WHERE id = k + 1",
                "UPDATE t SET id = id + 1000 WHERE id = k + 1",
                "INSERT INTO t VALUES (k, 'back') ON CONFLICT DO NOTHING",
                "INSERT INTO t VALUES (k + 1, 'back') ON CONFLICT DO NOTHING",
                "DELETE FROM t WHERE id = k + 1; INSERT INTO t VALUES (k + 1, 'twin')"
            })
    void aUsersOwnTriggerChangesRowsAgain(String action) {
        scene.run(
                "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ DECLARE k int := coalesce(NEW.id, OLD.id);"
                        + " BEGIN IF pg_trigger_depth() = 1 THEN " + action + "; END IF; RETURN NULL; END $$",
                "CREATE TRIGGER \"0first\" AFTER INSERT OR UPDATE OR DELETE ON t FOR EACH ROW EXECUTE FUNCTION f()");
        for (String statement : List.of(
                "INSERT INTO t VALUES (11, 'x'), (12, 'y'), (13, 'z')",
                "UPDATE t SET v = 'u' WHERE id < 10",
                "UPDATE t SET id = id + 20 WHERE id BETWEEN 11 AND 13",
                "DELETE FROM t WHERE id < 1000")) {
            scene.run(statement).assertCopyEquals("TABLE t");
        }
    }

    @Test
    void anUpdateThatChangesNothingMakesNoEvent() {
        assertThat(scene.run("UPDATE t SET v = v").events()).hasSize(3);
    }

    @Test
    void keysThatAreEqualButReadDifferentlyKeepTheirRow() {
        scene.run(
                "SELECT rowpost.purge('q')",
                "CREATE EXTENSION citext",
                "CREATE TABLE k (n numeric, c citext, f float8, i interval, PRIMARY KEY (n, c, f, i))",
                "SELECT rowpost.capture('q', 'k')",
                "INSERT INTO k VALUES (1.0, 'a', 0, '1 day')",
                "UPDATE k SET n = 1.00",
                "UPDATE k SET c = 'A'",
                "UPDATE k SET f = '-0'",
                "UPDATE k SET i = '24 hours'");

        assertThat(scene.db.text("SELECT count(*), count(DISTINCT key_hash) FROM rowpost._pending_1"))
                .isEqualTo("9|1");
        assertThat(scene.copied()).containsExactly("1.00 A -0 24:00:00");
    }

    @Test
    void serializableWritersOfDifferentRowsDontConflict() {
        scene.run(
                "CREATE FUNCTION same() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN NEW; END $$",
                "CREATE TRIGGER touch BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION same()");
        Session a = scene.db.session().run("SET enable_seqscan = off").run("BEGIN ISOLATION LEVEL SERIALIZABLE");
        Session b = scene.db.session().run("SET enable_seqscan = off").run("BEGIN ISOLATION LEVEL SERIALIZABLE");
        for (int turn = 0; turn < 3; turn++) {
            a.run("UPDATE t SET v = v || 'a' WHERE id = 1");
            b.run("UPDATE t SET v = v || 'b' WHERE id = 2");
        }
        a.run("COMMIT");
        b.run("COMMIT");

        assertThat(scene.copied()).containsExactly("1 aaaa", "2 bbbb", "3 c");
    }
}
