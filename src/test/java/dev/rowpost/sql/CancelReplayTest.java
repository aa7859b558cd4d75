package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Event;
import dev.rowpost.api.Outcome;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.worker.SteppedWorker;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CancelReplayTest {
    private static final String SINCE = "SELECT rowpost.replay('partner', since => now() - interval '30 minutes'";
    private static final String CANCEL = "SELECT rowpost.cancel_replay('partner')";

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated()
            .run("CREATE TABLE t (id int PRIMARY KEY, v text)")
            .run("SELECT rowpost.create_queue('partner'), rowpost.capture('partner', 't')");

    private final MemorySink sink = MemorySink.stream();
    private final SteppedWorker worker = Workers.open(db, "partner", sink, Map.of("batch_size", 100));

    private void deliver(String write) {
        db.run(write);
        worker.drain();
    }

    private void assertEachKeyEndsAtItsRow() {
        worker.drain();
        assertThat(sink.rows()).containsExactlyInAnyOrderElementsOf(db.lines("SELECT id || ' ' || v FROM t"));
        assertThat(db.text("SELECT pending, retrying, held, failed, replaying FROM rowpost.queues"))
                .isEqualTo("0|0|0|0|f");
    }

    @ParameterizedTest
    @CsvSource({"0, ''", "2, ''", "6, ''", "2, ', ids => ARRAY(SELECT generate_series(1, 500)::bigint)'"})
    void noKeyIsLeftAtAnOldValue(int passes, String selection) throws IOException {
        deliver("INSERT INTO t SELECT n, 'a' FROM generate_series(1, 321) n");
        deliver("UPDATE t SET v = 'b'; UPDATE t SET v = 'c'; DELETE FROM t WHERE id % 10 = 0");
        long queued = db.number(SINCE + selection + ")");
        db.run("UPDATE t SET v = 'live' WHERE id % 7 = 0");
        for (int pass = 0; pass < passes; pass++) {
            worker.pass();
        }

        long cancelled = db.number(ManualTest.blocks("docs/replay.md").get(1));

        assertEachKeyEndsAtItsRow();
        long sent = sink.events().stream().filter(Event::replayed).count();
        assertThat(cancelled).isPositive();
        if (selection.isEmpty()) {
            assertThat(sent + cancelled).isEqualTo(queued);
        }
        assertThat(sent == 0).as("only a replay that has begun sends anything").isEqualTo(passes == 0);
    }

    @Test
    void aFailedEventOfTheReplayNoLongerHoldsItsKey() {
        deliver("INSERT INTO t VALUES (1, 'a'); UPDATE t SET v = 'bad'; UPDATE t SET v = 'c'");
        sink.refusing("bad", Outcome.rejected("no"));
        deliver(SINCE + "); UPDATE t SET v = 'live'");
        assertThat(sink.rows()).containsExactly("1 a");

        assertThat(db.number(CANCEL)).isEqualTo(1);

        assertEachKeyEndsAtItsRow();
    }

    @Test
    void aKeyGetsItsNewestEventEvenIfHistoryHasExpired() {
        deliver("INSERT INTO t VALUES (1, 'a'); UPDATE t SET v = 'b'; UPDATE t SET v = 'c'");
        db.run(SINCE + "); SELECT rowpost._replay_step('partner', 1)");
        db.run("DELETE FROM rowpost._parked_1 WHERE reason = 'released'; TRUNCATE rowpost._history_1");
        db.run("UPDATE rowpost._replay SET started_at = now() - interval '2 hours'");

        assertThat(db.number(CANCEL)).isEqualTo(1);

        worker.drain();
        assertThat(sink.lines()).containsExactly("c 1 a", "u 1 b", "u 1 c", "u 1 c");
    }

    @Test
    void aKeyGetsItsNewestEventIfOnlyTheOriginalsHaveExpired() {
        deliver("INSERT INTO t VALUES (1, 'a'); UPDATE t SET v = 'b'; UPDATE t SET v = 'c'");
        db.run(SINCE + "); SELECT rowpost._replay_step('partner', 1)");
        db.run("""
                TRUNCATE rowpost._history_1;
                SELECT rowpost._end_parked(1, '''p''', 'reason = $1', 'released'::text)""");

        assertThat(db.number(CANCEL)).isEqualTo(1);

        worker.drain();
        assertThat(sink.lines()).containsExactly("c 1 a", "u 1 b", "u 1 c", "u 1 c");
    }

    /** A worker that crashed may have sent the pending event. */
    @Test
    void aSecondCallKeepsWhatTheFirstHasKept() {
        deliver("INSERT INTO t VALUES (1, 'a'); UPDATE t SET v = 'b'");
        db.run(SINCE + "); SELECT rowpost._replay_step('partner', 1)");

        assertThat(List.of(db.number(CANCEL), db.number(CANCEL))).containsExactly(1L, 0L);

        worker.drain();
        assertThat(sink.lines()).containsExactly("c 1 a", "u 1 b", "u 1 b");
    }

    @Test
    void withNoReplayItDoesNothing() {
        db.run("INSERT INTO t VALUES (1, 'a')");

        assertThat(db.number(CANCEL)).isZero();

        assertEachKeyEndsAtItsRow();
    }
}
