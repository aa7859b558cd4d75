package dev.rowpost.worker;

import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.worker.flow.Durations;
import java.time.Clock;
import java.time.Instant;
import org.jooq.exception.DataAccessException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Queues the next chunk of a backfill. Attempts that get nowhere take at most a fifth of the time, so live changes go on. */
final class BackfillFeeder {
    private static final Logger LOG = LoggerFactory.getLogger(BackfillFeeder.class);
    private static final int MIN_CHUNK = 100;
    private static final int PAUSE_FACTOR = 4;

    private final String queue;
    private final Clock clock;
    private volatile Instant notBefore = Instant.MIN;
    private volatile boolean failing;

    BackfillFeeder(String queue, Clock clock) {
        this.queue = queue;
        this.clock = clock;
    }

    /** Returns whether the backfill advanced. */
    boolean feed(QueueStore store, int rows) {
        Instant began = clock.instant();
        if (began.isBefore(notBefore)) {
            return false;
        }
        try {
            boolean advanced = store.stepBackfill(failing ? MIN_CHUNK : Math.max(MIN_CHUNK, rows));
            failing = false;
            if (advanced) {
                return true;
            }
        } catch (DataAccessException e) {
            if (PostgresErrors.isConnectionLoss(e)) {
                throw e;
            }
            if (!failing) {
                LOG.warn("Queue {}: the backfill will try again: {}", queue, PostgresErrors.message(e));
            }
            failing = true;
        }
        notBefore = clock.instant().plus(Durations.since(began, clock).multipliedBy(PAUSE_FACTOR));
        return false;
    }
}
