package dev.rowpost.worker;

import dev.rowpost.api.Table;
import dev.rowpost.batch.Chunk;
import dev.rowpost.batch.DatabaseSink;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.queue.Catalog;
import dev.rowpost.queue.Load;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.worker.flow.Deadline;
import dev.rowpost.worker.flow.Durations;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import org.jooq.exception.DataAccessException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends a backfill's chunks straight to a database sink. What it can't send is left to the queue. */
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

    private final Route route;
    private final DatabaseSink sink;
    private final WorkerResources shared;
    private final ReentrantLock loading = new ReentrantLock();
    private int rows = FIRST_ROWS;
    private long refusedBackfill;
    private int queuedChunks;
    private int chunksToQueue;

    ChunkLoader(Route route, DatabaseSink sink, WorkerResources shared) {
        this.route = route;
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
        try (Load load = store.beginLoad(plan, route.claimTimeout())) {
            Deadline deadline = new Deadline(shared.clock(), route.claimTimeout(), shared.stop()::isSet);
            if (!load.lockLanes()) {
                return Result.WAIT;
            }
            if (load.matches(catalog)) {
                Table table = Objects.requireNonNull(catalog.histories().get(plan.capture()))
                        .current();
                if (!send(new LockedChunk(table, plan, load, catalog, deadline))) {
                    return Result.USE_QUEUE;
                }
                recordSuccess(load.finish(), deadline.elapsed());
                return Result.LOADED;
            }
        }
        store.refresh();
        return Result.WAIT;
    }

    private boolean send(Chunk chunk) {
        try {
            return sink.load(chunk);
        } catch (SQLException | RuntimeException e) {
            // The message may quote a row.
            LOG.debug(
                    "Queue {}: a chunk of {} goes through the queue, after {} {}",
                    route.queue(),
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
        shared.listener().batch(route.queue(), new BatchReport((int) loaded, 0, 0, 0, took, Duration.ZERO));
    }

    /** Each refusal in a row doubles the number of chunks that go through the queue before the next try. */
    private void recordRefusal(Load.Plan plan) {
        queuedChunks = plan.backfill() == refusedBackfill ? Math.min(MAX_QUEUED_CHUNKS, queuedChunks * 2 + 1) : 0;
        chunksToQueue = queuedChunks;
        refusedBackfill = plan.backfill();
        rows = Math.max(MIN_ROWS, rows / 2);
    }

    private record LockedChunk(Table table, Load.Plan plan, Load load, Catalog catalog, Deadline deadline)
            implements Chunk {
        @Override
        public @Nullable List<String> after() {
            return plan.after();
        }

        @Override
        public @Nullable List<String> last() {
            return plan.last();
        }

        @Override
        public void copyTo(List<String> columns, List<String> present, Chunk.Writer writer) throws SQLException {
            load.copyTo(columns, present, writer::write);
        }

        @Override
        public Duration timeLeft() {
            return deadline.timeLeft();
        }

        @Override
        public List<Long> fences() {
            return load.fences();
        }

        @Override
        public void confirmClaim() {
            if (!load.matches(catalog)) {
                throw new IllegalStateException("the table was altered");
            }
        }
    }
}
