package dev.rowpost.queue;

import dev.rowpost.postgres.PostgresErrors;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.jooq.Record;
import org.jooq.exception.DataAccessException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has the database follow DDL, with a transaction for each task. {@code R__fn_follow_step.sql} has the rules. */
final class Follower {
    private static final Logger LOG = LoggerFactory.getLogger(Follower.class);
    private static final String LOCK_NOT_AVAILABLE = "55P03";

    /** One task may lead to another, as when two tables have swapped their names. */
    private static final int MAX_ROUNDS = 4;

    private final QueueStore store;

    /** By {@link System#nanoTime()}. */
    private volatile OptionalLong dueAt = OptionalLong.empty();

    Follower(QueueStore store) {
        this.store = store;
    }

    /** Does the tasks that are due. Returns whether it has tried any. Delivery goes on after any error but the loss of the source. */
    synchronized boolean run() {
        boolean tried = false;
        try {
            for (int round = 0; round < MAX_ROUNDS && runDueTasks(); round++) {
                tried = true;
            }
            return tried;
        } catch (DataAccessException e) {
            if (PostgresErrors.isConnectionLoss(e)) {
                throw e;
            }
            // An open transaction has changed the queue's captures, so every other task would wait too.
            boolean busy = PostgresErrors.state(e).equals(LOCK_NOT_AVAILABLE);
            dueAt = busy ? OptionalLong.of(System.nanoTime()) : OptionalLong.empty();
            if (!busy) {
                LOG.warn("Queue {}: following DDL will be tried again: {}", store.queue(), PostgresErrors.message(e));
            }
            return tried;
        }
    }

    private boolean runDueTasks() {
        List<Record> tasks = store.step("SELECT * FROM rowpost._follow_plan(?)", store.queue());
        long now = System.nanoTime();
        dueAt = tasks.stream()
                .mapToLong(task -> now + TimeUnit.MILLISECONDS.toNanos(millisUntilDue(task)))
                .min();
        List<Record> due =
                tasks.stream().filter(task -> millisUntilDue(task) == 0).toList();
        for (Record task : due) {
            String done = store.step(
                            "SELECT rowpost._follow_step(?, ?, ?::integer, ?::bigint::oid)",
                            store.queue(),
                            task.get("action"),
                            task.get("capture_id"),
                            task.get("relation"))
                    .get(0)
                    .get(0, String.class);
            if (done != null) {
                LOG.info("Queue {}: {}", store.queue(), ErrorText.clean(done));
            }
        }
        return !due.isEmpty();
    }

    private static long millisUntilDue(Record task) {
        return task.get("due_in", Long.class);
    }

    boolean isDue() {
        return dueAt.stream().anyMatch(time -> System.nanoTime() - time >= 0);
    }
}
