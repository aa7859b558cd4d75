package dev.rowpost.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Event;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A claim reads parked events apart from pending ones, and a key's order must hold across the two. */
class ParkedOrderTest {
    private static final String REQUEUE = "SELECT rowpost.requeue('q')";
    private static final String DISCARD =
            "SELECT rowpost.discard('q', ARRAY(SELECT id FROM rowpost.events WHERE status = 'failed'))";
    private static final String REPLAY = "SELECT rowpost.replay('q', since => now() - interval '10 minutes')";

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated()
            .run(
                    "CREATE TABLE t (id int PRIMARY KEY, v text); SELECT rowpost.create_queue('q', lanes => 1), rowpost.capture('q', 't')");

    private static String value(Event event) {
        return event.after().get("v");
    }

    @Test
    void anEventIsNotParkedWhileAnEarlierOneOfItsKeyStaysPending() {
        MemorySink log = new MemorySink(Sink.Kind.LOG).answering(event -> {
            throw new SinkUnavailableException("down");
        });
        db.run("INSERT INTO t VALUES (1, 'v1'); UPDATE t SET v = 'v2'; UPDATE t SET v = 'v3'");
        Workers.open(db, "q", log, Map.of("transform", Map.of("body", "if .after.v == \"v2\" then error else . end")))
                .pass();
        assertThat(db.lines("SELECT DISTINCT status FROM rowpost.events")).containsExactly("pending");

        db.run(REQUEUE);
        Workers.open(db, "q", log.mended(), Map.of("batch_size", 1)).drain();

        assertThat(log.events()).map(ParkedOrderTest::value).containsExactly("v1", "v2", "v3");
    }

    @ParameterizedTest
    @ValueSource(strings = {REQUEUE, DISCARD, REPLAY})
    void aCopyIsNotSetBackFromAWriteThatTimedOutButArrived(String operator) {
        List<String> written = new ArrayList<>();
        MemorySink copy = MemorySink.copy().answering(event -> {
            if (value(event).equals("bad")) {
                return Outcome.rejected("no");
            }
            boolean timesOut = value(event).equals("v3") && !written.contains("v3");
            written.add(value(event));
            return timesOut ? Outcome.retry("timed out") : Outcome.DELIVERED;
        });
        SteppedWorker worker = Workers.open(db, "q", copy, Map.of("retry", Map.of("initial_delay", "1h")));
        for (String write : List.of(
                "INSERT INTO t VALUES (1, 'v1')",
                operator.equals(REPLAY) ? "SELECT" : "UPDATE t SET v = 'bad'",
                "UPDATE t SET v = 'v2'; UPDATE t SET v = 'v3'")) {
            db.run(write);
            worker.drain();
        }

        db.run(operator);
        SteppedWorker small = Workers.open(db, "q", copy, Map.of("batch_size", 1));
        small.drain();
        db.run("UPDATE rowpost._parked_1 SET next_attempt_at = now() WHERE status = 'retrying'");
        small.drain();

        assertThat(written).containsExactly("v1", "v3", "v3");
        assertThat(db.number("SELECT count(*) FROM rowpost._parked_1")).isZero();
    }
}
