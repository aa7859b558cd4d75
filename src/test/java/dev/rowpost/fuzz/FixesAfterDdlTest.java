package dev.rowpost.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** States of the kinds that {@link RandomDdlTest} reaches, each with what {@code problems} should offer. */
class FixesAfterDdlTest {
    private static final String FIX = "SELECT fix_kind, fix FROM rowpost.problems WHERE strpos(problem, ?) > 0";

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated().run("""
            CREATE TABLE t (id int PRIMARY KEY, n int, secret int NOT NULL UNIQUE);
            CREATE TABLE u (id int PRIMARY KEY, n int);
            CREATE TABLE w (id int PRIMARY KEY, n int);
            CREATE VIEW v AS SELECT id, (SELECT count(*) FROM w WHERE w.n = u.id) FROM u;
            SELECT rowpost.create_queue('q');
            SELECT rowpost.capture('q', 't', except_columns => '{secret}', filter => 'n > 0');
            SELECT rowpost.capture_view('q', 'v', '{id}', '{"w": "SELECT n FROM changed"}')""");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ALTER TABLE t DROP CONSTRAINT t_pkey, DROP secret                   | no longer unique | has no key, and the sink
            ALTER TABLE t DROP CONSTRAINT t_pkey                                | no longer unique | has an excluded column
            ALTER TABLE t DROP n CASCADE                                        | or missing       | the filter may not fit
            ALTER TABLE t RENAME TO old; CREATE TABLE t (id int PRIMARY KEY, secret int) | former name      | the filter may not fit
            CREATE TABLE child () INHERITS (t)                                  | inheritance      | has no key, and the sink
            ALTER TABLE w RENAME n TO m                                         | may miss changes | a link names
            CREATE OR REPLACE VIEW v AS SELECT 1 id, count(*) FROM pg_class     | may miss changes | system or Rowpost table
            ALTER TABLE u ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY, DISABLE TRIGGER USER | or missing | row-level security
            CREATE OR REPLACE VIEW v AS SELECT id, count(*) OVER () FROM u      | may miss changes | Check and complete
            """)
    void aCallThatWouldBeRefusedIsAdviceAndNotSql(String ddl, String problem, String advice) {
        db.run("SELECT rowpost._note_sink('q', true, false, needs_key => true)").run(ddl);
        assertThat(db.lines(FIX, problem))
                .singleElement()
                .asString()
                .startsWith("|")
                .contains(advice);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CREATE TABLE child (PRIMARY KEY (id)) INHERITS (t)                                  | inheritance | child
            ALTER TABLE t RENAME TO old; CREATE TABLE t (id int NOT NULL UNIQUE, n int, secret int) | former name | t
            """)
    void aFixForAnotherTableKeepsTheOptions(String ddl, String problem, String table) {
        db.run(ddl).mend(problem);
        assertThat(db.lines(FIX, problem)).isEmpty();
        assertThat(db.text(
                        "SELECT except_columns, filter, key FROM rowpost.captures WHERE source = ?", "public." + table))
                .isEqualTo("{secret}|((n > 0))|{id}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CREATE TABLE v (id int)                             | is not one
            CREATE VIEW v AS SELECT to_json(id) AS id FROM u    | can't be sorted
            """)
    void aDroppedViewIsUncapturedIfWhatHasItsNameWillNotDo(String ddl, String advice) {
        db.run("DROP VIEW v; " + ddl);
        assertThat(db.text(FIX, "was dropped")).contains(advice);
        db.mend("was dropped");
        assertThat(db.problems()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"id, |Mend this first: the filter names a column", "n, sql|SELECT rowpost.backfill("})
    void aFailedBackfillIsOfferedAgainOnlyIfItsFilterStillFits(String renamed, String fix) {
        db.run("SELECT rowpost.backfill('q', 't', 'id > 0'); ALTER TABLE t RENAME " + renamed + " TO other");
        Workers.open(db, "q", MemorySink.stream()).drain();
        assertThat(db.text(FIX, "failed: a column was renamed")).startsWith(fix);
    }

    @Test
    void aQueueIsDroppedByAnOwnerWhoMayNotUseTheTablesSchema() {
        String admin = TestServer.get().createRole("admin");
        db.run("SELECT rowpost.grant_access(?, 'admin')", admin);
        Session superuser = db.superuser().run("CREATE SCHEMA app; GRANT ALL ON SCHEMA app TO " + admin);
        Session owner = db.session(admin).run("CREATE TABLE app.t (id int PRIMARY KEY)");
        superuser.run("SELECT rowpost.capture('q', 'app.t'); REVOKE ALL ON SCHEMA app FROM " + admin);

        assertThat(owner.run("SELECT rowpost.drop_queue('q')").lines("TABLE rowpost.queues"))
                .isEmpty();
    }
}
