package dev.rowpost.worker;

import dev.rowpost.api.Chunk;
import dev.rowpost.event.EventDecoder;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.queue.Catalog;
import dev.rowpost.queue.Load;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.worker.flow.Deadline;
import dev.rowpost.worker.flow.Durations;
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
    private static final int MAX_QUEUED_CHUNKS = 16;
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
    private final EventDecoder decoder;
    private final WorkerResources shared;
    private final ReentrantLock loading = new ReentrantLock();
    private int rows = FIRST_ROWS;
    private long refusedBackfill;
    private int queuedChunks;
    private int chunksToQueue;

    ChunkLoader(Assignment assignment, Chunk.Loader sink, WorkerResources shared) {
        decoder = new EventDecoder(assignment.queue(), "", assignment.settings().quoteBigNumbers(), true);
        this.assignment = assignment;
        this.sink = sink;
        this.shared = shared;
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
            Load.Plan plan = store.planLoad(rows).orElse(null);
            if (plan == null) {
                return Result.USE_QUEUE;
            }
            if (!plan.ready()) {
                return Result.WAIT;
            }
            if (plan.backfill() == refusedBackfill && chunksToQueue > 0) {
                chunksToQueue--;
                return Result.USE_QUEUE;
            }
            Result result = load(store, catalog, plan);
            if (result == Result.USE_QUEUE) {
                recordRefusal(plan);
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
        try (Load load = store.beginLoad(plan, assignment.claimTimeout())) {
            Deadline deadline = new Deadline(shared.clock(), assignment.claimTimeout(), shared.stop()::isSet);
            if (!load.lockLanes()) {
                return Result.WAIT;
            }
            if (load.matches(catalog)) {
                LockedChunk chunk = new LockedChunk(plan, load, catalog, decoder, deadline);
                boolean sent = send(chunk);
                if (sent) {
                    recordSuccess(load.finish(), deadline.elapsed());
                }
                rows = (int) Math.max(MIN_ROWS, Math.min(rows, chunk.rowsThatFit()));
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

    private void recordSuccess(long loaded, Duration took) {
        queuedChunks = 0;
        if (loaded >= rows / 2 || took.compareTo(TARGET_TIME) > 0) {
            long fits = Math.max(loaded, MIN_ROWS) * TARGET_TIME.toNanos() / Math.max(1, took.toNanos());
            rows = (int) Math.max(MIN_ROWS, Math.min(fits, Math.min(MAX_ROWS, rows * 4L)));
        }
        shared.listener().batch(assignment.queue(), new BatchReport((int) loaded, 0, 0, 0, took, Duration.ZERO));
    }

    /** Each refusal in a row doubles the number of chunks that go through the queue before the next try. */
    private void recordRefusal(Load.Plan plan) {
        queuedChunks = plan.backfill() == refusedBackfill ? Math.min(MAX_QUEUED_CHUNKS, queuedChunks * 2 + 1) : 0;
        chunksToQueue = queuedChunks;
        refusedBackfill = plan.backfill();
        rows = Math.max(MIN_ROWS, rows / 2);
    }
}
