package dev.rowpost.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes the source after cutover has compared the part that changes. */
class CutoverRaceTest {
    private static final String UNCAPTURED = """
            CREATE TABLE early (n int); INSERT INTO early VALUES (1); CREATE SEQUENCE ticket; SELECT lo_from_bytea(7777, 'abc');
            CREATE MATERIALIZED VIEW total AS SELECT count(*) FROM early; CREATE TABLE late (n int)""";

    @AutoClose
    private final Shop shop = new Shop();

    @AutoClose
    private final TestDatabase target = TestDatabase.empty();

    private Session comparison;

    @BeforeEach
    void makeAnExactCopy() {
        shop.configure("queues: {q: {sink: {type: postgres, url: '" + target.url() + "'}}}");
        target.run("CREATE TABLE products (id int PRIMARY KEY, name text NOT NULL DEFAULT 'row-data')")
                .run(UNCAPTURED);
        shop.db.run(UNCAPTURED);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            late     | INSERT INTO early VALUES (2)
            late     | UPDATE early SET n = 2
            late     | SELECT nextval('ticket')
            late     | CREATE TABLE fresh AS SELECT 1
            late     | REVOKE TRUNCATE ON early FROM CURRENT_USER
            products | TRUNCATE early
            products | CREATE POLICY own ON products USING (false)
            products | ALTER TABLE products DISABLE TRIGGER USER; INSERT INTO products VALUES (1); ALTER TABLE products ENABLE TRIGGER USER
            """)
    void aCommitMeanwhileIsAProblem(String stopAt, String write) {
        assertThat(cutOverDuring(stopAt, write).exited(Exit.FOUND).out()).contains("the source changed");
    }

    @ParameterizedTest
    @ValueSource(strings = {"CREATE TABLE fresh AS SELECT 1", "SELECT lo_put(7777, 0, 'x')"})
    void soIsATransactionThatIsStillOpen(String write) {
        assertThat(cutOverDuring("late", "BEGIN; " + write).exited(Exit.FOUND).out())
                .contains("an open transaction");
    }

    @Test
    void soIsAWriteThatFiresNoTrigger() {
        shop.db.run("SELECT rowpost.capture('q', 'products', always => false, replace => true)");
        Session lock = target.session().run("BEGIN; LOCK late");
        Cli cutover = shop.start("cutover", "q");
        awaitLock(target);
        shop.db.superuser().run("SET session_replication_role = replica; INSERT INTO products VALUES (1)");
        lock.run("COMMIT");

        assertThat(cutover.exited(Exit.FOUND).out()).contains("the source changed");
    }

    @Test
    void aWriteToWhatIsLeftBehindOrTemporaryIsNone() {
        cutOverDuring(
                        "late",
                        "INSERT INTO early VALUES (2); CREATE TEMP TABLE scratch AS SELECT 1",
                        "--leave-behind",
                        "public.early")
                .succeeded();
    }

    @Test
    void aCommitToATableThatTheLastLookHasPassedIsAProblem() {
        Session compared = target.session().run("BEGIN; LOCK late");
        Cli cutover = shop.start("cutover", "q");
        awaitLock(target);
        // This lock stops the last look after the table "early".
        Session looked = shop.db.session().run("BEGIN; LOCK late");
        compared.run("COMMIT");
        awaitLock(shop.db);
        shop.db.run("INSERT INTO early VALUES (2)");
        looked.run("COMMIT");

        assertThat(cutover.exited(Exit.FOUND).out()).contains("the source changed");
    }

    @Test
    void soIsAWriteDuringTheFinalLookOnAServerThatKeepsCommitting() {
        Cli cutover = startOnABusyServer();
        Session stop = stopAtTheEndOfLook(3);
        Session writer = shop.db.session();
        CompletableFuture<?> write = CompletableFuture.runAsync(() -> writer.run("INSERT INTO early VALUES (2)"));
        await().until(() -> write.isDone() || lockWaits(shop.db) > 1);
        stop.run("COMMIT");

        assertThat(cutover.exited(Exit.FOUND).out()).contains("an open transaction");
        write.join();
    }

    @Test
    void suchAServerIsNoProblemByItself() {
        Cli cutover = startOnABusyServer();
        stopAtTheEndOfLook(3).run("COMMIT");

        cutover.succeeded();
    }

    @Test
    void butThereATableThatTheRoleMayNotLockIs() {
        List.of(shop.db, target)
                .forEach(side -> side.run("REVOKE UPDATE, DELETE, TRUNCATE ON early FROM CURRENT_USER"));
        shop.db.superuser().run("""
                DO $$ BEGIN
                    IF current_setting('server_version_num')::int >= 170000 THEN
                        EXECUTE format('REVOKE MAINTAIN ON early FROM %s', (SELECT relowner::regrole FROM pg_class WHERE oid = 'early'::regclass));
                    END IF;
                END $$""");
        Cli cutover = startOnABusyServer("--leave-behind", "schema-differences");
        stopAtTheEndOfLook(2).run("COMMIT");

        assertThat(cutover.exited(Exit.FOUND).out()).contains("can't lock", "permission denied for table early");
    }

    @Test
    void aSourceThatIsReadOnlyByDefaultIsVerifiedCutOverAndUninstalled() {
        shop.insert(1, 3).run("run", "--until-idle").succeeded();
        // A new column makes verify record the table's shape.
        List.of(shop.db, target).forEach(side -> side.run("ALTER TABLE products ADD note text"));
        shop.db.run("ALTER DATABASE " + shop.db.name() + " SET default_transaction_read_only = on");

        shop.run("verify", "q").succeeded();
        shop.run("cutover", "q").succeeded();
        target.run("INSERT INTO products VALUES (4)");
        assertThat(shop.run("verify", "q").exited(Exit.FOUND).out()).contains("1 extra");
        shop.run("uninstall").succeeded();
    }

    /** The cut-over stops at a table of the target. It reads "products" first, and "late" last. */
    private Cli cutOverDuring(String stopAt, String write, String... options) {
        Session lock = target.session().run("BEGIN; LOCK " + stopAt);
        Cli cutover = shop.start(
                Stream.concat(Stream.of("cutover", "q"), Stream.of(options)).toArray(String[]::new));
        awaitLock(target);
        shop.db.session().run("SET lock_timeout = '10s'").run(write);
        lock.run("COMMIT");
        return cutover;
    }

    /** Starts a cut-over, which waits for {@link #stopAtTheEndOfLook} once it has compared the tables. */
    private Cli startOnABusyServer(String... options) {
        comparison = target.session().run("BEGIN; LOCK late");
        Cli cutover = shop.start(
                Stream.concat(Stream.of("cutover", "q"), Stream.of(options)).toArray(String[]::new));
        awaitLock(target);
        return cutover;
    }

    /** Commits a transaction during each look, and returns the one that stops the given look after it has read all tables. */
    private Session stopAtTheEndOfLook(int number) {
        Session stop = comparison;
        for (int look = 1; look <= number; look++) {
            long waiting = lockWaits(shop.db);
            Session next = shop.db.session().run("SET lock_timeout = '30s'");
            CompletableFuture<?> locked = CompletableFuture.runAsync(
                    () -> next.run("BEGIN; SELECT pg_current_xact_id(); LOCK rowpost._queue"));
            await().until(() -> locked.isDone() || lockWaits(shop.db) > waiting);
            stop.run("COMMIT");
            locked.join();
            stop = next;
            awaitLock(shop.db);
        }
        return stop;
    }

    private static void awaitLock(TestDatabase database) {
        await().until(() -> lockWaits(database) > 0);
    }

    private static long lockWaits(TestDatabase database) {
        return database.number(
                "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'");
    }
}
