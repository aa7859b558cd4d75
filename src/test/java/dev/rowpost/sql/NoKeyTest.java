package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.api.Event;
import dev.rowpost.api.Op;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import dev.rowpost.worker.SteppedWorker;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The capture of a table with no key, and what a stream sink gets of it. */
class NoKeyTest {
    private static final String KEYS = "SELECT source, key FROM rowpost.captures ORDER BY 1";

    @AutoClose
    private final Scene scene = new Scene();

    private final TestDatabase db = scene.db;
    private final MemorySink stream = MemorySink.stream();
    private final SteppedWorker worker = Workers.open(db, "q", stream, Map.of("batch_size", 100));

    @Test
    void theWholeRowIsTheKeyAndAnUpdateIsADeleteAndAnInsert() {
        scene.run(
                "CREATE TABLE t (a int, b text)",
                "SELECT rowpost.capture('q', 't')",
                "INSERT INTO t VALUES (1, NULL), (1, NULL)",
                "UPDATE t SET b = 'x' WHERE ctid = (SELECT min(ctid) FROM t)",
                "DELETE FROM t WHERE b = 'x'",
                "TRUNCATE t");
        worker.drain();

        assertThat(stream.lines().stream().filter(line -> line.endsWith("null")))
                .containsExactly("c 1 null", "c 1 null", "d 1 null", "d 1 null");
        assertThat(stream.lines().stream().filter(line -> line.endsWith("x"))).containsExactly("c 1 x", "d 1 x");
        Event first = stream.events().get(0);
        assertThat(first.json()).contains("\"key\":{\"a\":1,\"b\":null}");
        assertThat(first.table().hasKey()).isFalse();
        assertThat(db.text("SELECT key FROM rowpost.events ORDER BY id")).isEqualTo("{\"a\": \"1\", \"b\": null}");
    }

    @Test
    void aFilterAndExcludedColumnsHoldThroughARename() {
        scene.run(
                "CREATE TABLE t (a int, b text, secret text)",
                "SELECT rowpost.capture('q', 't', except_columns => '{secret}', filter => 'a > 0')",
                "INSERT INTO t VALUES (0, 'x', 's'); UPDATE t SET a = 1",
                "ALTER TABLE t RENAME b TO c; ALTER TABLE t RENAME secret TO b; UPDATE t SET c = 'y'; UPDATE t SET a = 0");

        assertThat(scene.events())
                .containsExactly(
                        "c {\"a\": \"1\", \"b\": \"x\"}",
                        "d {\"a\": \"1\", \"c\": \"x\"}",
                        "c {\"a\": \"1\", \"c\": \"y\"}",
                        "d {\"a\": \"1\", \"c\": \"y\"}");
    }

    @Test
    void captureTakesTheBestKeyThatATableHas() {
        scene.run("""
                CREATE TABLE unique_only (a int NOT NULL UNIQUE); CREATE TABLE nullable (a int UNIQUE);
                CREATE TABLE deferred (a int PRIMARY KEY DEFERRABLE); CREATE TABLE named (a int PRIMARY KEY DEFERRABLE);
                CREATE TABLE unwanted (a int PRIMARY KEY); CREATE TABLE empty ()""", """
                SELECT rowpost.capture('q', t::regclass) FROM unnest('{unique_only,nullable,deferred,nullable}'::text[]) t;
                SELECT rowpost.capture('q', 'named', key => '{a}'), rowpost.capture('q', 'unwanted', key => '{}')""");

        assertThat(db.lines(KEYS))
                .containsExactly(
                        "public.deferred|{}",
                        "public.named|{}",
                        "public.nullable|{}",
                        "public.unique_only|{a}",
                        "public.unwanted|{}");
        assertThatThrownBy(() -> db.run("SELECT rowpost.capture('q', 'empty')"))
                .hasMessageContaining("no column to capture");
        assertThat(db.problems()).isEmpty();
    }

    @Test
    void captureSchemaPrefersPartitionsThatHaveKeys() {
        scene.run("""
                CREATE TABLE whole (a int) PARTITION BY LIST (a); CREATE TABLE whole_1 PARTITION OF whole DEFAULT;
                CREATE TABLE split (a int) PARTITION BY LIST (a); CREATE TABLE split_1 PARTITION OF split (PRIMARY KEY (a)) FOR VALUES IN (1);
                CREATE TABLE split_2 PARTITION OF split DEFAULT""", "SELECT rowpost.capture_schema('q', 'public')");

        assertThat(db.lines(KEYS)).containsExactly("public.split_1|{a}", "public.split_2|{}", "public.whole|{}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                " PARTITION BY HASH (a); CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0); CREATE TABLE t1 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 1)"
            })
    void aBackfillSendsEachOfEqualRowsAndNoneThatAWriterDeletes(String partitions) {
        scene.run(
                "CREATE TABLE t (a int)" + partitions,
                "INSERT INTO t SELECT n % 500 FROM generate_series(1, 1500) n",
                "ANALYZE t",
                "SELECT rowpost.capture('q', 't'), rowpost.backfill('q')");
        Session deleter = db.session().run("BEGIN; DELETE FROM t WHERE a = 7");
        Session undecided = db.session().run("BEGIN; DELETE FROM t WHERE a = 8");
        worker.pass();
        assertThat(db.number("SELECT rows_sent FROM rowpost.backfills")).isStrictlyBetween(0L, 1000L);
        worker.drain();
        deleter.run("COMMIT");
        undecided.run("ROLLBACK");
        worker.drain();

        assertThat(db.text("SELECT state FROM rowpost.backfills")).isEqualTo("done");
        assertThat(readRows()).isEqualTo(db.lines("SELECT a::text COLLATE \"C\" FROM t ORDER BY 1"));
    }

    @Test
    void aRowThatAnUpdateMovesDuringABackfillIsSent() {
        scene.run(
                "CREATE TABLE t AS SELECT generate_series(1, 5) a, '' AS secret",
                "SELECT rowpost.capture('q', 't', except_columns => '{secret}'), rowpost.backfill('q')");
        Session writer =
                db.session().run("BEGIN; UPDATE t SET secret = 's' WHERE a = 2; UPDATE t SET a = a WHERE a = 3");
        worker.drain();
        writer.run("COMMIT");
        worker.drain();

        assertThat(stream.lines().stream().filter(line -> !line.startsWith("d")))
                .containsExactlyInAnyOrder("r 1", "c 2", "c 3", "r 4", "r 5");
    }

    @Test
    void aBackfillStartsOverAfterTheRowsHaveMoved() {
        scene.run(
                "CREATE TABLE t AS SELECT generate_series(1, 1500) a",
                "DELETE FROM t WHERE a <= 200",
                "SELECT rowpost.capture('q', 't'), rowpost.backfill('q')");
        worker.pass();
        scene.run("VACUUM FULL t");
        worker.drain();

        assertThat(readRows().stream().distinct()).hasSize(1300);
    }

    @Test
    void aSinkThatNeedsAKeyRefusesTheTableByName() {
        scene.run(
                "CREATE TABLE t (a int); CREATE TABLE later (a int)",
                "SELECT rowpost.capture('q', 't')",
                "INSERT INTO t VALUES (1)");
        assertThat(scene.copied()).isEmpty();
        assertThat(db.problems()).anyMatch(problem -> problem.contains("public.t has no key, and this sink needs one"));
        assertThatThrownBy(() -> db.run("SELECT rowpost.capture('q', 'later')"))
                .hasMessageContaining("table public.later has no key");

        scene.run("ALTER TABLE t ADD PRIMARY KEY (a)", "SELECT rowpost.capture('q', 't', replace => true)");
        assertThat(scene.copied()).containsExactly("1");
    }

    private List<String> readRows() {
        return stream.events().stream()
                .filter(event -> event.op() == Op.READ)
                .map(Event::keyText)
                .sorted()
                .toList();
    }
}
