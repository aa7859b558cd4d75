package dev.rowpost.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.rowpost.api.Event;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.sink.handler.HandlerSink;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.jooq.exception.DataAccessException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;

/** A worker dies or freezes in mid-delivery. */
class TakeoverTest {
    static final String KILL_CLAIMS = "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity"
            + " WHERE datname = current_database() AND application_name LIKE 'rowpost claim%'";

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated()
            .run("CREATE TABLE t (id int PRIMARY KEY, v text)")
            .run("SELECT rowpost.create_queue('q', lanes => 1), rowpost.capture('q', 't')");

    /** A fresh worker, whose claim dies when it is given a row with this value. Returns whether it died. */
    private boolean runUntil(String fatal, MemorySink sink) {
        sink.answering(event -> {
            if (Objects.requireNonNull(event.after()).containsValue(fatal)) {
                db.run(KILL_CLAIMS);
            }
            return Outcome.DELIVERED;
        });
        try {
            Workers.open(db, "q", sink).drain();
            return false;
        } catch (DataAccessException e) {
            return true;
        }
    }

    @Test
    void aKilledWorkersEventsAreDeliveredByAnotherUnderTheSameIds() {
        db.run("INSERT INTO t VALUES (1, 'a'), (2, 'kill')");
        MemorySink first = MemorySink.stream();
        assertThat(runUntil("kill", first)).isTrue();
        assertThat(db.lines("SELECT status FROM rowpost.events")).containsExactly("pending", "pending");

        MemorySink second = MemorySink.stream();
        Workers.open(db, "q", second).drain();
        assertThat(second.events().stream().map(Event::id))
                .containsExactlyElementsOf(
                        first.events().stream().map(Event::id).toList());
    }

    @Test
    void aSuccessorWithSmallerBatchesDoesntSetACopyBack() {
        db.run("INSERT INTO t VALUES (1, 'a')").run("UPDATE t SET v = 'b'").run("UPDATE t SET v = 'kill'");
        MemorySink copy = MemorySink.copy();
        runUntil("kill", copy);
        Workers.open(db, "q", copy.mended(), Map.of("batch_size", 1)).drain();

        assertThat(copy.lines()).containsExactly("u 1 kill", "u 1 kill");
        assertThat(db.lines("SELECT status FROM rowpost.events"))
                .containsExactly("processed", "processed", "processed");
    }

    @Test
    void anEventThatKillsEveryWorkerIsFoundAndFailed() {
        db.run("INSERT INTO t SELECT g, CASE g WHEN 103 THEN 'kill' ELSE 'a' END FROM generate_series(1, 110) g");
        int deaths = 0;
        while (runUntil("kill", MemorySink.stream())) {
            assertThat(++deaths).isLessThanOrEqualTo(7);
        }

        assertThat(db.lines("SELECT status, key->>'id', last_error FROM rowpost.events WHERE status <> 'processed'"))
                .containsExactly("failed|103|every worker that took this event died or stalled on it");
        assertThat(db.number("SELECT crashes FROM rowpost._lane_1")).isZero();
    }

    @Test
    void aLaneThatDeathsHaveSlowedIsSoonBackToFullClaims() {
        db.run("INSERT INTO t SELECT g, CASE g WHEN 1 THEN 'kill' ELSE 'a' END FROM generate_series(1, 2000) g");
        for (int death = 0; death < 4; death++) {
            assertThat(runUntil("kill", MemorySink.stream())).isTrue();
        }
        SteppedWorker healthy = Workers.open(db, "q", MemorySink.stream());
        for (int claim = 0; claim < 100; claim++) {
            assertThat(healthy.pass()).isOne();
        }

        assertThat(db.number("SELECT crashes FROM rowpost._lane_1")).isZero();
        assertThat(healthy.pass()).as("the size of a worker's first claim").isEqualTo(200);
    }

    @Test
    void aWorkerThatOutlivesItsConnectionsBlamesNoEvent() {
        db.run("INSERT INTO t VALUES (1, 'a')");
        AtomicInteger kills = new AtomicInteger();
        MemorySink sink = MemorySink.stream().answering(event -> {
            if (kills.getAndIncrement() < 10) {
                db.run(KILL_CLAIMS);
            }
            return Outcome.DELIVERED;
        });
        Workers.open(db, "q", sink, Map.of("threads", 1)).start();

        Wait.until(
                "it is marked",
                () -> !db.text("SELECT status FROM rowpost.events").equals("pending"));
        assertThat(db.text("SELECT status FROM rowpost.events")).isEqualTo("processed");
    }

    @Test
    void aFrozenWorkerLosesItsLaneAfterTheClaimTimeoutAndMarksNothing() {
        db.run("INSERT INTO t VALUES (1, 'a')");
        MemorySink successor = MemorySink.stream();
        SteppedWorker other = Workers.open(db, "q", successor);
        MemorySink frozen = MemorySink.stream().answering(event -> {
            Wait.until("the other has taken over", () -> other.pass() == 1);
            return Outcome.rejected("too late");
        });

        // On a slow machine a short claim may end before it reaches the sink.
        Throwable loss = null;
        for (int millis = 500; successor.events().isEmpty() && millis <= 16_000; millis *= 2) {
            loss = catchThrowable(Workers.open(db, "q", frozen, Map.of("claim_timeout", millis + "ms"))::pass);
        }

        assertThat(loss).isInstanceOf(DataAccessException.class);
        assertThat(successor.lines()).containsExactly("c 1 a");
        assertThat(db.lines("SELECT status FROM rowpost.events")).containsExactly("processed");
    }

    @Test
    void aWorkerFrozenInMidResultIsEndedByAnother() throws SQLException {
        db.run("INSERT INTO t SELECT g, repeat('x', 1000000) FROM generate_series(1, 30) g");
        Session frozen = db.session()
                .run("BEGIN; SELECT FROM rowpost._lane_1 FOR UPDATE")
                .run("SET LOCAL application_name = 'rowpost claim 1 1000 2000'");
        // The server now waits for a reader that never comes, and none of its own timeouts applies.
        frozen.connection()
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyOut("COPY (TABLE rowpost._pending_1) TO STDOUT");
        MemorySink sink = MemorySink.stream();
        SteppedWorker worker = Workers.open(db, "q", sink);
        assertThat(worker.pass()).isZero();

        worker.tidy();
        Wait.until("the lane is free", () -> worker.pass() > 0);
    }

    @Test
    void aHandlerThatHangsIsInterruptedAndOneThatRunsOutOfMemoryFails() throws InterruptedException {
        db.run("INSERT INTO t VALUES (1, 'hang'), (2, 'heap'), (3, 'a')");
        Sink sink = new HandlerSink(event -> {
            switch (event.keyText()) {
                case "1" -> new CountDownLatch(1).await();
                case "2" -> throw new OutOfMemoryError("Java heap space");
                default -> {}
            }
        });
        Workers.open(db, "q", sink, Map.of("claim_timeout", "3s", "retry", Map.of("max_attempts", 1)))
                .start()
                .awaitIdle(Duration.ofSeconds(100));

        assertThat(db.lines("SELECT status, last_error FROM rowpost.events ORDER BY id"))
                .containsExactly(
                        "failed|java.lang.InterruptedException",
                        "failed|java.lang.OutOfMemoryError: Java heap space",
                        "processed|");
    }

    @Test
    void aRequeueDoesntHideThatAWorkerDied() {
        db.run("INSERT INTO t VALUES (2, 'bad')");
        Workers.open(db, "q", MemorySink.copy().refusing("bad", Outcome.rejected("no")))
                .drain();
        db.run("INSERT INTO t VALUES (1, 'a')").run("UPDATE t SET v = 'kill' WHERE id = 1");
        MemorySink copy = MemorySink.copy();
        runUntil("kill", copy);
        db.run("SELECT rowpost.requeue('q')");
        Workers.open(db, "q", copy.mended(), Map.of("batch_size", 1)).drain();

        assertThat(copy.lines()).containsExactlyInAnyOrder("u 1 kill", "c 2 bad", "u 1 kill");
    }

    @Test
    void aSurvivorTakesBackTheBlameThatAnotherWorkerGave() {
        db.run("INSERT INTO t VALUES (1, 'a')");
        SteppedWorker other = Workers.open(db, "q", MemorySink.stream().answering(event -> {
            throw new SinkUnavailableException("down");
        }));
        SteppedWorker survivor = Workers.open(db, "q", MemorySink.stream().answering(event -> {
            db.run(KILL_CLAIMS);
            return Outcome.DELIVERED;
        }));
        for (int loss = 0; loss < 8; loss++) {
            assertThatThrownBy(survivor::pass).isInstanceOf(DataAccessException.class);
            other.pass();
        }

        assertThat(db.text("SELECT crashes FROM rowpost._lane_1")).isEqualTo("1");
    }
}
