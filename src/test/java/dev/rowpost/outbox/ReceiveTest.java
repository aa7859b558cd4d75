package dev.rowpost.outbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.schema.Migrator;
import dev.rowpost.testing.PgBouncer;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code receive} and {@code ack} keep a worker's promises. */
class ReceiveTest extends OutboxScene {
    @Test
    void aKeyHasOneEventOutAtATimeInOrder() {
        emit("a1", "b1", "a2", "a3");

        assertThat(one.receive()).containsExactly("a1", "b1");
        assertThat(other.receive()).isEmpty();
        assertThat(states()).containsExactly("a1 leased", "b1 leased", "a2 held", "a3 held");
        assertThat(db.text("SELECT pending, leased, held FROM rowpost.queues")).isEqualTo("0|2|2");
        assertThat(one.ack("a1", "b1")).isEqualTo(2);
        assertThat(one.ack("a1")).isZero();
        assertThat(other.receive()).containsExactly("a2");
        assertThat(other.ack("a2")).isOne();
        assertThat(one.receive()).containsExactly("a3");
    }

    @Test
    void itReturnsTheColumnsOfTheEventsView() {
        db.run(
                "BEGIN; SET LOCAL rowpost.context = '{\"by\": 7}'; SELECT rowpost.emit('q', 't', 'k', '{\"n\": 1.50}'); COMMIT");

        String received = one.session.text("SELECT to_jsonb(e) - 'receipt' FROM rowpost.receive('q') e");

        assertThat(received)
                .isEqualTo(db.text("SELECT to_jsonb(e) FROM rowpost.events e"))
                .contains("1.50", "\"by\": 7");
    }

    @Test
    void aLateCommitIsReceivedOnceItsKeyIsFree() {
        Session late = db.session()
                .run("BEGIN; SELECT rowpost.emit('q', 'a1', 'a', '{}'), rowpost.emit('q', 'b1', 'b', '{}')");
        emit("a2");
        assertThat(one.receive()).containsExactly("a2");

        late.run("COMMIT");

        assertThat(other.receive()).containsExactly("b1");
        assertThat(other.receive()).isEmpty();
        one.ack("a2");
        assertThat(other.receive()).containsExactly("a1");
    }

    @Test
    void anEndedLeaseSpendsAnAttemptAndItsReceiptChangesNothing() {
        emit("a1", "a2");
        one.receive();
        skip("59 minutes");
        assertThat(one.call("extend_lease('q', %s, '1 hour')", "a1")).isOne();
        skip("59 minutes");
        assertThat(other.receive()).isEmpty();

        skip("2 minutes");

        assertThat(other.receive()).containsExactly("a1");
        assertThat(one.ack("a1")
                        + one.call("nack('q', %s, 'late')", "a1")
                        + one.call("extend_lease('q', %s, '1 s')", "a1"))
                .isZero();
        assertThat(other.ack("a1")).isOne();
        assertThat(db.text("SELECT attempts, last_error FROM rowpost.events WHERE source = 'a1'"))
                .isEqualTo("1|its lease ended with no ack");
    }

    @Test
    void aBadEventStopsOnlyItsKeyUntilItIsCorrected() {
        emit("a1", "a2");
        for (int attempt = 1; attempt <= 12; attempt++) {
            assertThat(one.receive()).containsExactly("a1");
            assertThat(one.call("nack('q', %s, E'no\\ntotal')", "a1")).isOne();
            skip("10 minutes");
        }
        emit("b1");

        assertThat(one.receive()).containsExactly("b1");
        assertThat(db.text("SELECT status, attempts, last_error FROM rowpost.events WHERE source = 'a1'"))
                .isEqualTo("failed|12|no total");
        assertThat(db.problems())
                .anyMatch(problem -> problem.startsWith("1 emitted event has failed with a nack from a consumer"));

        db.run("UPDATE rowpost.events SET after = '{\"total\": 3}', status = 'pending' WHERE status = 'failed'");

        assertThat(one.session.lines("SELECT source, after, attempts FROM rowpost.receive('q')"))
                .containsExactly("a1|{\"total\": 3}|0");
    }

    @Test
    void anEventThatCrashesItsConsumerFailsAlone() {
        emit("a1", "b1", "c1");

        for (int calls = 0; calls < 15; calls++) {
            List<String> batch = one.receive();
            if (!batch.contains("a1")) {
                one.ack(batch.toArray(String[]::new));
            }
            skip("2 hours");
        }

        assertThat(states()).containsExactly("a1 failed", "b1 processed", "c1 processed");
    }

    @Test
    void anEventOver128MiBFailsAndStopsOnlyItsKey() {
        emit("a1", "a2", "b1");
        // A real payload of this size would take seconds.
        db.run("UPDATE rowpost._pending_1 SET size = 128 * 1024 * 1024 + 1 WHERE image -> 'type' = 'a1'");

        assertThat(one.receive()).isEmpty();
        assertThat(one.receive()).containsExactly("b1");
        assertThat(states()).containsExactly("a1 failed", "a2 held", "b1 leased");
        assertThat(db.text("SELECT reason, last_error FROM rowpost.events WHERE status = 'failed'"))
                .isEqualTo("rejected|an event over 128 MiB");
    }

    @Test
    void anEventThatIsNotUtf8FailsAndStopsOnlyItsKey() throws Exception {
        try (TestDatabase ascii = TestDatabase.empty("LOCALE 'C' ENCODING 'SQL_ASCII'")) {
            Migrator.migrate(ascii.dataSource());
            ascii.run("""
                    CREATE TABLE t (id int PRIMARY KEY, v text); SELECT rowpost.create_queue('q'); SELECT rowpost.capture('q', 't');
                    INSERT INTO t VALUES (1, E'\\xe9'), (2, 'fine'); DELETE FROM t WHERE id = 1""");

            assertThat(ascii.lines("SELECT after ->> 'v' FROM rowpost.receive('q')"))
                    .containsExactly("fine");
            assertThat(
                            ascii.lines(
                                    "SELECT status, reason, last_error FROM rowpost.events WHERE status <> 'leased' ORDER BY id"))
                    .satisfiesExactly(
                            insert -> assertThat(insert).isEqualTo("failed|rejected|text that Unicode lacks"),
                            delete -> assertThat(delete).startsWith("held|behind_key"));
        }
    }

    @Test
    void anOpenTransactionTakesOnlyItsShareOfAReplayAndOfEndedLeases() {
        db.run("SELECT rowpost.emit('q', 'e' || n, n::text, '{}') FROM generate_series(1, 60) n");
        one.ack(one.receive(30).toArray(String[]::new));
        one.receive();
        skip("2 hours");
        db.run("SELECT rowpost.replay('q', since => now() - interval '1 minute')");

        one.session.run("BEGIN");
        assertThat(one.receive(1)).hasSize(1);

        assertThat(other.receive()).hasSizeGreaterThan(10);
    }

    @Test
    void aShorterIdleLimitOfTheSessionStays() {
        emit("a1");
        one.session.run("BEGIN; SET LOCAL idle_in_transaction_session_timeout = '90min'");
        one.receive();

        one.call("extend_lease('q', %s, '24 hours')", "a1");

        assertThat(one.session.text("SHOW idle_in_transaction_session_timeout")).isEqualTo("90min");
    }

    @Test
    void aRetryWaitsForItsDelay() {
        emit("a1");
        one.receive();
        one.call("nack('q', %s, 'busy', retry_in => '2 hours')", "a1");
        skip("1 hour");
        assertThat(one.receive()).isEmpty();
        skip("1 hour");
        assertThat(one.receive()).containsExactly("a1");
    }

    @Test
    void aRollbackSpendsNoAttemptAndOtherLanesGoOnMeanwhile() {
        emit("a1", "b1");
        one.session.run("BEGIN");
        List<String> taken = one.receive(1);
        one.ack(taken.get(0));
        assertThat(one.session.text("SHOW idle_in_transaction_session_timeout")).isEqualTo("1h");

        assertThat(other.receive()).hasSize(1).doesNotContainAnyElementsOf(taken);
        one.session.run("ROLLBACK");

        assertThat(other.receive()).isEqualTo(taken);
        assertThat(db.number("SELECT sum(attempts) FROM rowpost.events")).isZero();
        assertThat(one.session.text("SHOW idle_in_transaction_session_timeout")).isEqualTo("0");
    }

    @Test
    void anAckDoesNotWaitForATransactionThatIsHoldingTheKeysNextEvent() {
        emit("a1");
        one.receive();
        emit("a2");
        other.session.run("BEGIN");
        assertThat(other.receive()).isEmpty();

        assertThat(one.ack("a1")).isOne();
        assertThat(one.ack("a1")).isZero();
        skip("2 hours");
        other.session.run("COMMIT");

        assertThat(one.receive()).containsExactly("a2");
        assertThat(states()).containsExactly("a1 processed", "a2 leased");
    }

    @Test
    void anOpenAckKeepsTheKeysNextEventFromBeingHeldForEver() {
        emit("a1");
        one.receive();
        one.session.run("BEGIN");
        one.ack("a1");
        emit("a2");

        assertThat(other.receive()).isEmpty();
        one.session.run("COMMIT");
        assertThat(other.receive()).containsExactly("a2");
    }

    @Test
    void aKeysLongBacklogDoesNotStopItsLane() {
        db.run("""
                SELECT rowpost.emit('q', 'a' || n, 'a', '{}') FROM generate_series(1, 2000) n;
                SELECT rowpost.emit('q', 'b1', min(n)::text, '{}') FROM generate_series(1, 200) n
                WHERE abs(hashtextextended(n::text, 0) % 16) = abs(hashtextextended('a', 0) % 16)""");

        assertThat(one.receive(10)).containsExactly("a1", "b1");
        one.ack("a1");
        assertThat(one.receive(10)).containsExactly("a2");
    }

    @Test
    void aPausedQueueGivesNothingButTakesAcks() {
        emit("a1", "a2");
        one.receive();
        db.run("SELECT rowpost.pause('q')");

        assertThat(one.ack("a1")).isOne();
        assertThat(one.receive()).isEmpty();
        db.run("SELECT rowpost.resume('q')");
        assertThat(one.receive()).containsExactly("a2");
    }

    @Test
    void aReplayWaitsForALeaseAndGoesBeforeLaterEvents() {
        emit("a1", "a2", "a3");
        one.receive();
        one.ack("a1");
        one.receive();

        db.run("SELECT rowpost.replay('q', since => now() - interval '1 minute')");

        assertThat(other.receive()).isEmpty();
        one.ack("a2");
        assertThat(other.receive()).containsExactly("a1");
        other.ack("a1");
        assertThat(other.receive()).as("the key must not end at an old value").containsExactly("a2");
        other.ack("a2");
        assertThat(other.receive()).containsExactly("a3");
        assertThat(db.text("SELECT replaying FROM rowpost.queues")).isEqualTo("f");
    }

    @Test
    void aDiscardedEventsReceiptIsOld() {
        emit("a1", "a2");
        one.receive();

        db.run("UPDATE rowpost.events SET status = 'discarded' WHERE status = 'leased'");

        assertThat(one.ack("a1")).isZero();
        assertThat(one.receive()).containsExactly("a2");
    }

    @Test
    void consumersShareOneConnectionOfPgBouncer(@TempDir Path folder) throws IOException {
        emit("a1", "b1", "a2");
        try (PgBouncer pooler = new PgBouncer(db, folder, 1);
                Session first = pooler.session();
                Session second = pooler.session()) {
            Consumer early = new Consumer(first);
            assertThat(early.receive()).containsExactly("a1", "b1");
            assertThat(new Consumer(second).receive()).isEmpty();
            assertThat(early.ack("a1", "b1")).isEqualTo(2);
            assertThat(new Consumer(second).receive()).containsExactly("a2");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            receive(NULL)                           | queue NULL does not exist
            receive('q', 0)                         | max_events must be from 1 to 10000
            receive('q', NULL)                      | max_events must be
            receive('q', lease => '0')              | lease must be from 100 milliseconds to 24 hours
            receive('q', lease => '1 year')         | lease must be
            extend_lease('q', '{}', NULL)           | lease must be
            ack('q', NULL)                          | receipts is NULL
            ack('q', '{NULL}')                      | NULL is no receipt
            ack('q', '{1-x-1}')                     | '1-x-1' is no receipt
            ack('q', '{11-5-0-ab}')                   | receipt '11-5-0-ab' is of another queue than 'q'
            nack('q', '{}', NULL)                   | nack needs an error
            nack('q', '{}', 'e', '-1 s')            | retry_in must be from 0 to 30 days
            to_row(1, '{}')                         | to_row needs a table's type
            emit('q', 't', 'k', '{}')               | permission denied
            requeue('q')                            | permission denied
            """)
    void badInputIsRefusedWithItsCause(String call, String message) {
        assertThatThrownBy(() -> one.session.run("SELECT rowpost." + call)).hasMessageContaining(message);
    }

    @Test
    void anOlderSnapshotIsRefused() {
        one.session.run("BEGIN ISOLATION LEVEL REPEATABLE READ");

        assertThatThrownBy(one::receive).hasMessageContaining("receive needs READ COMMITTED");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            after = '1', status = 'pending'  | is leased, and can't be corrected
            key = '1'                        | only an event's status can be changed
            """)
    void onlyAFailedPayloadCanBeCorrected(String change, String message) {
        emit("a1");
        one.receive();

        assertThatThrownBy(() -> db.run("UPDATE rowpost.events SET " + change)).hasMessageContaining(message);
    }
}
