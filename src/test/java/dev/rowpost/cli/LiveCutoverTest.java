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
import tools.jackson.databind.JsonNode;

/** The command around the comparison, which {@link LiveComparisonTest} has the races of. */
class LiveCutoverTest {
    private static final String PROMPT = "Stop writes now";
    private static final String UNCAPTURED = """
            CREATE TABLE log (n int); CREATE SEQUENCE ticket; SELECT lo_from_bytea(7777, 'abc');
            CREATE MATERIALIZED VIEW total AS SELECT count(*) FROM log""";

    @AutoClose
    private final Shop shop = new Shop();

    @AutoClose
    private final TestDatabase target = TestDatabase.empty();

    @BeforeEach
    void makeAnExactCopy() {
        shop.configure("queues: {q: {sink: {type: postgres, url: '" + target.url() + "'}}}");
        target.run("CREATE TABLE products (id int PRIMARY KEY, name text NOT NULL DEFAULT 'row-data')");
        List.of(shop.db, target).forEach(side -> side.run(UNCAPTURED));
    }

    @Test
    void goesOnAtALineAndLeavesNothingInTheTarget() {
        shop.start("run");
        shop.insert(1, 3);
        Cli cutover = startUntilPrompt("--json", "--quiet-for", "1h");
        shop.insert(4, 6).db.run("SELECT nextval('ticket')");

        JsonNode result = cutover.pressEnter().succeeded().json();
        assertThat(cutover.err()).contains(PROMPT);
        assertThat(result.get("compared_whole")).isEmpty();
        assertThat(result.get("lacking")).isEmpty();
        assertThat(result.get("notes")).isEmpty();
        assertThat(target.text("SELECT count(*), nextval('ticket') FROM products"))
                .isEqualTo("6|2");
        assertNothingIsLeft();
    }

    @Test
    void goesOnAfterAQuietTimeAndTriesAgainIfThatWasOnlyAPause() {
        Session writer = shop.db.session().run("BEGIN; INSERT INTO products VALUES (1)");
        assertThat(shop.run("cutover", "q", "--live", "--quiet-for", "50ms")
                        .exited(Exit.FOUND)
                        .out())
                .contains("no write for 0.05 s", "Not yet: an open transaction", "Problem: an open transaction");

        writer.run("ROLLBACK");
        shop.run("cutover", "q", "--live", "--quiet-for", "50ms").succeeded();
    }

    @Test
    void findsWhatNoQueueCarriesAndHasChangedSinceTheFirstPass() {
        Cli cutover = startUntilPrompt("--quiet-for", "1h");
        shop.db.run("""
                INSERT INTO log VALUES (1); REFRESH MATERIALIZED VIEW total; SELECT lo_put(7777, 0, 'x');
                CREATE POLICY own ON products USING (false); CREATE TABLE fresh AS SELECT 1""");
        target.run("INSERT INTO products VALUES (1); INSERT INTO log VALUES (2)");

        assertThat(cutover.pressEnter().exited(Exit.FOUND).out())
                .contains("public.log isn't captured", "public.fresh isn't captured", "large objects", "policy own")
                .contains("public.products differs in 1 row", "Don't switch");
        assertNothingIsLeft();
    }

    @Test
    void anEditOfTheTargetDuringTheLastStepIsAProblem() {
        Cli cutover = startUntilPrompt("--quiet-for", "1h");
        Session lock = target.session().run("BEGIN; LOCK log");
        cutover.pressEnter();
        MoveScene.awaitBlockedBy(lock);
        lock.run("INSERT INTO products VALUES (1); COMMIT");

        assertThat(cutover.exited(Exit.FOUND).out()).contains("the target changed");
    }

    @Test
    void reportsWhatTheFirstPassShowsBeforeAnybodyStopsWrites() {
        target.run("INSERT INTO products VALUES (1); INSERT INTO log VALUES (1)");
        shop.db.run("SELECT nextval('ticket')");

        assertThat(shop.run("cutover", "q", "--live").exited(Exit.FOUND).out())
                .contains("differs in 1 row", "public.log isn't captured", "Keep the application running")
                .doesNotContainIgnoringCase(PROMPT);
        assertThat(target.text("SELECT is_called FROM ticket")).isEqualTo("f");
        assertNothingIsLeft();
    }

    @Test
    void ctrlCRemovesTheTriggersEvenWhileAQueryWaits() {
        Cli cutover = startUntilPrompt("--quiet-for", "1h");
        assertThat(target.number("SELECT count(*) FROM pg_trigger")).isOne();
        Session lock = target.session().run("BEGIN; LOCK log");
        cutover.pressEnter();
        MoveScene.awaitBlockedBy(lock);

        assertThat(cutover.stop()).isEqualTo(Exit.UNFINISHED);
        assertNothingIsLeft();
    }

    @Test
    void refusesBadUsage() {
        assertThat(shop.run("cutover").complaint(Exit.MISTAKE)).contains("either a queue, or --to");
        assertThat(shop.run("cutover", "q", "--to", target.url()).complaint(Exit.MISTAKE))
                .contains("either");
        assertThat(shop.run("cutover", "--to", target.url()).complaint(Exit.MISTAKE))
                .contains("has no move");
        assertThat(shop.run("cutover", "q", "--quiet-for", "1s").complaint(Exit.MISTAKE))
                .contains("goes with --live");
        assertThat(shop.run("cutover", "q", "--live", "--quiet-for", "1").complaint(Exit.MISTAKE))
                .contains("duration");

        target.superuser().run("ALTER TABLE products OWNER TO CURRENT_USER; GRANT ALL ON products TO PUBLIC");
        assertThat(shop.run("cutover", "q", "--live").complaint(Exit.MISTAKE)).contains("as the owner of its tables");
        assertNothingIsLeft();
    }

    private Cli startUntilPrompt(String... options) {
        Cli cutover = shop.start(Stream.concat(Stream.of("cutover", "q", "--live"), Stream.of(options))
                .toArray(String[]::new));
        await().until(() -> (cutover.out() + cutover.err()).contains(PROMPT) || !cutover.isRunning());
        assertThat(cutover.out() + cutover.err()).contains(PROMPT);
        return cutover;
    }

    private void assertNothingIsLeft() {
        assertThat(target.lines("""
                        SELECT tgname FROM pg_trigger UNION ALL SELECT proname FROM pg_proc WHERE proname ~ '^cutover'
                        UNION ALL SELECT relname FROM pg_class WHERE relname ~ '^cutover'""")).isEmpty();
    }
}
