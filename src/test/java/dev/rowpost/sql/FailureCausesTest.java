package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Outcome;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** {@code problems} says why events fail, and quotes no row. */
class FailureCausesTest {
    @AutoClose
    private final TestDatabase db = TestDatabase.migrated().run("""
            CREATE TABLE t (id int PRIMARY KEY, v text);
            SELECT rowpost.create_queue('q'), rowpost.capture('q', 't')""");

    @Test
    void eachKindOfErrorHasACauseWithNoRowData() {
        Map<String, String> causes = Map.of(
                "HTTP 422: hush", "HTTP 422",
                "http://example.com didn't answer within 15000ms", "no answer within 15000ms",
                "new row for relation \"t\" violates check constraint \"t_v_check\" (SQLSTATE 23514)",
                        "the check constraint \"t_v_check\"",
                "null value in column \"v\" of relation \"t\" violates not-null constraint",
                        "a null in the column \"v\"",
                "invalid input syntax for type integer: \"violates check constraint \"hush\"\" (SQLSTATE 22P02)",
                        "SQLSTATE 22P02",
                "mapper_parsing_exception: failed to parse hush", "mapper_parsing_exception",
                "java.lang.IllegalStateException: hush", "java.lang.IllegalStateException",
                "the event is too large: its JSON is over 1024 bytes", "a size limit",
                "order hush: HTTP 422", "an error that may quote the row");

        causes.forEach((error, cause) -> assertThat(db.text("SELECT cause FROM rowpost._failure_cause(?)", error))
                .isEqualTo(cause));
    }

    @Test
    void failuresAreGroupedByCauseWithACountAnIdAndAFirstStep() {
        db.run("INSERT INTO t SELECT g, 'hush' FROM generate_series(1, 4) g");
        MemorySink sink = MemorySink.stream().answering(event -> switch (event.keyText()) {
            case "1", "2" -> Outcome.rejected("HTTP 422: hush " + event.keyText());
            case "3" -> Outcome.retry("HTTP 500: hush");
            default -> Outcome.DELIVERED;
        });
        Workers.open(db, "q", sink, Map.of("retry", Map.of("initial_delay", "1h")))
                .drain();

        assertThat(db.lines("SELECT severity, fix_kind, problem FROM rowpost.problems"))
                .containsExactly(
                        "error|sql|2 events of public.t have failed with HTTP 422 (event 1). Read the receiver's answer, and change"
                                + " the receiver or the transform; then run rowpost requeue q.",
                        "warning|sql|1 event of public.t is retrying with HTTP 500 (event 3). Look in the receiver's log.");
        assertThat(db.lines(db.text("SELECT fix FROM rowpost.problems WHERE severity = 'error'")))
                .containsExactly("{\"id\": \"1\"}|HTTP 422: hush 1");
    }

    @Test
    void aBackfillShowsItsFailuresAndItsShareOfTheWholeTable() {
        db.run("CREATE TABLE big AS SELECT g AS id, CASE g WHEN 10 THEN 'bad' END AS v FROM generate_series(1, 500) g")
                .run("ALTER TABLE big ADD PRIMARY KEY (id); ANALYZE big")
                .run(
                        "SELECT rowpost.capture('q', 'big'); SELECT rowpost.backfill('q', 'big', filter => 'id % 10 = 0')");

        Workers.open(db, "q", MemorySink.stream().refusing("bad", Outcome.rejected("no")))
                .pass();

        assertThat(db.lines("SELECT rows_sent, rows_failed, share_done FROM rowpost.backfills"))
                .containsExactly("20|1|0.4");
    }

    @Test
    void aRepairsFixSuitsTheSinkThatAWorkerHas() {
        db.run("ALTER TABLE t DISABLE TRIGGER USER");
        String fix = "SELECT fix FROM rowpost.problems WHERE problem LIKE '%needs repair%'";

        Workers.open(db, "q", MemorySink.stream()).pass();
        assertThat(db.text(fix)).isEqualTo("rowpost backfill q public.t");

        Workers.open(db, "q", MemorySink.copy()).pass();
        assertThat(db.text(fix)).isEqualTo("rowpost verify q public.t --repair");
    }

    @Test
    void aRefusedRowOfACopyNamesItsConstraint() {
        TestDatabase copy = db.closeLater(TestDatabase.empty())
                .run("CREATE TABLE t (id int PRIMARY KEY, v varchar(4) CHECK (v <> 'hush'))");
        db.run("INSERT INTO t VALUES (1, 'hush'), (2, 'hush hush')");

        Workers.open(db, "q", Workers.sink(Map.of("type", "postgres", "url", copy.url())))
                .drain();

        assertThat(db.text("SELECT string_agg(problem, ' ') FROM rowpost.problems"))
                .contains("check constraint \"t_v_check\"", "SQLSTATE 22001")
                .doesNotContain("hush");
    }
}
