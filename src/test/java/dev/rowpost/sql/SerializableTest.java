package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Capture makes no SERIALIZABLE transaction fail. Each script also runs on a control database that has no capture. */
class SerializableTest {
    private static final String BEGIN = "BEGIN ISOLATION LEVEL SERIALIZABLE";

    /** The primary key's index is one page. The index on code has many, so a look-up by code conflicts with nothing. */
    private static final String TABLE = """
            CREATE FUNCTION code(k int) RETURNS text IMMUTABLE RETURN lpad(k::text, 1000, '0');
            CREATE TABLE t (id int PRIMARY KEY, v text, code text) WITH (autovacuum_enabled = off);
            ALTER TABLE t ALTER code SET STORAGE PLAIN;
            CREATE UNIQUE INDEX ON t (code);
            CREATE FUNCTION put(k int, x text) RETURNS int LANGUAGE sql
                AS $$ INSERT INTO t VALUES (k, x, code(k)) ON CONFLICT (id) DO UPDATE SET v = x RETURNING id $$;
            CREATE FUNCTION take(k int) RETURNS int LANGUAGE sql SET enable_seqscan = off
                AS $$ DELETE FROM t WHERE code = code(k) RETURNING id $$;
            CREATE FUNCTION add_and_put(k int) RETURNS int LANGUAGE sql
                AS $$ INSERT INTO t VALUES (k, 'added', code(k)) RETURNING put(id, 'put') $$""";

    private static final String ROWS = "INSERT INTO t SELECT g, 'old', code(g) FROM generate_series(10, 500, 10) g";

    private static final String READ_LOCKS = """
            SELECT relation::regclass::text, page, tuple FROM pg_locks
            WHERE mode = 'SIReadLock' AND pid = pg_backend_pid() ORDER BY 1, 2, 3""";

    @AutoClose
    private final Scene scene = new Scene().run(TABLE, "SELECT rowpost.capture('q', 't', filter => 'v <> ''out''')");

    @AutoClose
    private final TestDatabase control = TestDatabase.empty().run(TABLE);

    /** Two transactions take turns with the script's statements. $k is a key of each one's own that has a row. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT put($k + 1, 'a'); SELECT put($k + 1, 'b'); SELECT put($k + 1, 'c'); SELECT put($k + 1, 'd')",
                "SELECT put($k + 1, 'a'); SELECT take($k + 1); SELECT put($k + 2, 'b')",
                "SELECT add_and_put($k + 1); SELECT add_and_put($k + 2)",
                "INSERT INTO t VALUES ($k + 1, 'a', code($k + 1)) RETURNING take(id); SELECT put($k + 2, 'b')",
                "INSERT INTO t VALUES ($k + 1, 'a', code($k + 1)) RETURNING put(id, 'out'); SELECT put($k + 2, 'b')",
                "DELETE FROM t WHERE code = code($k) RETURNING put(id, 'back'); SELECT put($k + 1, 'b')",
                "DELETE FROM t WHERE code = code($k) RETURNING put(id + 1, 'other'); SELECT put($k + 2, 'b')",
                "DELETE FROM t WHERE code = code($k) RETURNING put(put(id, 'back'), 'out'); SELECT put($k + 1, 'b')",
                "DELETE FROM t WHERE code = code($k) RETURNING add_and_put(id); SELECT put($k + 1, 'b')",
                "SELECT put($k, 'a'); UPDATE t SET id = id + 1, code = code(id + 1) WHERE code = code($k) RETURNING put($k, 'b')"
            })
    void twoWritersOfDifferentKeysBothCommit(String script) {
        assertThat(race(scene.db, script)).isEqualTo(race(control, script));

        scene.assertCopyEquals("SELECT * FROM t WHERE v <> 'out'");
    }

    /** The planner would rather read a table of one page whole than look for a row in it. */
    @Test
    void twoWritersUpsertTheirOwnKeysInASmallTable() {
        String table = "CREATE TABLE small (id int PRIMARY KEY, n int)";
        scene.run(table, "SELECT rowpost.capture('q', 'small')");
        for (TestDatabase db : List.of(control.run(table), scene.db)) {
            db.run("INSERT INTO small SELECT g, 0 FROM generate_series(1, 50) g; ANALYZE small");
            Session a = db.session().run(BEGIN);
            Session b = db.session().run(BEGIN);
            for (int turn = 0; turn < 3; turn++) {
                a.run("INSERT INTO small VALUES (1, 0) ON CONFLICT (id) DO UPDATE SET n = small.n + 1");
                b.run("INSERT INTO small VALUES (2, 0) ON CONFLICT (id) DO UPDATE SET n = small.n + 1");
            }
            a.run("COMMIT");
            b.run("COMMIT");
        }

        assertThat(scene.copied()).hasSize(50).contains("1 3", "2 3");
    }

    /** If emit read the queue's row, the writer would be between two conflicts: with the reader, and with the pause. */
    @Test
    void anEmitterIsNotFailedByAnOperator() {
        for (boolean emits : List.of(false, true)) {
            Session reader = scene.db.session().run(BEGIN).run("TABLE t");
            Session writer = scene.db.session().run(BEGIN).run("SELECT 1");
            scene.db.session().run(BEGIN).run("SELECT rowpost.pause('q')").run("COMMIT");
            if (emits) {
                writer.run("SELECT rowpost.emit('q', 'greeting', 'k', '{}')");
            }
            writer.run("SELECT put(?, 'a')", emits ? 2 : 1).run("COMMIT");
            reader.run("COMMIT");
        }

        assertThat(scene.db.lines("SELECT op FROM rowpost.events ORDER BY id")).containsExactly("c", "m", "c");
    }

    @Test
    void aWorkerTakesNoReadLocksWhereSerializableIsTheDefault() {
        scene.run(ROWS, "SELECT rowpost.backfill('q')");
        scene.run("ALTER DATABASE " + scene.db.name() + " SET default_transaction_isolation = serializable");
        // While this is open, the read locks of other SERIALIZABLE transactions stay after they commit.
        Session open = scene.db.session().run("BEGIN").run("SELECT put(1, 'a')");
        String locks = "SELECT relation::regclass FROM pg_locks JOIN pg_database d ON d.oid = database"
                + " WHERE mode = 'SIReadLock' AND datname = current_database()";
        var worker = Workers.open(scene.db, "q", scene.copy);
        worker.drain();
        worker.tidy();

        assertThat(scene.copy.rows()).hasSize(50);
        assertThat(open.lines(locks)).isEmpty();
        scene.db.session().run("TABLE t");
        assertThat(open.lines(locks)).containsExactly("t");
    }

    @ParameterizedTest
    @ValueSource(strings = {"READ COMMITTED", "SERIALIZABLE"})
    void aKeyThatANestedStatementAddsAndChangesKeepsItsRow(String isolation) {
        scene.run(ROWS, "BEGIN ISOLATION LEVEL " + isolation, "SELECT put(g, 'a') FROM generate_series(1, 5) g");
        scene.run("DELETE FROM t WHERE id = 100 RETURNING add_and_put(id)", "COMMIT");

        scene.assertCopyEquals("TABLE t");
    }

    @Test
    void aKeyThatIsEqualButHasOtherTextKeepsItsRow() {
        scene.run(
                "CREATE TABLE n (id numeric PRIMARY KEY); SELECT rowpost.capture('q', 'n'); INSERT INTO n VALUES (1.0)",
                "CREATE FUNCTION again() RETURNS void LANGUAGE sql AS 'INSERT INTO n VALUES (1.00)'",
                BEGIN,
                "DELETE FROM n RETURNING again()",
                "COMMIT");

        assertThat(scene.events())
                .containsExactly(
                        "c {\"id\": \"1.0\"}", "c {\"id\": \"1.00\"}", "d {\"id\": \"1.0\"}", "c {\"id\": \"1.00\"}");
    }

    @Test
    void pastTheLimitOfRememberedKeysTheCopyIsStillRight() {
        scene.run(ROWS, BEGIN);
        scene.run(
                "SELECT set_config('rowpost.new_keys_' || g, repeat('x', 40000), true) FROM generate_series(0, 63) g");
        scene.run("DELETE FROM t WHERE id = 100 RETURNING put(id, 'back')", "COMMIT");

        scene.assertCopyEquals("TABLE t");
    }

    /** Returns the read locks that the first transaction had taken before both committed. */
    private static List<String> race(TestDatabase db, String script) {
        db.run(ROWS);
        Session a = db.session().run("SET enable_seqscan = off").run(BEGIN);
        Session b = db.session().run("SET enable_seqscan = off").run(BEGIN);
        for (String statement : script.split("; ", -1)) {
            a.run(statement.replace("$k", "100"));
            b.run(statement.replace("$k", "400"));
        }
        List<String> locks = a.lines(READ_LOCKS);
        a.run("COMMIT");
        b.run("COMMIT");
        return locks;
    }
}
