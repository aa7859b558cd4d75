package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.Failure;
import dev.rowpost.api.FailureException;
import dev.rowpost.api.Outcome;
import dev.rowpost.sink.Receiver;
import dev.rowpost.sink.Receiver.Reply;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.testing.Workers;
import dev.rowpost.worker.SteppedWorker;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An operator runs the statements that {@code problems} gives, and each ends its own problem and no other. */
class NextStepTest {
    private static final Map<String, ?> NO_EARLY_RETRY =
            Map.of("retry", Map.of("initial_delay", "1h", "max_delay", "1h"));

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated().run("""
            CREATE TABLE t (id int PRIMARY KEY, v text);
            CREATE TABLE "it's; --" (LIKE t INCLUDING ALL);
            SELECT rowpost.create_queue('q')""");

    private final MemorySink sink = MemorySink.stream().answering(event -> {
        if (event.json().contains("hush")) {
            throw new FailureException(Failure.of(
                            event.json().contains("later") ? Failure.Kind.RETRY : Failure.Kind.REJECTED,
                            event.json().contains("price") ? "a 'price' \\ %s" : "a size")
                    .withMessage("hush"));
        }
        return Outcome.DELIVERED;
    });

    @ParameterizedTest
    @ValueSource(strings = {"next_step", "alternative"})
    void eachGroupOfFailedEventsIsEndedByItself(String column) {
        db.run("""
                SELECT rowpost.capture('q', 't'), rowpost.capture('q', '"it''s; --"');
                INSERT INTO t VALUES (1, 'hush price'), (2, 'hush price'), (3, 'hush');
                INSERT INTO "it's; --" VALUES (1, 'hush price');
                SELECT rowpost.emit('q', type, type, '"hush price"') FROM unnest('{a,b}'::text[]) type;
                UPDATE t SET v = 'held' WHERE id = 1""");
        SteppedWorker worker = Workers.open(db, "q", sink);
        worker.drain();
        assertThat(db.lines("TABLE rowpost.problems")).hasSize(4).noneMatch(row -> row.contains("hush"));

        sink.mended();
        for (List<String> left = db.problems(); !left.isEmpty(); left = left.subList(1, left.size())) {
            runAsOperator(column, left.get(0));
            worker.drain();
            assertThat(db.problems()).containsExactlyInAnyOrderElementsOf(left.subList(1, left.size()));
        }

        assertThat(db.lines("SELECT status, count(*) FROM rowpost.events GROUP BY 1 ORDER BY 1"))
                .isEqualTo(column.equals("next_step") ? List.of("processed|7") : List.of("discarded|6", "processed|1"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"next_step", "alternative"})
    void aTablesProblemHasAllTablesOfItsNameAndNoEmittedEvent(String column) {
        db.run("SELECT rowpost.capture('q', 't'); INSERT INTO t VALUES (1, 'hush')");
        SteppedWorker worker = Workers.open(db, "q", sink);
        worker.drain();
        db.run("""
                DROP TABLE t;
                CREATE TABLE t (id int PRIMARY KEY, v text);
                SELECT rowpost.capture('q', 't');
                INSERT INTO t VALUES (2, 'hush');
                SELECT rowpost.emit('q', 'public.t', 'k', '"hush"')""");
        worker.drain();

        runAsOperator(column, "2 events of public.t have failed");

        assertThat(db.lines("SELECT op FROM rowpost.events WHERE status = 'failed'"))
                .containsExactly("m");
    }

    @Test
    void eventsThatAProblemDoesNotCountKeepWaiting() {
        db.run("SELECT rowpost.capture('q', 't'); INSERT INTO t SELECT generate_series(1, 6), 'hush later'");
        Workers.open(db, "q", sink, NO_EARLY_RETRY).drain();
        db.run("""
                UPDATE rowpost._parked_1 p SET reason = given.reason, route = given.route, attempts = given.attempts, fix = 'SELECT'
                FROM (VALUES (1, 'error', NULL, 1), (2, 'sink_busy', NULL, 0), (3, 'missing_row', NULL, 3),
                    (4, 'route_down', 'a', 0), (5, 'sink_busy', 'b', 0), (6, 'missing_row', NULL, 1)) given (row, reason, route, attempts)
                JOIN rowpost.events e ON e.key ->> 'id' = given.row::text WHERE p.id = e.id""");

        runAsOperator("next_step", "3 events of public.t are retrying");

        assertThat(db.lines("SELECT key ->> 'id' FROM rowpost.events WHERE status = 'retrying' ORDER BY 1"))
                .containsExactly("4", "5", "6");
    }

    @Test
    void retryingEventsAreTriedAtOnce() {
        db.run("SELECT rowpost.capture('q', 't'); INSERT INTO t VALUES (1, 'hush later'), (2, 'fine')");
        SteppedWorker worker = Workers.open(db, "q", sink, NO_EARLY_RETRY);
        worker.drain();
        assertThat(db.text("SELECT severity, alternative FROM rowpost.problems"))
                .isEqualTo("warning|");

        sink.mended();
        runAsOperator("next_step", "is retrying");
        worker.drain();

        assertThat(db.problems()).isEmpty();
        assertThat(sink.events()).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"next_step", "alternative"})
    void aDocumentThatAViewCouldNotBuild(String column) {
        db.run("""
                CREATE VIEW doc AS SELECT id, v::int FROM t;
                SELECT rowpost.capture_view('q', 'doc', key => '{id}');
                INSERT INTO t VALUES (1, 'n/a')""");
        SteppedWorker worker = Workers.open(db, "q", sink);
        worker.drain();

        db.run("CREATE OR REPLACE VIEW doc AS SELECT id, nullif(v, 'n/a')::int AS v FROM t");
        runAsOperator(column, "an error in the view");
        worker.drain();

        assertThat(db.problems()).noneMatch(problem -> problem.contains("failed"));
        assertThat(db.number("SELECT failed FROM rowpost.queues")).isZero();
    }

    @Test
    void disabledEndpointsAreEnabledOneByOne() {
        Receiver receiver = db.closeLater(Receiver.start());
        receiver.answer(request -> Reply.of(410, ""));
        db.run("SELECT rowpost.set_endpoint('q', 'hush', ?)", receiver.url())
                .run("SELECT rowpost.emit('q', 't', 'k', '\"hush\"')");
        SteppedWorker worker = Workers.open(
                db,
                "q",
                Workers.sink(Map.of("type", "webhook", "endpoints", true, "allow_addresses", List.of("127.0.0.0/8"))),
                Map.of("transform", Map.of("route", ".payload")));
        drainUntil(worker, "SELECT failed FROM rowpost.queues");
        assertThat(db.lines("TABLE rowpost.problems")).noneMatch(row -> row.contains("hush"));

        db.run("SELECT rowpost.set_endpoint('q', 'leaked', ?)", receiver.url())
                .run("SELECT rowpost.disable_endpoint('q', 'leaked')");
        assertThat(db.text("SELECT next_step, alternative FROM rowpost.problems"))
                .isEqualTo("|");

        receiver.answer(request -> Reply.OK);
        String list = db.text("SELECT rtrim(fix, ';') FROM rowpost.problems");
        db.run(db.text("SELECT to_enable FROM (" + list + ") listed WHERE route = 'hush'"));

        drainUntil(worker, "SELECT count(*) FROM rowpost.events WHERE status = 'processed'");
        assertThat(db.lines("SELECT route, state FROM rowpost.endpoints ORDER BY 1"))
                .containsExactly("hush|active", "leaked|disabled");
    }

    @Test
    void onlyTheOperatorsQueryNamesARouteThatIsDown() {
        Receiver receiver = db.closeLater(Receiver.start());
        receiver.answer(request -> Reply.of(503, ""));
        db.run("SELECT rowpost.emit('q', 't', 'k', '\"hush\"')");
        SteppedWorker worker = Workers.open(
                db,
                "q",
                Workers.sink(Map.of("type", "webhook", "url", receiver.url() + "/{route}")),
                Map.of("transform", Map.of("route", ".payload")));

        drainUntil(worker, "SELECT awaiting_route FROM rowpost.queues");

        assertThat(db.lines("TABLE rowpost.problems")).noneMatch(row -> row.contains("hush"));
        assertThat(db.text(db.text("SELECT fix FROM rowpost.problems")))
                .startsWith("hush|1|")
                .endsWith("HTTP 503");
    }

    @Test
    void noWorkerIsOfferedForTheBacklogOfADroppedView() {
        db.run("""
                CREATE VIEW doc AS SELECT id FROM t;
                SELECT rowpost.capture_view('q', 'doc', key => '{id}');
                INSERT INTO t VALUES (1);
                UPDATE rowpost._change SET captured_at = now() - interval '5 min'""");
        String stall = "SELECT fix FROM rowpost.problems WHERE problem LIKE '%not moving%'";
        assertThat(db.lines(stall)).containsExactly("rowpost run --queue q");

        db.run("DROP VIEW doc");
        assertThat(db.lines(stall)).containsExactly("");

        db.mend("the captured view public.doc was dropped");
        assertThat(db.problems()).isEmpty();
    }

    @Test
    void aBackfillCountsTheRowsThatStillWait() {
        db.run("""
                INSERT INTO t VALUES (1, 'fine'), (2, 'hush later'), (3, 'fine'), (4, 'hush');
                SELECT rowpost.capture('q', 't');
                SELECT rowpost.backfill('q')""");
        SteppedWorker worker = Workers.open(db, "q", sink, NO_EARLY_RETRY);
        worker.drain();
        String backfill = "SELECT state, rows_sent, rows_waiting, rows_failed FROM rowpost.backfills";
        assertThat(db.text(backfill)).isEqualTo("done|4|1|1");

        sink.mended();
        runAsOperator("next_step", "is retrying");
        worker.drain();
        assertThat(db.text(backfill)).isEqualTo("done|4|0|1");
    }

    private void runAsOperator(String column, String problem) {
        String role = TestServer.get().createRole("operator");
        db.run("SELECT rowpost.grant_access(?, 'operator', 'q')", role);
        db.session(role)
                .run(db.text("SELECT " + column + " FROM rowpost.problems WHERE strpos(problem, ?) > 0", problem));
    }

    /** A slow request's answer is marked by a later pass. */
    private void drainUntil(SteppedWorker worker, String count) {
        await().pollInSameThread().until(() -> {
            worker.pass();
            return db.number(count) == 1;
        });
    }
}
