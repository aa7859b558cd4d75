package dev.rowpost.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Batch;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Wait;
import io.micrometer.observation.transport.Kind;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A bad event stops only its key, and an outage fails no event. */
class FailureTest {
    private static final Map<String, ?> SLOW_RETRY = Map.of("retry", Map.of("initial_delay", "1h"));
    private static final Map<String, ?> QUICK_RETRY = Map.of("retry", Map.of("max_attempts", 3, "max_delay", "1ms"));

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated()
            .run("CREATE TABLE t (id int PRIMARY KEY, v text)")
            .run("SELECT rowpost.create_queue('q'), rowpost.capture('q', 't')");

    private List<String> statuses() {
        return db.lines("SELECT status FROM rowpost.events ORDER BY id");
    }

    @Test
    void aRejectedEventHoldsItsKeyAndNoOther() {
        MemorySink sink = MemorySink.stream().refusing("bad", Outcome.rejected("no"));
        SteppedWorker worker = Workers.open(db, "q", sink);
        db.run("INSERT INTO t VALUES (1, 'bad'), (2, 'a')").run("UPDATE t SET v = 'b'");
        worker.drain();
        db.run("UPDATE t SET v = 'c'");
        worker.drain();

        assertThat(sink.lines()).containsExactly("c 2 a", "u 2 b", "u 2 c");
        assertThat(statuses()).containsExactly("failed", "processed", "held", "processed", "held", "processed");

        sink.mended();
        assertThat(db.number("SELECT rowpost.requeue('q')")).isEqualTo(3);
        worker.drain();
        assertThat(sink.lines()).endsWith("c 1 bad", "u 1 b", "u 1 c");
        assertThat(statuses()).containsOnly("processed");
    }

    @Test
    void aRetryWaitsInTheDatabaseAndReleasesWhatItHeld() {
        MemorySink sink = MemorySink.stream().refusing("bad", Outcome.retry("500"));
        db.run("INSERT INTO t VALUES (1, 'bad')").run("UPDATE t SET v = 'b'");
        Workers.open(db, "q", sink, SLOW_RETRY).drain();
        assertThat(db.lines("SELECT concat_ws(' ', status, attempts, last_error, next_attempt_at > now() + '40 min')"
                        + " FROM rowpost.events ORDER BY id"))
                .containsExactly("retrying 1 500 t", "held 0");

        SteppedWorker restarted = Workers.open(db, "q", sink.mended());
        assertThat(restarted.pass()).isZero();
        db.run("UPDATE rowpost._parked_1 SET next_attempt_at = now() WHERE status = 'retrying'")
                .run("UPDATE t SET v = 'c'");
        restarted.drain();
        assertThat(sink.lines()).containsExactly("c 1 bad", "u 1 b", "u 1 c");
    }

    @Test
    void anEventThatAlwaysFailsEndsAsFailedWithTheBreakerClosed() {
        SteppedWorker worker =
                Workers.open(db, "q", MemorySink.stream().refusing("bad", Outcome.retry("500")), QUICK_RETRY);
        db.run("INSERT INTO t VALUES (1, 'bad')");
        Wait.until("it has failed", () -> worker.pass() >= 0 && statuses().contains("failed"));

        assertThat(db.number("SELECT attempts FROM rowpost.events")).isEqualTo(3);
        assertThat(worker.breakerState("q")).isEqualTo("closed");
    }

    @Test
    void anOutageSpendsNoAttemptsAndEndsByItself() {
        MemorySink sink = MemorySink.stream().answering(event -> {
            throw new SinkUnavailableException("no route");
        });
        SteppedWorker worker = Workers.open(db, "q", sink, QUICK_RETRY);
        db.run("INSERT INTO t VALUES (1, 'a'), (2, 'b')");
        for (int probe = 0; probe < 5; probe++) {
            assertThat(worker.pass()).isZero();
        }
        assertThat(db.lines("SELECT status || attempts FROM rowpost.events")).containsOnly("pending0");
        assertThat(db.text("SELECT problem FROM rowpost.problems")).contains("outage", "no route");
        assertThat(worker.breakerState("q")).isEqualTo("open");

        sink.mended();
        worker.start();
        Wait.until("the problem is gone", () -> db.number("SELECT count(*) FROM rowpost.problems") == 0);
        assertThat(sink.rows()).containsExactly("1 a", "2 b");
        assertThat(worker.breakerState("q")).isEqualTo("closed");
    }

    @Test
    void failuresOfManyKeysOpenTheBreaker() {
        MemorySink sink = MemorySink.stream().refusing("bad", Outcome.retry("500"));
        SteppedWorker worker = Workers.open(db, "q", sink, SLOW_RETRY);
        db.run("INSERT INTO t SELECT g, 'bad' FROM generate_series(1, 30) g");
        worker.pass();
        assertThat(worker.breakerState("q")).isEqualTo("open");

        db.run("INSERT INTO t VALUES (31, 'a')");
        worker.pass();
        assertThat(worker.breakerState("q")).isEqualTo("closed");
    }

    @Test
    void halvingFindsTheOneBadEventOfABatch() {
        AtomicInteger calls = new AtomicInteger();
        Sink whole = new Sink() {
            @Override
            public Kind kind() {
                return Kind.LOG;
            }

            @Override
            public void deliver(Batch batch) {
                calls.incrementAndGet();
                if (batch.events().stream()
                        .anyMatch(event -> event.json().contains("\"after\":{\"id\":777,\"v\":\"a"))) {
                    throw new EventRejectedException("not\0this\none " + "x".repeat(10_000_000));
                }
                batch.answerAll(Outcome.DELIVERED);
            }
        };
        db.run("INSERT INTO t SELECT g, 'a' FROM generate_series(1, 2000) g")
                .run("UPDATE t SET v = 'b' WHERE id = 777");
        Workers.open(db, "q", whole).drain();

        assertThat(db.lines("SELECT concat_ws(' ', status, key->>'id', left(last_error, 14), length(last_error))"
                        + " FROM rowpost.events WHERE status <> 'processed' ORDER BY id"))
                .containsExactly("failed 777 not this one x 1000", "held 777");
        assertThat(calls.get())
                .as("two for each halving of 2,000 events, and one for each claim")
                .isLessThanOrEqualTo(2 * 11 + 6);
    }

    @Test
    void aCopyGetsOnlyTheLastEventOfAKey() {
        MemorySink sink = MemorySink.copy();
        db.run("INSERT INTO t VALUES (1, 'a')").run("UPDATE t SET v = 'b'").run("UPDATE t SET v = 'c'");
        Workers.open(db, "q", sink).drain();

        assertThat(sink.lines()).containsExactly("u 1 c");
        assertThat(statuses()).containsExactly("processed", "processed", "processed");
    }

    @Test
    void mendingTheRowHealsACopy() {
        MemorySink sink = MemorySink.copy().refusing("bad", Outcome.rejected("no"));
        SteppedWorker worker = Workers.open(db, "q", sink);
        db.run("INSERT INTO t VALUES (1, 'a')").run("UPDATE t SET v = 'bad'");
        worker.drain();
        assertThat(sink.rows()).containsExactly("1 a");
        assertThat(statuses()).containsExactly("processed", "failed");

        db.run("UPDATE t SET v = 'c'");
        worker.drain();
        assertThat(sink.rows()).containsExactly("1 c");
        assertThat(statuses()).containsExactly("processed", "superseded", "processed");
    }

    @Test
    void aCopyIsNotSentAnOlderRowAfterAnUnansweredNewerOne() {
        MemorySink lost = MemorySink.copy().answering(event -> {
            throw new SinkUnavailableException("the reply was lost");
        });
        db.run("INSERT INTO t VALUES (1, 'a')").run("UPDATE t SET v = 'b'").run("UPDATE t SET v = 'c'");
        Workers.open(db, "q", lost).drain();
        assertThat(statuses()).containsExactly("pending", "pending", "pending");

        MemorySink sink = MemorySink.copy();
        Workers.open(db, "q", sink, Map.of("batch_size", 1)).drain();
        assertThat(sink.lines()).containsExactly("u 1 c");
        assertThat(statuses()).containsOnly("processed");
    }

    @Test
    void aChildThatCameFirstFollowsItsParentWithoutWaitingForItsDelay() {
        MemorySink sink = MemorySink.copy();
        sink.answering(event -> event.keyText().equals("1") && sink.events().isEmpty()
                ? Outcome.awaitsRow("no parent")
                : Outcome.DELIVERED);
        db.run("INSERT INTO t VALUES (1, 'child'), (2, 'parent')");
        Workers.open(db, "q", sink, SLOW_RETRY).drain();

        assertThat(sink.lines()).containsExactly("c 2 parent", "c 1 child");
    }

    @Test
    void anEmittedEventFailsInACopyQueue() {
        db.run("SELECT rowpost.emit('q', 'paid', 'k', '{}')");
        Workers.open(db, "q", MemorySink.copy()).drain();

        assertThat(db.text("SELECT last_error FROM rowpost.events WHERE status = 'failed'"))
                .contains("stream sink");
    }

    @Test
    void aRunOfBadKeysDoesntStarveTheGoodOnesBehindIt() {
        MemorySink sink = MemorySink.stream().refusing("bad", Outcome.retry("500"));
        db.run("SELECT rowpost.create_queue('one', lanes => 1), rowpost.capture('one', 't')");
        SteppedWorker worker =
                Workers.open(db, "one", sink, Map.of("batch_size", 30, "retry", Map.of("max_delay", "1ms")));
        db.run("INSERT INTO t SELECT g, CASE g WHEN 150 THEN 'good' ELSE 'bad' END FROM generate_series(1, 150) g");
        for (int probe = 0; probe < 5; probe++) {
            worker.pass();
        }

        assertThat(sink.rows()).containsExactly("150 good");
    }

    @Test
    void aRetryComesDueAfterAnOperatorHasRolledBack() {
        MemorySink sink = MemorySink.stream().refusing("bad", Outcome.retry("500"));
        SteppedWorker worker = Workers.open(db, "q", sink, SLOW_RETRY);
        db.run("INSERT INTO t VALUES (1, 'bad')");
        worker.drain();
        db.run("BEGIN; SELECT rowpost.requeue('q'); ROLLBACK")
                .run("UPDATE rowpost._parked_1 SET next_attempt_at = now() WHERE status = 'retrying'");
        sink.mended();
        worker.drain();

        assertThat(statuses()).containsExactly("processed");
    }

    @Test
    void anEventIsNotLeftPendingBehindAHeldOneOfAnEqualKey() {
        db.run("CREATE TABLE n (k numeric PRIMARY KEY, v text); SELECT rowpost.capture('q', 'n')");
        MemorySink sink = MemorySink.copy().answering(event -> Outcome.rejected("no"));
        SteppedWorker worker = Workers.open(db, "q", sink);
        db.run("INSERT INTO n VALUES (1.0, 'a')").run("UPDATE n SET k = 1.00").run("UPDATE n SET v = 'b'");
        Workers.open(db, "q", MemorySink.copy().answering(event -> {
                    throw new SinkUnavailableException("down");
                }))
                .pass();
        worker.drain();
        assertThat(statuses()).contains("failed").doesNotContain("pending");

        sink.mended();
        db.run("SELECT rowpost.requeue('q')");
        worker.drain();
        assertThat(sink.rows()).containsExactly("1.00 b");
    }
}
