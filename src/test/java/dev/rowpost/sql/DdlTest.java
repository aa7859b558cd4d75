package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.schema.Migrator;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Scratch;
import dev.rowpost.tools.Server;
import dev.rowpost.tools.Session;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** DDL after capture never fails a write, and what capture can't follow shows in {@code problems}. */
class DdlTest {
    @AutoClose
    private final Scene scene = new Scene()
            .run(
                    "CREATE TYPE mood AS ENUM ('ok')",
                    "CREATE TABLE t (gone int, id int PRIMARY KEY, v text, m mood DEFAULT 'ok')",
                    "ALTER TABLE t DROP gone",
                    "SELECT rowpost.capture('q', 't')",
                    "INSERT INTO t VALUES (1, 'a'), (2, 'b')");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE t ADD n int",
                "ALTER TABLE t ADD n int; ALTER TABLE t ALTER n SET DEFAULT 1",
                "ALTER TABLE t DROP v",
                "ALTER TABLE t RENAME v TO w",
                "ALTER TABLE t RENAME TO u",
                "CREATE SCHEMA s; ALTER TABLE t SET SCHEMA s",
                "CREATE INDEX ON t (v)",
                "VACUUM FULL t",
                "REINDEX TABLE CONCURRENTLY t",
                "ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (id)",
                "TRUNCATE t"
            })
    void harmlessDdlIsNoProblem(String ddl) {
        assertThat(scene.run(ddl).db.problems()).isEmpty();
        scene.copied();
        assertThat(scene.db.problems()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ALTER TABLE t ADD n int DEFAULT 5                              | column n was added with a default
            ALTER TABLE t ADD n serial                                     | column n was added with a default
            ALTER TABLE t ALTER v TYPE text USING upper(v)                 | column v was rewritten
            ALTER TYPE mood RENAME VALUE 'ok' TO 'fine'                    | enum was renamed
            ALTER TABLE t DISABLE TRIGGER "!rowpost_1", ENABLE ALWAYS TRIGGER "!rowpost_1" | disabled or changed
            BEGIN ISOLATION LEVEL REPEATABLE READ; TRUNCATE t; COMMIT      | under REPEATABLE READ
            SELECT rowpost.purge('q')                                      | was purged
            """)
    void whatNoTriggerSeesIsAProblemUntilAStreamsBackfillEnds(String ddl, String problem) {
        assertThat(scene.run(ddl).db.problems()).singleElement().asString().contains(problem);
        scene.copied();
        assertThat(scene.db.problems()).singleElement().asString().contains(problem);

        scene.run("SELECT rowpost.backfill('q')").assertCopyEquals("TABLE t");
        assertThat(scene.db.problems())
                .as("a copy may still have rows that are gone")
                .singleElement()
                .asString()
                .contains("needs repair");

        scene.run("SELECT rowpost.backfill('q')");
        Workers.open(scene.db, "q", MemorySink.stream()).drain();
        assertThat(scene.db.problems()).isEmpty();
    }

    @Test
    void aKeyColumnIsRenamedAndRetypedWithEventsPending() {
        scene.run(
                "ALTER TABLE t RENAME id TO k",
                "UPDATE t SET v = 'x' WHERE k = 1",
                "UPDATE t SET k = 3 WHERE k = 2",
                "ALTER TABLE t ALTER k TYPE text",
                "INSERT INTO t VALUES ('four', 'd')");
        scene.assertCopyEquals("TABLE t");
        scene.run("DELETE FROM t WHERE k = '1'").assertCopyEquals("TABLE t");
    }

    @Test
    void aWriterWithAnOldSnapshotFollowsARename() {
        Session old =
                scene.db.session().run("BEGIN ISOLATION LEVEL REPEATABLE READ").run("SELECT 1");
        scene.run("ALTER TABLE t RENAME id TO k");
        old.run("UPDATE t SET k = 5 WHERE k = 1").run("COMMIT");

        scene.assertCopyEquals("TABLE t");
    }

    @Test
    void aReplacedKeyNeverMergesRows() {
        scene.run("ALTER TABLE t ADD tenant int NOT NULL DEFAULT 1").copied();
        scene.run(
                "ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (tenant, id)",
                "INSERT INTO t VALUES (7, 'x', 'ok', 1), (7, 'y', 'ok', 2)");
        assertThat(scene.copied()).hasSize(2);

        scene.db.mend("so delivery to a copy waits");
        assertThat(scene.copied()).contains("7 x ok 1", "7 y ok 2");
    }

    @Test
    void writesGoOnWithoutTheKeyColumn() {
        scene.run(
                "ALTER TABLE t DROP id",
                "INSERT INTO t VALUES ('c')",
                "UPDATE t SET v = 'd'",
                "DELETE FROM t",
                "TRUNCATE t");

        assertThat(scene.events()).hasSize(9);
        assertThat(scene.db.problems()).anyMatch(problem -> problem.contains("no longer unique"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"ALTER TABLE t DISABLE TRIGGER USER", "DROP TRIGGER \"!rowpost_1\" ON t"})
    void aTriggerThatDoesntFireIsAProblemWithAFix(String ddl) {
        scene.run(ddl);
        assertThat(scene.db.text("SELECT enabled FROM rowpost.captures")).isEqualTo("f");

        scene.db.mend("disabled or missing");
        assertThat(scene.run("INSERT INTO t VALUES (3, 'c')").copied()).hasSize(3);
        assertThat(scene.db.problems()).singleElement().asString().contains("needs repair");
    }

    @Test
    void aDroppedTablesEventsAreDeliveredAndItsSuccessorTakesOver() {
        scene.run("DROP TABLE t");
        assertThat(scene.db.problems()).singleElement().asString().contains("public.t was dropped");
        assertThat(scene.copied()).hasSize(2);
        scene.db.mend("was dropped");
        assertThat(scene.db.problems()).isEmpty();

        scene.run(
                "CREATE TABLE t (id int PRIMARY KEY, v text)",
                "SELECT rowpost.capture('q', 't')",
                "INSERT INTO t VALUES (1, 'new')");
        assertThat(scene.copied()).contains("1 new");
    }

    @Test
    void aTableThatTakesACapturedOnesNameIsAProblemWithAFix() {
        scene.run(
                "CREATE TABLE next (LIKE t INCLUDING ALL); ALTER TABLE t RENAME TO old; ALTER TABLE next RENAME TO t");
        scene.db.mend("former name");

        assertThat(scene.run("INSERT INTO t VALUES (3, 'c')").copied()).contains("3 c ok");
    }

    @Test
    void aKeyKeepsItsLaneWhateverItsTypeAndTheWritersQuoting() {
        String hashes = "SELECT count(DISTINCT key_hash) FROM rowpost._pending_1";
        scene.run("SELECT rowpost.purge('q')", "TRUNCATE t", "ALTER TABLE t ALTER id TYPE text")
                .copied();
        scene.run("INSERT INTO t VALUES ('1.50', 'a')", "ALTER TABLE t ALTER id TYPE numeric USING id::numeric");
        scene.run("SELECT rowpost._refresh('q')", "UPDATE t SET v = 'b'");
        assertThat(scene.db.number(hashes)).isEqualTo(1);

        scene.db.mend("has a new type");
        scene.db.session().run("SET standard_conforming_strings = off").run("UPDATE t SET id = 1.5");
        assertThat(scene.db.number(hashes)).isEqualTo(1);
    }

    @Test
    void aCrashThatEmptiesAnUnloggedTableIsAProblem() {
        try (Scratch scratch = new Scratch()) {
            Server server = new Server(scratch, Server.embedded(), "fsync=off");
            Database db = server.postgres();
            Migrator.migrate(db.dataSource());
            db.run("""
                    CREATE UNLOGGED TABLE cache (id int PRIMARY KEY); CREATE TABLE kept (id int PRIMARY KEY);
                    SELECT rowpost.create_queue('q'), rowpost.capture('q', 'cache'), rowpost.capture('q', 'kept')""");
            String problems = "SELECT coalesce(string_agg(problem, ', '), '') FROM rowpost.problems";
            assertThat(db.text(problems)).isEmpty();

            server.crash();
            server.restart();

            String expected = "the copy of public.cache needs repair: a crash or a failover emptied an unlogged table";
            assertThat(db.text(problems)).isEqualTo(expected);
            assertThat(db.run("SELECT rowpost._refresh('q')").text(problems)).isEqualTo(expected);
        }
    }
}
