package dev.rowpost.worker;

import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.queue.Catalog;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.worker.flow.DutyCycle;
import java.time.Clock;
import java.time.Instant;
import org.jooq.exception.DataAccessException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Releases the next events of a replay, or loads or queues the next chunk of a backfill. Attempts that get nowhere take little of the time, so live changes go on. */
final class BackfillFeeder {
    private static final Logger LOG = LoggerFactory.getLogger(BackfillFeeder.class);
    private static final int MIN_CHUNK = 100;

    private final String queue;
    private final Clock clock;
    private final boolean forCopy;
    private final @Nullable ChunkLoader loader;
    private final DutyCycle duty;
    private volatile boolean failing;

    BackfillFeeder(Assignment assignment, WorkerResources shared) {
        queue = assignment.queue();
        clock = shared.clock();
        duty = new DutyCycle(clock);
        forCopy = assignment.isCopy();
        // A rate limit counts events.
        loader = assignment
                .sink()
                .chunkLoader()
                .filter(sink -> assignment.settings().rateLimit().isEmpty())
                .map(sink -> new ChunkLoader(assignment, sink, shared))
                .orElse(null);
    }

    /** Returns whether the backfill advanced. */
    boolean feed(QueueStore store, @Nullable Catalog catalog, int rows) {
        Instant began = clock.instant();
        if (duty.isPaused()) {
            return false;
        }
        try {
            boolean advanced = store.stepReplay(rows) || feedBackfill(store, catalog, rows);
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
        duty.pauseAfter(began);
        return false;
    }

    private boolean feedBackfill(QueueStore store, @Nullable Catalog catalog, int rows) {
        ChunkLoader.Result direct = loader == null || catalog == null || failing
                ? ChunkLoader.Result.USE_QUEUE
                : loader.loadNext(store, catalog);
        int toQueue = direct != ChunkLoader.Result.USE_QUEUE ? 0 : failing ? MIN_CHUNK : Math.max(MIN_CHUNK, rows);
        return store.stepBackfill(toQueue, forCopy) || direct == ChunkLoader.Result.LOADED;
    }
}
