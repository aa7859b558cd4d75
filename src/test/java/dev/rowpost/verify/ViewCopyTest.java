package dev.rowpost.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Sink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.testing.Workers;
import dev.rowpost.verify.QueueCopy.Mode;
import dev.rowpost.verify.QueueCopy.Result;
import dev.rowpost.worker.SteppedWorker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Verify and repair of a view's copy. */
class ViewCopyTest {
    @AutoClose
    private final TestDatabase source = TestDatabase.migrated().run("""
            CREATE TABLE brand (id int PRIMARY KEY, name text);
            CREATE TABLE item (shop varchar(9), id int, brand_id int REFERENCES brand, PRIMARY KEY (shop, id));
            INSERT INTO brand VALUES (1, 'Acme');
            INSERT INTO item SELECT 'a "' || n % 2, n, 1 FROM generate_series(1, 1500) n;
            CREATE VIEW doc AS SELECT shop, item.id, name FROM item JOIN brand ON brand.id = brand_id;
            SELECT rowpost.create_queue('q')""");

    @AutoClose
    private final TestDatabase copy = TestDatabase.empty();

    private final Sink sink = Workers.sink(Map.of("type", "postgres", "url", copy.url(), "create_tables", true));
    private final SteppedWorker worker = Workers.open(source, "q", sink);

    @ParameterizedTest
    @CsvSource({"id, ''", "'shop,id', 'a \"1, '"})
    void findsAndMendsAMissingAnExtraAndAChangedRow(String key, String prefix) throws Exception {
        source.run("SELECT rowpost.capture_view('q', 'doc', ?::text[])", "{" + key + "}")
                .run("SELECT rowpost.backfill('q')");
        worker.drain();
        assertThat(verify(Mode.REPORT, worker::drain).clean()).isTrue();

        copy.run(
                "DELETE FROM doc WHERE id = 1; INSERT INTO doc VALUES ('a \"1', 0); UPDATE doc SET name = 'x' WHERE id = 1201");
        String operator = TestServer.get().createRole("operator");
        source.run("SELECT rowpost.grant_access(?, 'operator')", operator).run("GRANT SELECT ON doc TO " + operator);
        Result result = new QueueCopy(source.pool(operator), "q", sink, false)
                .verify("doc", Mode.REPAIR, TestOptions.afterEachWalk(Duration.ZERO, task -> worker.drain()))
                .get(0);
        assertThat(TestOptions.differences(result.found()))
                .containsExactly(
                        "MISSING " + prefix + "1", "EXTRA " + prefix + "0", "DIFFERENT " + prefix + "1201 [name]");
        assertThat(result.clean()).isTrue();
        assertThat(copy.lines("TABLE doc ORDER BY id")).isEqualTo(source.lines("TABLE doc ORDER BY id"));
    }

    @Test
    void unbuiltDocumentsAreNoDifferenceAndNoProof() throws Exception {
        source.run(
                "DELETE FROM item WHERE id > 2; SELECT rowpost.capture_view('q', 'doc', '{id}'); SELECT rowpost.backfill('q')");
        worker.drain();
        for (String step : List.of(
                "UPDATE brand SET name = 'New'", "SELECT rowpost._link_step(capture_id, id, 10) FROM rowpost._link")) {
            source.run(step);
            Result stalled = verify(Mode.REPORT, () -> {});
            assertThat(stalled.found().differences()).isZero();
            assertThat(stalled.found().waiting()).isEqualTo(2);
        }
        assertThat(verify(Mode.REPORT, worker::drain).clean()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"'id FROM item WHERE 1 / (id - 1201) < 9'", "'id, 1 / (id - 1201) AS share FROM item'"})
    void aKeyForWhichTheViewRaisesAnErrorIsMissingAndTheOthersAreCompared(String query) throws Exception {
        source.run("DROP VIEW doc; CREATE VIEW doc AS SELECT shop, " + query)
                .run("SELECT rowpost.capture_view('q', 'doc', '{id}'); SELECT rowpost.backfill('q')");
        worker.drain();
        copy.run("UPDATE doc SET shop = 'x' WHERE id = 1202; INSERT INTO doc (id) VALUES (0)");

        Result result = verify(Mode.REPAIR, worker::drain);
        assertThat(TestOptions.differences(result.found()))
                .containsExactly("MISSING 1201", "EXTRA 0", "DIFFERENT 1202 [shop]");
        assertThat(TestOptions.differences(result.left())).containsExactly("MISSING 1201");
        assertThat(result.found().sourceRows()).isEqualTo(1500);

        source.run("DELETE FROM item WHERE id = 1201");
        assertThat(verify(Mode.REPORT, worker::drain).clean()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"'id FROM item WHERE 1 / (id - 1201) < 9'", "'id, 1 / (id - 1201) AS share FROM item'"})
    void aKeyForWhichTheViewRaisesAnErrorEqualsNoRowOfTheCopy(String query) throws Exception {
        source.run("DROP VIEW doc; CREATE VIEW doc AS SELECT " + query)
                .run("SELECT rowpost.capture_view('q', 'doc', '{id}'); SELECT rowpost.backfill('q')");
        worker.drain();
        copy.run("INSERT INTO doc (id) VALUES (1201)");

        Result result = verify(Mode.REPORT, worker::drain);
        assertThat(TestOptions.differences(result.found())).containsExactly("DIFFERENT 1201");
        assertThat(result.clean()).isFalse();
    }

    @Test
    void theViewIsReadInItsTimeZone() throws Exception {
        source.run("""
                CREATE TABLE sale (at timestamptz PRIMARY KEY); INSERT INTO sale VALUES ('2026-03-05 02:00+00');
                DROP VIEW doc; CREATE VIEW doc AS SELECT at, at::date AS day FROM sale;
                SELECT rowpost.capture_view('q', 'doc', '{at}', time_zone => 'America/New_York'); SELECT rowpost.backfill('q')""");
        worker.drain();
        assertThat(copy.text("SELECT day FROM doc")).isEqualTo("2026-03-04");
        assertThat(verify(Mode.REPORT, worker::drain).clean()).isTrue();

        copy.run("UPDATE doc SET day = '2026-03-05'");
        assertThat(TestOptions.differences(verify(Mode.REPORT, worker::drain).found()))
                .containsExactly("DIFFERENT 2026-03-05 02:00:00+00 [day]");
    }

    private Result verify(Mode mode, Runnable meanwhile) throws Exception {
        return new QueueCopy(source.pool(), "q", sink, false)
                .verify("doc", mode, TestOptions.afterEachWalk(Duration.ZERO, task -> meanwhile.run()))
                .get(0);
    }
}
