package dev.rowpost.outbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.Rowpost;
import dev.rowpost.api.Event;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestServer;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import dev.rowpost.worker.SteppedWorker;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Events with a {@code deliver_at}, and {@code cancel}. */
class TimerTest extends OutboxScene {
    private long schedule(String type, String delay) {
        return db.number(
                "SELECT rowpost.emit('q', ?, left(?, 1), '{}', deliver_at => now() + ?::interval)", type, type, delay);
    }

    @Test
    void aScheduledEventHoldsNothingAndIsNoBacklog() {
        schedule("a1", "1 day");
        emit("a2");

        assertThat(one.receive()).containsExactly("a2");
        one.ack("a2");
        assertThat(one.receive()).isEmpty();
        assertThat(states()).containsExactly("a1 scheduled", "a2 processed");
        assertThat(db.text("SELECT pending, scheduled, oldest_pending_age FROM rowpost.queues"))
                .isEqualTo("0|1|");

        skip("25 hours");

        assertThat(db.text("SELECT pending, scheduled, oldest_pending_age > '1 hour' FROM rowpost.queues"))
                .isEqualTo("1|0|t");
        assertThat(one.receive()).containsExactly("a1");
    }

    @Test
    void aWorkerDeliversEachInItsPlaceWhenItIsDue() {
        MemorySink sink = MemorySink.stream();
        String workerRole = TestServer.get().createRole("worker");
        db.run("SELECT rowpost.grant_access(?, 'worker')", workerRole);
        schedule("a5", "4 hours");
        schedule("a3", "2 hours");
        schedule("a2", "1 hour");
        schedule("a1", "-1 hour");
        schedule("a6", "1 day");
        skip("3 hours");
        emit("a4");
        skip("2 hours");

        try (SteppedWorker worker = Workers.open(db.pool(workerRole), "q", sink, Map.of())) {
            worker.drain();
            assertThat(worker.passFindsIdle()).isTrue();
        }

        assertThat(sink.events()).extracting(Event::source).containsExactly("a1", "a2", "a3", "a4", "a5");
        assertThat(sink.events()).extracting(Event::seq).isSorted();
    }

    @Test
    void aDueEventWaitsBehindItsKeysLeasedOne() {
        schedule("a2", "1 minute");
        emit("a1");
        one.receive();
        skip("2 minutes");

        assertThat(other.receive()).isEmpty();
        one.ack("a1");
        assertThat(other.receive()).containsExactly("a2");
    }

    @Test
    void oneThatCommitsLongAfterItsTimeIsDelivered() {
        Session late = db.session().run("""
                BEGIN; SELECT rowpost.emit('q', 'a1', 'a', '{}', now() + '1 hour'); UPDATE rowpost._scheduled_1 SET deliver_at = now() - interval '1 day'""");
        schedule("b1", "1 hour");
        skip("2 hours");
        assertThat(one.receive()).containsExactly("b1");

        late.run("COMMIT");

        assertThat(one.receive()).containsExactly("a1");
    }

    @Test
    void cancelTakesOnlyScheduledEventsOfItsTypeAndKey() throws SQLException {
        Connection java = db.session().connection();
        Instant tomorrow = Instant.now().plus(Duration.ofDays(1));
        Rowpost.emitAt(java, "q", "remind", "7", null, tomorrow);
        Rowpost.emitAt(java, "q", "remind", "7", "{}", tomorrow);
        long byId = Rowpost.emitAt(java, "q", "remind", "8", "{}", tomorrow);
        Rowpost.emitAt(java, "q", "expire", "7", "{}", tomorrow);
        long live = Rowpost.emit(java, "q", "remind", "7", "{}");

        assertThat(Rowpost.cancel(java, "q", "remind", "7")).isEqualTo(2);
        assertThat(Rowpost.cancel(java, "q", byId, live)).isOne();
        assertThat(states())
                .containsExactly(
                        "remind discarded",
                        "remind discarded",
                        "remind discarded",
                        "expire scheduled",
                        "remind pending");

        db.run("UPDATE rowpost.events SET status = 'discarded' WHERE status = 'scheduled'");
        assertThat(states()).contains("expire discarded");
    }

    @Test
    void anEventIsCancelledOrDeliveredAndNeverBoth() {
        schedule("a1", "1 hour");
        skip("2 hours");
        String cancel = "SELECT rowpost.cancel('q', 'a1', 'a')";
        Session application = db.session().run("BEGIN");
        assertThat(application.number(cancel)).isOne();
        assertThat(one.receive()).isEmpty();
        application.run("ROLLBACK");

        one.session.run("BEGIN");
        assertThat(one.receive()).containsExactly("a1");
        assertThat(application.number(cancel))
                .as("it doesn't wait for the consumer")
                .isZero();
    }

    @Test
    void aTimerDoesNotPassAnEarlierOneThatAnOpenTransactionIsQueueing() {
        long later = schedule("a3", "3 hours");
        schedule("a1", "1 hour");
        skip("2 hours");
        Session application = db.session().run("BEGIN; SELECT rowpost.emit('q', 'a2', 'a', '{}')");
        db.run("UPDATE rowpost._scheduled_1 SET deliver_at = now() WHERE id = ?", later);

        assertThat(one.receive()).isEmpty();
        application.run("COMMIT");

        assertThat(one.receive()).containsExactly("a1");
        assertThat(states()).containsExactly("a1 leased", "a2 held", "a3 held");
    }

    @Test
    void schedulingLeavesLastvalAlone() {
        Session application = db.session()
                .run("CREATE TEMP SEQUENCE own START 41; GRANT SELECT ON own TO PUBLIC; SELECT nextval('own')");
        schedule("a1", "1 hour");
        skip("2 hours");

        application.run(
                "SELECT rowpost.emit('q', 'a2', 'a', '{}'), rowpost.emit('q', 'a3', 'a', '{}', now() + '1 hour')");

        assertThat(application.number("SELECT lastval()")).isEqualTo(41);
    }

    @Test
    void scheduledEventsKeepTheirQueueFromBeingDropped() {
        schedule("a1", "1 hour");

        assertThatThrownBy(() -> db.run("SELECT rowpost.drop_queue('q')"))
                .hasMessageContaining("has undelivered events");
        assertThatThrownBy(() -> db.run("SELECT rowpost.emit('q', 't', 'k', '{}', 'infinity')"))
                .hasMessageContaining("within 100 years");
        db.run("SELECT rowpost.purge('q')");
        assertThat(states()).isEmpty();
    }
}
