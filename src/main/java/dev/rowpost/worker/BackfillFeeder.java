package dev.rowpost.worker;

import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.queue.QueueStore;
import org.jooq.exception.DataAccessException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Steps a queue's backfill. One that gets nowhere takes at most a fifth of the time, so live changes go on. */
final class BackfillFeeder {
    private static final Logger LOG = LoggerFactory.getLogger(BackfillFeeder.class);
    private static final int LEAST_CHUNK = 100;
    private static final int REST_PER_EFFORT = 4;

    private final String queue;
    private volatile long notBefore = System.nanoTime();
    private volatile boolean failing;

    BackfillFeeder(String queue) {
        this.queue = queue;
    }

    /** Returns whether anything moved. */
    boolean feed(QueueStore store, int rows, boolean restless) {
        long began = System.nanoTime();
        if (!restless && began - notBefore < 0) {
            return false;
        }
        try {
            boolean moved = store.stepBackfill(failing ? LEAST_CHUNK : Math.max(LEAST_CHUNK, rows));
            failing = false;
            if (moved) {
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
        long now = System.nanoTime();
        notBefore = now + REST_PER_EFFORT * (now - began);
        return false;
    }
}
