package dev.rowpost.worker;

import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.queue.Catalog;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.worker.flow.Durations;
import java.time.Clock;
import java.time.Instant;
import org.jooq.exception.DataAccessException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads or queues the next chunk of a backfill. Attempts that get nowhere take at most a fifth of the time, so live changes go on. */
final class BackfillFeeder {
    private static final Logger LOG = LoggerFactory.getLogger(BackfillFeeder.class);
    private static final int MIN_CHUNK = 100;
    private static final int PAUSE_FACTOR = 4;

    private final String queue;
    private final Clock clock;
    private final boolean forCopy;
    private final @Nullable ChunkLoader loader;
    private volatile Instant notBefore = Instant.MIN;
    private volatile boolean failing;

    BackfillFeeder(Assignment assignment, WorkerResources shared) {
        queue = assignment.queue();
        clock = shared.clock();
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
        if (began.isBefore(notBefore)) {
            return false;
        }
        try {
            ChunkLoader.Result direct = loader == null || catalog == null || failing
                    ? ChunkLoader.Result.USE_QUEUE
                    : loader.loadNext(store, catalog);
            boolean advanced = store.stepBackfill(
                            failing ? MIN_CHUNK : Math.max(MIN_CHUNK, rows),
                            direct == ChunkLoader.Result.USE_QUEUE,
                            forCopy)
                    || direct == ChunkLoader.Result.LOADED;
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
