package dev.rowpost.worker;

import dev.rowpost.api.Chunk;
import dev.rowpost.event.EventDecoder;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.queue.Catalog;
import dev.rowpost.queue.Load;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.worker.flow.BatchSize;
import dev.rowpost.worker.flow.Deadline;
import dev.rowpost.worker.flow.Durations;
import dev.rowpost.worker.flow.DutyCycle;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.ReentrantLock;
import org.jooq.exception.DataAccessException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends a backfill's chunks straight to a copy sink. What it can't send is left to the queue. */
final class ChunkLoader {
    private static final Logger LOG = LoggerFactory.getLogger(ChunkLoader.class);
    private static final int MIN_ROWS = 2000;
    private static final int FIRST_ROWS = 25_000;
    private static final int MAX_ROWS = 200_000;

    /** Live changes wait while a chunk is loaded. */
    private static final Duration TARGET_TIME = Duration.ofMillis(750);

    private static final Duration RUN_TIME = Duration.ofMillis(250);

    enum Result {
        LOADED,
        /** Another thread is loading, or the queue should be emptied first. */
        WAIT,
        USE_QUEUE
    }

    private final Assignment assignment;
    private final Chunk.Loader sink;
    private final WorkerResources shared;
    private final ReentrantLock loading = new ReentrantLock();
    private final BatchSize rows = new BatchSize(MIN_ROWS, FIRST_ROWS, MAX_ROWS, TARGET_TIME);

    /** After a chunk was refused, those of its backfill go through the queue for a while. */
    private final DutyCycle tries;

    private long refusedBackfill;

    ChunkLoader(Assignment assignment, Chunk.Loader sink, WorkerResources shared) {
        this.assignment = assignment;
        this.sink = sink;
        this.shared = shared;
        tries = new DutyCycle(shared.clock());
    }

    Result loadNext(QueueStore store, Catalog catalog) {
        if (!loading.tryLock()) {
            return Result.WAIT;
        }
        try {
            // Small tables follow each other, with no poll and no claim between them.
            Instant began = shared.clock().instant();
            Result first = loadOne(store, catalog);
            Result last = first;
            while (last == Result.LOADED
                    && !Durations.hasPassed(RUN_TIME, began, shared.clock())
                    && !shared.stop().isSet()) {
                last = loadOne(store, catalog);
            }
            return last == Result.WAIT ? first : last;
        } finally {
            loading.unlock();
        }
    }

    private Result loadOne(QueueStore store, Catalog catalog) {
        try {
            Load.Plan plan = store.planLoad(rows.get()).orElse(null);
            if (plan != null && !plan.ready()) {
                return Result.WAIT;
            }
            if (plan == null || (plan.backfill() == refusedBackfill && tries.isPaused())) {
                return Result.USE_QUEUE;
            }
            Instant began = shared.clock().instant();
            Result result = load(store, catalog, plan);
            if (result == Result.USE_QUEUE) {
                refusedBackfill = plan.backfill();
                rows.shrinkTo(rows.get() / 2);
                tries.pauseAfter(began);
            }
            return result;
        } catch (DataAccessException e) {
            if (PostgresErrors.isConnectionLoss(e)) {
                throw e;
            }
            // A backfill through the queue meets the same error, and records it.
            return Result.USE_QUEUE;
        }
    }

    private Result load(QueueStore store, Catalog catalog, Load.Plan plan) {
        EventDecoder decoder = store.decoder(assignment.settings().quoteBigNumbers(), true);
        try (Load load = store.beginLoad(plan, catalog, decoder, assignment.claimTimeout())) {
            Deadline deadline = new Deadline(shared.clock(), assignment.claimTimeout(), shared.stop()::isSet);
            if (!load.lockLanes(deadline::timeLeft)) {
                return Result.WAIT;
            }
            if (load.matchesCatalog()) {
                boolean sent = send(load);
                if (sent) {
                    BatchReport report =
                            new BatchReport((int) load.finish(), 0, 0, 0, deadline.elapsed(), Duration.ZERO);
                    rows.record(report.delivered(), report.took());
                    shared.listener().batch(assignment.queue(), report);
                }
                rows.shrinkTo(load.rowsThatFit());
                return sent ? Result.LOADED : Result.USE_QUEUE;
            }
        }
        store.refresh();
        return Result.WAIT;
    }

    private boolean send(Chunk chunk) {
        try {
            return sink.load(chunk);
        } catch (SQLException | IOException | RuntimeException e) {
            // The message may quote a row.
            LOG.debug(
                    "Queue {}: a chunk of {} goes through the queue, after {} {}",
                    assignment.queue(),
                    chunk.table().name(),
                    e.getClass().getSimpleName(),
                    PostgresErrors.state(e));
            return false;
        }
    }
}
