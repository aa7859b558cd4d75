package dev.rowpost.sql;

import static dev.rowpost.testing.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import dev.rowpost.worker.SteppedWorker;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackfillTest {
    @AutoClose
    private final Scene scene = new Scene()
            .run(
                    "CREATE TABLE t (id int PRIMARY KEY, v text)",
                    "INSERT INTO t SELECT g, 'a' FROM generate_series(1, 250) g");

    private final TestDatabase db = scene.db;
    private final SteppedWorker small = Workers.open(db, "q", scene.copy, Map.of("batch_size", 100));

    private String progress() {
        return db.text("SELECT state, rows_sent FROM rowpost.backfills ORDER BY id DESC");
    }

    /** Stops in the middle of the table, and returns how many rows were sent. */
    private long sendSome() {
        small.pass();
        long sent = db.number("SELECT rows_sent FROM rowpost.backfills");
        assertThat(sent).isStrictlyBetween(0L, 250L);
        return sent;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            k uuid PRIMARY KEY                        | md5(g::text)::uuid
            k text PRIMARY KEY                        | md5(g::text) || ' ''"\\,{'
            k varchar(5) PRIMARY KEY                  | g
            k char(5) PRIMARY KEY                     | g
            k float8 PRIMARY KEY                      | g / 7.0
            k timestamptz PRIMARY KEY                 | to_timestamp(g / 7.0)
            k bytea PRIMARY KEY                       | sha256(g::text::bytea)
            k int[] PRIMARY KEY                       | ARRAY[g % 3, g]
            k positive PRIMARY KEY                    | g
            a mood, b int, PRIMARY KEY (a, b)         | (enum_range(NULL::mood))[g % 2 + 1], g
            a int, b citext, PRIMARY KEY (a, b)       | g % 2, CASE g % 3 WHEN 0 THEN upper(md5(g::text)) ELSE md5(g::text) END
            """)
    void walksEveryKindOfKeyOnce(String columns, String values) {
        scene.run(
                "CREATE EXTENSION citext; CREATE TYPE mood AS ENUM ('z', 'a'); CREATE DOMAIN positive AS int CHECK (VALUE > 0)",
                "CREATE TABLE k (" + columns + ")",
                "INSERT INTO k SELECT " + values + " FROM generate_series(1, 250) g",
                "SELECT rowpost.capture('q', 'k'), rowpost.backfill('q')");
        small.drain();

        assertThat(progress()).isEqualTo("done|250");
        assertThat(scene.copy.rows()).hasSize(250);
    }

    @Test
    void comesBackForRowsThatAWriterHeldAndNeverSendsThemStale() {
        scene.run("SELECT rowpost.capture('q', 't'), rowpost.backfill('q')");
        Session locker = db.session().run("BEGIN").run("SELECT FROM t WHERE id = 5 FOR UPDATE");
        Session writer =
                db.session().run("BEGIN").run("UPDATE t SET v = 'new' WHERE id = 6; DELETE FROM t WHERE id = 7");
        small.drain();
        assertThat(progress()).isEqualTo("running|247");

        locker.run("ROLLBACK");
        writer.run("COMMIT");
        scene.assertCopyEquals("TABLE t");
        assertThat(progress()).isEqualTo("done|249");
        assertThat(scene.copy.lines()).doesNotContain("r 6 a", "r 7 a");
    }

    /** Each first step leaves the writer's mark on the row in another form: a subtransaction's id, or a multixact's. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT                                   | SAVEPOINT s; UPDATE t SET v = 'new' WHERE id = 6; RELEASE s
            SELECT FROM t WHERE id = 6 FOR KEY SHARE | UPDATE t SET v = 'new' WHERE id = 6
            SELECT FROM t WHERE id = 6 FOR KEY SHARE | SAVEPOINT s; UPDATE t SET v = 'new' WHERE id = 6
            """)
    void seesAWriterBesideALockerOrInASavepoint(String lock, String write) {
        scene.run("SELECT rowpost.capture('q', 't'), rowpost.backfill('q')");
        db.session().run("BEGIN").run(lock);
        Session writer = db.session().run("BEGIN").run(write);
        small.drain();
        assertThat(progress()).isEqualTo("running|249");

        writer.run("COMMIT");
        small.drain();
        assertThat(scene.copy.rows()).contains("6 new");
        assertThat(scene.copy.lines()).doesNotContain("r 6 a");
    }

    @Test
    void sendsRowsThatWereLockedOrChangedByTransactionsThatHaveEnded() {
        scene.run("SELECT rowpost.capture('q', 't'), rowpost.backfill('q')");
        Session first = db.session().run("BEGIN").run("SELECT FROM t WHERE id < 100 FOR SHARE");
        db.session().run("BEGIN").run("SELECT FROM t WHERE id < 200 FOR SHARE").run("COMMIT");
        first.run("COMMIT").run("BEGIN").run("DELETE FROM t WHERE id > 220").run("ROLLBACK");

        scene.assertCopyEquals("TABLE t");
        assertThat(progress()).isEqualTo("done|250");
    }

    /** The backfill stops where it looks at a row's writer, after it has drawn its ids. */
    @Test
    void aWriterThatCommitsInMidChunkIsNotOverwritten() {
        scene.run("SELECT rowpost.capture('q', 't'), rowpost.backfill('q')");
        db.run("""
                ALTER FUNCTION rowpost._is_running RENAME TO _was_running;
                CREATE FUNCTION rowpost._is_running(id xid) RETURNS boolean LANGUAGE sql
                    AS 'SELECT pg_advisory_xact_lock(1); SELECT rowpost._was_running(id)'""");
        Session writer =
                db.session().run("BEGIN; SELECT pg_advisory_xact_lock(1); UPDATE t SET v = 'new' WHERE id = 6");
        CompletableFuture<Integer> chunk = inBackground(small::pass);
        await().until(() -> db.number("""
                SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'""") == 1);

        writer.run("COMMIT");
        chunk.join();

        scene.assertCopyEquals("TABLE t");
        assertThat(scene.copy.lines()).doesNotContain("r 6 a");
    }

    @Test
    void aLaterChangeIsNotDeliveredBeforeItsChunkHasCommitted() {
        scene.run("SELECT rowpost.capture('q', 't'), rowpost.backfill('q')");
        Session chunk = db.session().run("BEGIN").run("SELECT rowpost._backfill_step('q', 100)");
        db.run("UPDATE t SET v = 'new' WHERE id = 6");
        MemorySink stream = MemorySink.stream();
        SteppedWorker worker = Workers.open(db, "q", stream);
        CompletableFuture<Integer> claim = inBackground(worker::pass);
        await().until(() -> claim.isDone() || db.number("""
                SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'""") == 1);

        chunk.run("COMMIT");
        claim.join();
        worker.drain();

        assertThat(stream.lines()).containsSubsequence("r 6 a", "u 6 new");
    }

    @Test
    void anotherWorkerResumesFromTheSavedPosition() {
        scene.run("SELECT rowpost.capture('q', 't', filter => 'id % 2 = 0'), rowpost.backfill('q')");
        small.pass();
        assertThat(progress()).isEqualTo("running|50");

        scene.assertCopyEquals("SELECT * FROM t WHERE id % 2 = 0");
        assertThat(scene.copy.events()).hasSize(125);
    }

    @Test
    void theShareOfAFilteredTableGrowsWithEachChunkAndStartsAgainWithARetypedKey() {
        String share = "SELECT share_done FROM rowpost.backfills";
        db.run("UPDATE t SET v = 'b' WHERE id % 10 = 0; ANALYZE t")
                .run("SELECT rowpost.capture('q', 't', filter => $$v = 'b'$$), rowpost.backfill('q')");

        db.run("SELECT rowpost._backfill_step('q', 50) FROM generate_series(1, 2)");
        assertThat(db.text(share)).isEqualTo("0.4");

        db.run("ALTER TABLE t ALTER id TYPE bigint; SELECT rowpost._backfill_step('q', 50)");
        assertThat(db.text(share)).isEqualTo("0.2");
    }

    @Test
    void theShareCountsEveryChunkWhenAFilterComesAndGoes() {
        String stepWith =
                "SELECT rowpost.capture('q', 't', filter => %s, replace => true); SELECT rowpost._backfill_step('q', 50)";
        db.run("ANALYZE t; SELECT rowpost.capture('q', 't'), rowpost.backfill('q')");
        db.run("SELECT rowpost._backfill_step('q', 50)");

        db.run(stepWith.formatted("'id % 10 = 0'"));
        assertThat(db.text("SELECT rows_sent, share_done FROM rowpost.backfills"))
                .isEqualTo("55|0.4");

        db.run(stepWith.formatted("NULL"));
        assertThat(db.text("SELECT rows_sent, share_done FROM rowpost.backfills"))
                .isEqualTo("105|0.6");
    }

    @Test
    void queuesNoMoreWhileManyEventsArePending() {
        scene.run("SELECT rowpost.capture('q', 't'), rowpost.backfill('q')");
        db.run("SELECT rowpost._backfill_step('q', 10) FROM generate_series(1, 10)");

        assertThat(progress()).isEqualTo("running|20");
    }

    @Test
    void parentsComeFirst() {
        scene.run(
                "CREATE TABLE child (id int PRIMARY KEY REFERENCES t); INSERT INTO child VALUES (250)",
                "SELECT rowpost.capture('q', 'child'), rowpost.capture('q', 't')");
        assertThat(db.lines("SELECT rowpost.backfill('q')")).hasSize(2);

        assertThat(db.lines("SELECT source FROM rowpost.backfills ORDER BY id"))
                .containsExactly("public.t", "public.child");
    }

    @Test
    void cancelStopsIt() {
        scene.run(
                "SELECT rowpost.create_queue('one', lanes => 1), rowpost.capture('one', 't'), rowpost.backfill('one')");
        SteppedWorker worker = Workers.open(db, "one", scene.copy, Map.of("batch_size", 100));
        worker.pass();
        scene.run("SELECT rowpost.cancel_backfill(1)");
        worker.drain();

        assertThat(scene.copy.rows()).hasSize(100);
        assertThat(progress()).isEqualTo("cancelled|100");
    }

    @Test
    void rowSecurityFailsItRatherThanHideRows() {
        scene.run(
                "SELECT rowpost.capture('q', 't'), rowpost.backfill('q')",
                "ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY");

        assertThat(scene.copied()).isEmpty();
        assertThat(db.text("SELECT state, last_error FROM rowpost.backfills"))
                .startsWith("failed|")
                .contains("row-level security");
        assertThat(scene.run("TRUNCATE t").db.problems())
                .anyMatch(problem -> problem.contains("TRUNCATE could not be captured"));
    }

    @Test
    void aKeyThatIsRetypedInMidWalkRestartsIt() {
        scene.run("SELECT rowpost.capture('q', 't'), rowpost.backfill('q')");
        sendSome();

        scene.run("ALTER TABLE t ALTER id TYPE text").assertCopyEquals("TABLE t");
    }

    @Test
    void soDoesAnotherCollation() {
        scene.run(
                "ALTER TABLE t ALTER id TYPE text COLLATE \"C\"",
                "SELECT rowpost.capture('q', 't'), rowpost.backfill('q')");
        long sent = sendSome();

        scene.run("ALTER TABLE t ALTER id TYPE text COLLATE \"POSIX\"");
        small.drain();
        assertThat(db.number("SELECT count(*) FROM rowpost.events")).isEqualTo(sent + 250);
    }

    @Test
    void anErrorFailsTheBackfillAndNotTheQueue() {
        scene.run("SELECT rowpost.capture('q', 't', filter => $$id > 250 OR length(v) / (id - 7) > 0$$)");
        scene.run("SELECT rowpost.backfill('q')", "INSERT INTO t VALUES (251, 'live')");

        assertThat(scene.copied()).containsExactly("251 live");
        assertThat(progress()).isEqualTo("failed|0");
    }
}
