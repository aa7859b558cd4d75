package dev.rowpost.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import java.util.List;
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

    private static void awaitLock(TestDatabase database) {
        await().until(() -> database.number(
                        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
                > 0);
    }
}
