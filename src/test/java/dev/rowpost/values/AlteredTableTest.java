package dev.rowpost.values;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.EventSchema;
import dev.rowpost.worker.SteppedWorker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A stream gets each queued event as the table was at its write, and a copy gets it as the table is. */
class AlteredTableTest {
    @AutoClose
    private final Feed feed;

    AlteredTableTest(@TempDir Path folder) {
        feed = new Feed(folder).table("id int PRIMARY KEY, a int, b text");
        feed.source.run("INSERT INTO t VALUES (1, 10, '11')");
    }

    /** Runs each statement in a transaction of its own, and then delivers. Returns each event's {@code after}. */
    private List<String> rowsAfter(String... statements) throws IOException {
        List.of(statements).forEach(feed.source::run);
        return feed.deliver().changes().stream()
                .map(change -> change.substring(change.indexOf("'after':") + 8))
                .toList();
    }

    @Test
    void anAddedColumnHasItsTypeFromItsFirstEvent() throws IOException {
        assertThat(rowsAfter("ALTER TABLE t ADD c boolean[]", "INSERT INTO t VALUES (2, 20, '21', '{t}')"))
                .containsExactly("{'id':1,'a':10,'b':'11'}", "{'id':2,'a':20,'b':'21','c':[true]}");
        feed.assertCopyIsExact();
    }

    @Test
    void aDroppedColumnKeepsItsType() throws IOException {
        assertThat(rowsAfter("ALTER TABLE t DROP a", "INSERT INTO t VALUES (2, '21')"))
                .containsExactly("{'id':1,'a':10,'b':'11'}", "{'id':2,'b':'21'}");
        feed.assertCopyIsExact();
    }

    @Test
    void renamedColumnsAreFollowedInTheKeyToo() throws IOException {
        rowsAfter("ALTER TABLE t RENAME a TO z", "ALTER TABLE t RENAME id TO no", "INSERT INTO t VALUES (2, 20, '21')");
        assertThat(feed.changes())
                .containsExactly(
                        "'c','key':{'id':1},'before':null,'after':{'id':1,'a':10,'b':'11'}",
                        "'c','key':{'no':2},'before':null,'after':{'no':2,'z':20,'b':'21'}");
        feed.assertCopyHas("SELECT no, z, b FROM t ORDER BY no");
    }

    @Test
    void aNameThatNoWorkerSawIsFollowed() throws IOException {
        assertThat(rowsAfter(
                        "ALTER TABLE t RENAME a TO y",
                        "INSERT INTO t VALUES (2, 20, '21')",
                        "ALTER TABLE t RENAME y TO z"))
                .containsExactly("{'id':1,'a':10,'b':'11'}", "{'id':2,'y':20,'b':'21'}");
        feed.assertCopyHas("SELECT id, z, b FROM t ORDER BY id");
    }

    @Test
    void swappedNamesKeepTheirOwnValues() throws IOException {
        assertThat(rowsAfter(
                        "ALTER TABLE t RENAME a TO x; ALTER TABLE t RENAME b TO a; ALTER TABLE t RENAME x TO b",
                        "INSERT INTO t VALUES (2, 20, '21')"))
                .containsExactly("{'id':1,'a':10,'b':'11'}", "{'id':2,'b':20,'a':'21'}");
        feed.assertCopyHas("SELECT id, a, b FROM t ORDER BY id");
    }

    @Test
    void aRetypedColumnHasTheTypeOfEachWrite() throws IOException {
        assertThat(rowsAfter(
                        "ALTER TABLE t ALTER a TYPE text, ALTER b TYPE int USING b::int",
                        "INSERT INTO t VALUES (2, '20', 21)"))
                .containsExactly("{'id':1,'a':10,'b':'11'}", "{'id':2,'a':'20','b':21}");
        feed.assertCopyIsExact();
    }

    @Test
    void aColumnThatIsDroppedAndAddedAgainIsAnother() throws IOException {
        assertThat(rowsAfter("ALTER TABLE t DROP b, ADD b int", "INSERT INTO t VALUES (2, 20, 21)"))
                .containsExactly("{'id':1,'a':10,'b':'11'}", "{'id':2,'a':20,'b':21}");
        feed.assertCopyIsExact();
    }

    @Test
    void aValueOfATypeThatNoWorkerSawIsAString() throws IOException {
        assertThat(rowsAfter(
                        "ALTER TABLE t ALTER a TYPE text, ADD brief int",
                        "INSERT INTO t VALUES (2, '1, }', '21', 22)",
                        "ALTER TABLE t ALTER a TYPE int USING 0, DROP brief"))
                .containsExactly("{'id':1,'a':10,'b':'11'}", "{'id':2,'a':'1, }','b':'21','brief':'22'}");
    }

    @Test
    void aRenamedTableHasTheNameOfEachWrite() throws IOException {
        rowsAfter(
                "CREATE SCHEMA s; ALTER TABLE t RENAME TO u; ALTER TABLE u SET SCHEMA s", "INSERT INTO s.u VALUES (2)");
        assertThat(feed.lines("plain"))
                .map(line -> EventSchema.check(line).get("source"))
                .map(source -> source.get("schema").asString() + "."
                        + source.get("table").asString())
                .containsExactly("public.t", "s.u");
        assertThat(feed.copy.lines("TABLE t ORDER BY id")).containsExactly("1|10|11", "2||");
    }

    @Test
    void aDroppedTablesEventsAreDelivered() throws IOException {
        assertThat(rowsAfter("DROP TABLE t")).containsExactly("{'id':1,'a':10,'b':'11'}");
    }

    @Test
    void aRunningWorkerNoticesAChangedCompositeType() throws IOException {
        feed.source.run("CREATE TYPE pair AS (x int); ALTER TABLE t DROP a, DROP b, ADD p pair");
        feed.source.run("INSERT INTO t VALUES (2, ROW(1))");
        try (SteppedWorker worker = feed.worker("plain")) {
            worker.drain();
            feed.source.run("INSERT INTO t VALUES (3, ROW(1))");
            feed.source.run("ALTER TYPE pair ADD ATTRIBUTE y int").run("INSERT INTO t VALUES (4, ROW(1, 2))");
            worker.drain();
        }
        assertThat(rowsAfter()).endsWith("{'id':2,'p':{'x':1}}", "{'id':3,'p':{'x':1}}", "{'id':4,'p':{'x':1,'y':2}}");
    }

    @Test
    void eventsBeforeAndAfterTheChangeInOneTransactionKeepTheirTypes() throws IOException {
        assertThat(rowsAfter("""
                        BEGIN; INSERT INTO t VALUES (2, 20, '21'); ALTER TABLE t RENAME a TO z;
                        INSERT INTO t VALUES (3, 30, '31'); COMMIT"""))
                .containsExactly("{'id':1,'a':10,'b':'11'}", "{'id':2,'a':20,'b':'21'}", "{'id':3,'z':30,'b':'31'}");
        feed.assertCopyHas("SELECT id, z, b FROM t ORDER BY id");
    }
}
