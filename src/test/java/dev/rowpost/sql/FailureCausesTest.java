package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Failure;
import dev.rowpost.api.FailureException;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.sink.Receiver;
import dev.rowpost.sink.Receiver.Reply;
import dev.rowpost.sink.handler.HandlerSink;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.worker.SteppedWorker;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code problems} says why real sinks fail, and quotes no row. {@code SinkContract} has one more case for each sink. */
class FailureCausesTest {
    @AutoClose
    private final TestDatabase db = TestDatabase.migrated().run("""
            CREATE TABLE t (id int PRIMARY KEY, v text);
            SELECT rowpost.create_queue('q'), rowpost.capture('q', 't')""");

    @AutoClose
    private final Receiver receiver = Receiver.start();

    @Test
    void failuresAreGroupedByCauseWithACountAnIdAndAFirstStep() {
        db.run("INSERT INTO t VALUES (1, 'hush 422'), (2, 'hush 422'), (3, 'hush 500'), (4, 'fine')");
        receiver.answer(request -> request.body().contains("fine")
                ? Reply.OK
                : Reply.of(request.body().contains("hush 422") ? 422 : 500, "hush " + UUID.randomUUID()));

        assertThat(problems(webhook(Map.of()), Map.of(), 2))
                .containsExactly(
                        "2 events of public.t have failed with HTTP 422 (event 1). Read the receiver's answer, and change"
                                + " the receiver or the transform.",
                        "1 event of public.t is retrying with HTTP 500 (event 3). Look in the receiver's log.");
        assertThat(db.lines("SELECT severity, fix_kind FROM rowpost.problems"))
                .containsExactly("error|sql", "warning|sql");
        assertThat(
                        db.text(
                                db.text(
                                        "SELECT replace(fix, 'key, last_error', 'key || last_error') FROM rowpost.problems WHERE severity = 'error'")))
                .startsWith("{\"id\": \"1\"}HTTP 422: hush ");
    }

    @Test
    void aReceiverThatIsSlowOrHangsUp() {
        db.run("INSERT INTO t VALUES (1, 'hush slow'), (2, 'hush gone'), (3, 'fine')");
        receiver.answer(request -> {
            if (request.body().contains("gone")) {
                throw new IllegalStateException();
            }
            return request.body().contains("slow") ? Reply.never() : Reply.OK;
        });

        assertThat(problems(webhook(Map.of("timeout", "1s")), Map.of(), 2))
                .containsExactly(
                        "1 event of public.t is retrying with no answer within 1000ms (event 1). Find out why the receiver is slow, or raise the sink's timeout.",
                        "1 event of public.t is retrying with a broken connection (event 2). Look in the receiver's log.");
    }

    @Test
    void anEventThatCannotBecomeARequest() {
        db.run("INSERT INTO t VALUES (1, 'hush'), (2, repeat('hush', 500)), (3, '..'), (4, 'hush é')");
        Sink sink = webhook(Map.of("url", receiver.url() + "/{route}", "max_body_bytes", 1024));
        Map<String, String> transform = Map.of(
                "when", "if .after.id == 1 then .after.v | tonumber else true end",
                "route", ".after.v[:2]",
                "headers", "{\"x-v\": .after.v[:6]}");

        assertThat(causes(problems(sink, Map.of("transform", transform), 4)))
                .containsExactly(
                        "an error in transform.when",
                        "a size limit",
                        "a route that the sink can't use",
                        "a header that the sink can't send");
    }

    /** The last value looks like a message of the server's. */
    @Test
    void aRefusedRowOfACopyNamesItsConstraintOrColumn() {
        TestDatabase copy = db.closeLater(TestDatabase.empty()).run("""
                CREATE TABLE t (id int PRIMARY KEY, v varchar(4) NOT NULL CHECK (v <> 'hush'));
                CREATE FUNCTION echo() RETURNS trigger LANGUAGE plpgsql AS $$
                    BEGIN RAISE 'new row violates check constraint "%"', NEW.v; END $$;
                CREATE TRIGGER echo BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.id = 4) EXECUTE FUNCTION echo()""");
        db.run("INSERT INTO t VALUES (1, 'hush'), (2, 'hush hush'), (3, NULL), (4, 'hush')");

        assertThat(causes(problems(postgres(copy), Map.of(), 4)))
                .containsExactly(
                        "the check constraint \"t_v_check\"",
                        "SQLSTATE 22001",
                        "a null in the column \"v\"",
                        "SQLSTATE P0001");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "CREATE TABLE t (id int, v text) | has no unique index",
                "CREATE TABLE p (v text PRIMARY KEY); CREATE TABLE t (id int PRIMARY KEY, v text REFERENCES p) | t_v_fkey"
            })
    void theFixOfAnOutageOrAWaitMendsTheTarget(String schema, String cause) {
        TestDatabase copy = db.closeLater(TestDatabase.empty()).run(schema);
        db.run("INSERT INTO t VALUES (1, 'hush')");

        assertThat(problems(postgres(copy), Map.of("retry", Map.of("max_attempts", 1)), 1))
                .singleElement()
                .asString()
                .contains(cause);
        copy.run(db.text("SELECT fix FROM rowpost.problems WHERE fix_kind = 'sql'"));
        db.lines("SELECT next_step FROM rowpost.problems WHERE next_step IS NOT NULL")
                .forEach(db::run);

        assertThat(problems(postgres(copy), Map.of(), 0)).isEmpty();
        assertThat(copy.lines("TABLE t")).containsExactly("1|hush");
    }

    @Test
    void aHandlerGivesItsOwnCauseOrThatOfItsException() {
        db.run("INSERT INTO t SELECT g, 'hush' FROM generate_series(1, 4) g");
        Sink sink = new HandlerSink(event -> {
            switch (event.keyText()) {
                case "1" ->
                    throw new FailureException(Failure.of(Failure.Kind.REJECTED, "an unknown currency")
                            .withMessage("hush")
                            .withAdvice("Add it to the price list"));
                case "2" -> throw new EventRejectedException("HTTP 422: hush");
                case "3" -> throw new IllegalStateException("hush");
                default -> {}
            }
        });

        List<String> problems = problems(sink, Map.of(), 3);

        assertThat(causes(problems))
                .containsExactly(
                        "an unknown currency", "an error that may quote the row", "java.lang.IllegalStateException");
        assertThat(problems.get(0)).contains("Add it to the price list");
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

    private Sink webhook(Map<String, ?> options) {
        Map<String, Object> all = new HashMap<>(Map.of("type", "webhook", "url", receiver.url()));
        all.putAll(options);
        return Workers.sink(all);
    }

    private static Sink postgres(TestDatabase copy) {
        return Workers.sink(Map.of("type", "postgres", "url", copy.url()));
    }

    /** Delivers until there are this many problems, none of which may quote a row. */
    private List<String> problems(Sink sink, Map<String, ?> settings, int count) {
        Map<String, Object> all = new HashMap<>(Map.of("retry", Map.of("initial_delay", "1h")));
        all.putAll(settings);
        String query = "SELECT problem FROM rowpost.problems WHERE severity <> 'notice'";
        try (SteppedWorker worker = Workers.open(db.pool(), "q", sink, all)) {
            await().pollInSameThread().untilAsserted(() -> {
                worker.drain();
                assertThat(db.lines(query)).hasSize(count);
            });
        }
        assertThat(db.lines("TABLE rowpost.problems")).noneMatch(row -> row.contains("hush"));
        return db.lines(query);
    }

    private static List<String> causes(List<String> problems) {
        return problems.stream()
                .map(problem -> problem.replaceFirst(".*? with (.*) \\(event \\d+\\).*", "$1"))
                .toList();
    }
}
