package dev.rowpost.sink.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A table of a followed schema gets the name of a table that the target has had, with rows. */
class TargetsOwnTableTest {
    private static final String TABLE =
            "CREATE TABLE %1$s (id int PRIMARY KEY, v text); INSERT INTO %1$s VALUES (1, '%2$s')";
    private static final String WAITS = "the new table public.reports waits";

    @AutoClose
    private final TestDatabase source = TestDatabase.migrated()
            .run("SELECT rowpost.create_queue('q'); SELECT rowpost.capture_schema('q', 'public')");

    @AutoClose
    private final TestDatabase copy = TestDatabase.empty().run(TABLE.formatted("reports", "own"));

    @BeforeEach
    void startWorker() {
        Workers.open(source, "q", Workers.sink(Map.of("type", "postgres", "url", copy.url(), "create_tables", true)))
                .start();
    }

    @Test
    void aNewTableWaitsUntilItIsAccepted() {
        source.run(TABLE.formatted("reports", "new"));
        awaitProblem(WAITS);
        assertThat(copy.lines("TABLE reports")).containsExactly("1|own");

        source.mend(WAITS);

        awaitRow("reports", "1|new");
    }

    @Test
    void aRenamedTableStaysWithItsCopy() {
        source.run(TABLE.formatted("drafts", "new"));
        awaitRow("drafts", "1|new");

        source.run("ALTER TABLE drafts RENAME TO reports").run("UPDATE reports SET v = 'newer'");

        awaitRow("drafts", "1|newer");
        assertThat(copy.lines("TABLE reports")).containsExactly("1|own");
    }

    @Test
    void aRenamedTableWaitsIfEitherOfTwoTablesCouldBeItsCopy() {
        copy.run("CREATE TABLE drafts (id int PRIMARY KEY, v text)");
        source.run(TABLE.formatted("drafts", "new"));
        awaitRow("drafts", "1|new");

        source.run("ALTER TABLE drafts RENAME TO reports").run("UPDATE reports SET v = 'newer'");
        awaitProblem("the renamed table public.reports waits");
        assertThat(copy.lines("TABLE reports")).containsExactly("1|own");

        copy.run("ALTER TABLE reports RENAME TO own_reports");
        source.mend("the renamed table public.reports waits");

        awaitRow("drafts", "1|newer");
        assertThat(copy.lines("TABLE own_reports")).containsExactly("1|own");
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT rowpost.uncapture('q', 'reports')", "DROP TABLE reports"})
    void theEventsOfATableThatWasNeverAcceptedCanBeDiscarded(String end) {
        String waiting = "SELECT count(*) FROM rowpost.events WHERE reason = 'sink_busy'";
        source.run(TABLE.formatted("reports", "new"));
        awaitProblem(WAITS);
        source.run("INSERT INTO reports VALUES (2, 'later')");
        await().until(() -> source.number(waiting) > 0);

        source.run(end);
        awaitProblem("is no longer captured, and its events still wait");
        source.mend("is no longer captured, and its events still wait");

        assertThat(source.number(waiting)).isZero();
        assertThat(copy.lines("TABLE reports")).containsExactly("1|own");
    }

    private void awaitProblem(String text) {
        await().untilAsserted(() -> assertThat(source.problems()).anyMatch(problem -> problem.contains(text)));
    }

    private void awaitRow(String table, String row) {
        await().until(() -> copy.number("SELECT count(*) FROM pg_class WHERE relname = '" + table + "'") > 0);
        await().untilAsserted(() -> assertThat(copy.lines("TABLE " + table)).containsExactly(row));
    }
}
