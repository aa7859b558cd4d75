package dev.rowpost.worker;

import static dev.rowpost.testing.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Failure;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.sink.Receiver;
import dev.rowpost.sink.handler.HandlerSink;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import dev.rowpost.worker.flow.Evidence;
import io.micrometer.observation.transport.Kind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jooq.exception.DataAccessException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whose fault a failure is follows from what happens to other keys, whatever the status code. */
class BlameTest {
    private static final Map<String, ?> QUICK_RETRY = Map.of("retry", Map.of("max_attempts", 3, "max_delay", "1ms"));

    @AutoClose
    private final Receiver receiver = Receiver.start();

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated().run("""
            CREATE TABLE t (id int PRIMARY KEY, v text);
            CREATE TABLE other (id int PRIMARY KEY, v text);
            SELECT rowpost.create_queue('q'), rowpost.capture('q', 't'), rowpost.capture('q', 'other')""");

    private SteppedWorker webhook() {
        return Workers.open(db, "q", Workers.sink(Map.of("type", "webhook", "url", receiver.url())), QUICK_RETRY)
                .withStoppedClock();
    }

    private void answerBadRowsWith(Receiver.Reply reply) {
        receiver.answer(request -> request.body().contains("\"bad\"") ? reply : Receiver.Reply.OK);
    }

    /** Runs a pass, with each retry due at once. */
    private void pass(SteppedWorker worker) {
        db.run("UPDATE rowpost._parked_1 SET next_attempt_at = now() WHERE status = 'retrying'");
        worker.pass();
        worker.finishLateRequests();
    }

    private void passUntil(SteppedWorker worker, String what, BooleanSupplier condition) {
        Wait.until(what, () -> {
            pass(worker);
            return condition.getAsBoolean();
        });
    }

    private void passUntilSettled(SteppedWorker worker) {
        passUntil(
                worker,
                "no event is left to try",
                () -> db.number("SELECT pending + leased + retrying FROM rowpost.queues") == 0);
    }

    private void passUntilRequests(SteppedWorker worker, int more) {
        int goal = receiver.requests().size() + more;
        passUntil(worker, more + " more requests", () -> receiver.requests().size() >= goal);
    }

    private long processed() {
        return db.number("SELECT count(*) FROM rowpost.events WHERE status = 'processed'");
    }

    private List<String> statuses() {
        return db.lines("SELECT status, count(*) FROM rowpost.events GROUP BY 1 ORDER BY 1");
    }

    @ParameterizedTest
    @CsvSource({"502, 0", "404, 0", "429, 0", "429, 3600"})
    void oneKeyWithAnOutagesStatusFailsAlone(int status, String retryAfter) {
        answerBadRowsWith(new Receiver.Reply(status, Map.of("Retry-After", retryAfter), "no"));
        db.run("INSERT INTO t SELECT g, CASE g WHEN 107 THEN 'bad' END FROM generate_series(1, 600) g");

        SteppedWorker worker = webhook();
        passUntilSettled(worker);

        assertThat(statuses()).containsExactly("failed|1", "processed|599");
        assertThat(db.lines("SELECT attempts, last_error FROM rowpost.events WHERE status = 'failed'"))
                .containsExactly("3|HTTP " + status + ": no");
        assertThat(worker.breakerState("q")).isEqualTo("closed");
    }

    @Test
    void withNoOtherKeyTheStatusDecidesUntilOneComes() {
        answerBadRowsWith(Receiver.Reply.of(502, ""));
        db.run("INSERT INTO t VALUES (1, 'bad')");
        SteppedWorker worker = webhook();
        passUntilRequests(worker, 5);
        assertThat(statuses()).containsExactly("pending|1");
        assertThat(db.text("SELECT problem FROM rowpost.problems")).contains("outage", "HTTP 502");

        db.run("INSERT INTO t VALUES (2, 'a')");
        passUntilSettled(worker);
        assertThat(statuses()).containsExactly("failed|1", "processed|1");
    }

    @ParameterizedTest
    @CsvSource({"400, 300", "405, 300", "400, 1"})
    void aReceiverThatRejectsEverythingFailsFewEvents(int status, int rowsAtOnce) {
        receiver.answer(request -> Receiver.Reply.of(status, "row data"));
        SteppedWorker worker = webhook();
        int rows = Math.max(rowsAtOnce, 20);
        for (int first = 1; first <= rows; first += rowsAtOnce) {
            db.run("INSERT INTO t SELECT generate_series(?, ?)", first, first + rowsAtOnce - 1);
            pass(worker);
        }
        passUntilRequests(worker, 80);
        long failed = db.number("SELECT failed FROM rowpost.queues");
        assertThat(failed).isLessThan(10);
        assertThat(db.text("SELECT problem FROM rowpost.problems WHERE problem LIKE '%outage%'"))
                .contains("HTTP " + status)
                .doesNotContain("row data");

        receiver.answer(request -> Receiver.Reply.OK);
        passUntilSettled(worker);
        assertThat(db.number("SELECT count(*) FROM rowpost.events WHERE status = 'processed'"))
                .isEqualTo(rows - failed);
    }

    @Test
    void aLargeBadEventLeavesRoomInAProbe() {
        answerBadRowsWith(Receiver.Reply.of(502, ""));
        db.run("ALTER TABLE t ADD padding text")
                .run("INSERT INTO t VALUES (1, 'bad', repeat('x', 20000)), (2, 'a', '')");
        Sink sink = Workers.sink(Map.of("type", "webhook", "url", receiver.url()));

        passUntil(
                Workers.open(db, "q", sink, Map.of("batch_bytes", "10kB")).withStoppedClock(),
                "the small event is through",
                () -> processed() == 1);

        assertThat(receiver.requests()).hasSizeLessThan(5);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void crashesDontKeepProbesOnTheBadKey(int crashes) {
        answerBadRowsWith(Receiver.Reply.of(502, ""));
        db.run("INSERT INTO t VALUES (1, 'bad')");
        IntStream.range(0, 20)
                .forEach(update -> db.run("UPDATE t SET v = CASE WHEN ? THEN 'bad' END", update % 2 == 1));
        db.run("UPDATE rowpost._lane_1 SET crashes = ?, suspect_rows = 21", crashes);
        SteppedWorker worker = webhook();
        passUntilRequests(worker, 2);

        db.run("SELECT rowpost.emit('q', 'type', g::text, '{}') FROM generate_series(1, 200) g")
                .run(
                        "DELETE FROM rowpost._pending_1 WHERE lane <> (SELECT lane FROM rowpost._pending_1 ORDER BY id LIMIT 1)");

        Wait.until(
                "a key of the same lane gets through",
                () -> worker.pass() >= 0 && statuses().toString().contains("processed"));
    }

    @Test
    void eventsThatFailedBesideHealthyOnesDontFailInTheOutageThatFollows() {
        answerBadRowsWith(Receiver.Reply.of(503, ""));
        db.run("INSERT INTO t SELECT g, CASE WHEN g % 3 = 0 AND g < 150 THEN 'bad' END FROM generate_series(1, 180) g");
        SteppedWorker worker = webhook();
        pass(worker);

        receiver.answer(request -> Receiver.Reply.of(503, ""));
        passUntilRequests(worker, 500);

        assertThat(db.number("SELECT failed FROM rowpost.queues")).isZero();
        assertThat(worker.breakerState("q")).isEqualTo("open");
    }

    @Test
    void aProbeReachesAHealthyTableBehindManyBadKeys() {
        answerBadRowsWith(Receiver.Reply.of(502, ""));
        db.run("INSERT INTO t SELECT g, 'bad' FROM generate_series(1, 3000) g")
                .run("INSERT INTO other SELECT generate_series(1, 100)");
        db.run("INSERT INTO t SELECT g, 'bad' FROM generate_series(3001, 6000) g");

        passUntil(webhook(), "the healthy table is through", () -> processed() == 100);

        assertThat(receiver.requests()).as("fewer than the bad keys before it").hasSizeLessThan(3000);
    }

    @Test
    void aFloodOfRejectedRowsDoesntStarveAnotherTable() {
        MemorySink sink = MemorySink.copy().refusing("bad", Outcome.rejected("violates a CHECK"));
        db.run("INSERT INTO t SELECT g, 'bad' FROM generate_series(1, 30000) g")
                .run("INSERT INTO other SELECT g, 'a' FROM generate_series(1, 100) g");

        passUntil(
                Workers.open(db, "q", sink, Map.of("batch_size", 200)).withStoppedClock(),
                "the other table is through",
                () -> sink.rows().size() == 100);

        assertThat(db.number("SELECT failed FROM rowpost.queues"))
                .as("at most five claims\' worth")
                .isLessThanOrEqualTo(1000);
    }

    @Test
    void aPluginThatThrowsWhileItsServerIsDownGetsFewCalls() {
        AtomicInteger calls = new AtomicInteger();
        MemorySink sink = MemorySink.stream().answering(event -> {
            calls.incrementAndGet();
            throw new UncheckedIOException(new IOException("refused"));
        });
        db.run("INSERT INTO t SELECT g, 'a' FROM generate_series(1, 800) g");
        SteppedWorker worker = Workers.open(db, "q", sink, QUICK_RETRY).withStoppedClock();

        worker.pass();
        assertThat(calls).hasValue(1 + Evidence.MANY_KEYS);
        assertThat(worker.breakerState("q")).isEqualTo("open");

        passUntil(worker, "several probes", () -> calls.get() > 50);
        assertThat(db.number("SELECT max(attempts) FROM rowpost.events")).isZero();
        sink.mended();
        passUntilSettled(worker);
        assertThat(statuses()).containsExactly("processed|800");
    }

    @ParameterizedTest
    @ValueSource(ints = {204, 422})
    void aHangingRequestHoldsOnlyItsKeyAndIsNotSentAgain(int lateStatus) {
        CompletableFuture<Receiver.Reply> reply = new CompletableFuture<>();
        receiver.answer(request ->
                request.body().contains("\"op\":\"c\"") && request.body().contains("slow")
                        ? reply.get()
                        : Receiver.Reply.OK);
        db.run("INSERT INTO t VALUES (1, 'slow'), (2, 'a')").run("UPDATE t SET v = 'b'");
        SteppedWorker worker =
                Workers.open(db, "q", Workers.sink(Map.of("type", "webhook", "url", receiver.url(), "timeout", "10m")));

        Wait.until(
                "the other key is through",
                () -> worker.pass() >= 0 && statuses().contains("processed|2"));
        assertThat(db.lines("SELECT status, attempts FROM rowpost.events ORDER BY id"))
                .containsExactly("leased|0", "processed|0", "held|0", "processed|0");
        assertThat(Workers.open(db, "q", MemorySink.stream()).pass())
                .as("what another worker takes")
                .isZero();

        reply.complete(Receiver.Reply.of(lateStatus, ""));
        worker.finishLateRequests();
        pass(worker);
        assertThat(statuses())
                .isEqualTo(lateStatus == 204 ? List.of("processed|4") : List.of("failed|1", "held|1", "processed|2"));
        assertThat(receiver.requests()).hasSize(lateStatus == 204 ? 4 : 3);
    }

    @Test
    void aRequestThatBeganBeforeAFailureDoesNotShowThatTheSinkIsUp() {
        db.run("INSERT INTO t VALUES (1, 'a'), (2, 'b')");
        Sink sink = new Sink() {
            @Override
            public Kind kind() {
                return Kind.STREAM;
            }

            @Override
            public void deliver(Batch batch) {
                Batch source = batch;
                source.answerLater(
                        0,
                        () -> {
                            source.fail(1, Failure.of(Failure.Kind.PROBABLY_OUTAGE, "HTTP 503"));
                            return CompletableFuture.completedFuture(Optional.of(Outcome.DELIVERED));
                        },
                        Duration.ofMinutes(1));
            }
        };
        SteppedWorker worker = Workers.open(db, "q", sink);

        worker.pass();

        assertThat(statuses()).containsExactly("pending|1", "processed|1");
        assertThat(worker.breakerState("q")).isEqualTo("open");
    }

    @Test
    void aQueueIsNotIdleWhileALateAnswerIsBeingMarked() {
        CompletableFuture<Receiver.Reply> reply = new CompletableFuture<>();
        receiver.answer(request -> reply.get());
        db.run("INSERT INTO t VALUES (1, 'slow')").run("UPDATE t SET v = 'b'");
        SteppedWorker worker =
                Workers.open(db, "q", Workers.sink(Map.of("type", "webhook", "url", receiver.url(), "timeout", "10m")));
        Wait.until(
                "the second event is held",
                () -> worker.pass() >= 0 && statuses().contains("held|1"));
        assertThat(statuses()).containsExactly("held|1", "leased|1");
        assertThat(worker.retried()).as("a slow request is no retry").isZero();

        Session history = db.session().run("BEGIN; LOCK rowpost._history_1 IN SHARE MODE");
        reply.complete(Receiver.Reply.OK);
        CompletableFuture<Integer> marking = inBackground(worker::drain);
        Wait.until(
                "the mark waits",
                () -> db.number(
                                "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
                        > 0);
        assertThat(worker.passFindsIdle()).isFalse();

        history.run("COMMIT");
        marking.join();
        assertThat(statuses()).containsExactly("processed|2");
        assertThat(worker.passFindsIdle()).isTrue();
    }

    @Test
    void aKeyGetsNoSecondCallWhileAHandlerThatOutlivedItsClaimRuns() {
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Void> socketRead = new CompletableFuture<>();
        AtomicInteger calls = new AtomicInteger();
        Sink handler = new HandlerSink(event -> {
            calls.incrementAndGet();
            entered.complete(null);
            socketRead.join();
        });
        db.run("INSERT INTO t VALUES (1, 'a')");
        SteppedWorker worker = Workers.open(db, "q", handler);
        CompletableFuture<Integer> first = inBackground(worker::pass);
        entered.join();
        db.run(
                "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction'");

        worker.pass();

        assertThat(calls).hasValue(1);
        assertThat(db.text("SELECT last_error FROM rowpost.events")).contains("hasn't returned");
        socketRead.complete(null);
        assertThatThrownBy(first::join).hasCauseInstanceOf(DataAccessException.class);
    }
}
