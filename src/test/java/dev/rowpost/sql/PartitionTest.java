package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Event;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitionTest {
    @AutoClose
    private final Scene scene = new Scene()
            .run(
                    "CREATE TABLE t (id int PRIMARY KEY, v text) PARTITION BY RANGE (id)",
                    "CREATE TABLE low (v text, id int NOT NULL)",
                    "ALTER TABLE t ATTACH PARTITION low FOR VALUES FROM (0) TO (10)",
                    "CREATE TABLE mid PARTITION OF t FOR VALUES FROM (10) TO (20) PARTITION BY HASH (id)",
                    "CREATE TABLE deep PARTITION OF mid FOR VALUES WITH (MODULUS 1, REMAINDER 0)",
                    "SELECT rowpost.capture('q', 't')",
                    "CREATE TABLE late PARTITION OF t FOR VALUES FROM (20) TO (30)",
                    "INSERT INTO low VALUES ('a', 1)",
                    "INSERT INTO deep VALUES (11, 'b')",
                    "INSERT INTO late VALUES (21, 'c')");

    @Test
    void eventsCarryTheParentsNameAndRowsMoveBetweenPartitions() {
        scene.run("UPDATE t SET id = 15 WHERE id = 1").assertCopyEquals("TABLE t");

        assertThat(scene.copy.events()).extracting(Event::source).containsOnly("public.t");
        assertThat(scene.db.problems()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"t, 3", "low, 1", "mid, 1", "deep, 1", "'low, t', 3", "'deep, mid, low', 2"})
    void truncateDeletesEachRowOnce(String table, int rows) {
        scene.run("TRUNCATE " + table).assertCopyEquals("TABLE t");

        assertThat(scene.events()).filteredOn(event -> event.startsWith("d")).hasSize(rows);
    }

    /** From the second TRUNCATE on, PostgreSQL empties a partition's file in place. */
    @ParameterizedTest
    @CsvSource({"t, low", "t, t", "'low, t', low", "low, t", "mid, deep"})
    void eachTruncateOfATransactionDeletesItsRows(String first, String later) {
        scene.run("BEGIN", "TRUNCATE " + first);
        for (int id = 2; id < 5; id++) {
            scene.run("INSERT INTO t VALUES (%d, 'x'), (1%<d, 'y')".formatted(id), "TRUNCATE " + later);
        }
        scene.run("COMMIT").assertCopyEquals("TABLE t");

        assertThat(scene.events()).doesNotHaveDuplicates();
    }

    @Test
    void aTruncateThatIsRolledBackAndRepeatedDeletesItsRows() {
        scene.run("BEGIN; SAVEPOINT s; TRUNCATE t; ROLLBACK TO s; TRUNCATE low; COMMIT");

        assertThat(scene.copied()).containsExactly("11 b", "21 c");
    }

    /** A statement for each partition would make a TRUNCATE of hundreds of them slow. */
    @Test
    void oneStatementQueuesTheDeletesOfAllPartitions() {
        scene.run("TRUNCATE t");

        assertThat(scene.db.text("SELECT count(*), count(DISTINCT cmin::text) FROM rowpost._pending_1 WHERE op = 'd'"))
                .isEqualTo("3|1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            TRUNCATE late                        | public.late was truncated
            ALTER TABLE t DETACH PARTITION low   | public.low was detached
            DROP TABLE deep                      | public.deep was detached or dropped
            ALTER TABLE deep DISABLE TRIGGER USER | was disabled or changed
            CREATE TABLE x (LIKE t); INSERT INTO x VALUES (31); ALTER TABLE t ATTACH PARTITION x DEFAULT | public.x was attached
            """)
    void whatNoTriggerSeesIsAProblem(String ddl, String problem) {
        assertThat(scene.run(ddl).db.problems()).anyMatch(text -> text.contains(problem));
    }

    @Test
    void aDetachedPartitionMakesNoEvents() {
        scene.run("ALTER TABLE t DETACH PARTITION low", "INSERT INTO low VALUES ('x', 2)", "TRUNCATE low");

        assertThat(scene.events()).hasSize(3);
    }

    @Test
    void repeatingCaptureCoversLaterPartitions() {
        scene.run("SELECT rowpost.capture('q', 't')", "TRUNCATE late").assertCopyEquals("TABLE t");

        assertThat(scene.db.problems()).isEmpty();
    }

    @Test
    void aRenamedKeyIsFoundWhateverThePartitionsColumnOrder() {
        scene.run("ALTER TABLE t RENAME id TO k", "UPDATE low SET k = 2").assertCopyEquals("TABLE t");
    }
}
