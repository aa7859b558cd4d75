package dev.rowpost.outbox;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;

/** What these tests extend: a queue {@code q} that starts empty, and two consumers with only that access. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OutboxScene {
    final String role = TestServer.get().createRole("consumer");
    final TestDatabase db = TestDatabase.migrated()
            .run("SELECT rowpost.create_queue('q')")
            .run("SELECT rowpost.grant_access(?, 'consumer', 'q')", role);
    final Consumer one = new Consumer(db.session(role));
    final Consumer other = new Consumer(db.session(role));

    @BeforeEach
    void empty() {
        one.session.run("ROLLBACK");
        other.session.run("ROLLBACK");
        db.run("""
                DELETE FROM rowpost._pending_1; DELETE FROM rowpost._parked_1; DELETE FROM rowpost._scheduled_1; DELETE FROM rowpost._history_1;
                DELETE FROM rowpost._replay; SELECT rowpost.resume('q')""");
    }

    @AfterAll
    void drop() throws Exception {
        db.close();
    }

    /** Emits events of these types. The key of each is its first letter. */
    void emit(String... types) {
        for (String type : types) {
            db.run("SELECT rowpost.emit('q', ?, left(?, 1), '{}')", type, type);
        }
    }

    /** Each event's type and status, by id. */
    List<String> states() {
        return db.lines(
                "SELECT source || ' ' || status FROM rowpost.events WHERE queue = 'q' ORDER BY id, processed_at");
    }

    /** Lets this much time pass for leases, retries and timers. */
    void skip(String time) {
        db.run("""
                UPDATE rowpost._parked_1 SET lease_ends_at = lease_ends_at - '%1$s'::interval, next_attempt_at = next_attempt_at - '%1$s'::interval;
                UPDATE rowpost._scheduled_1 SET deliver_at = deliver_at - '%1$s'::interval""".formatted(time));
    }
}
