package dev.rowpost.worker;

import dev.rowpost.api.Chunk;
import dev.rowpost.event.EventDecoder;
import dev.rowpost.event.TableHistory;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.queue.Catalog;
import dev.rowpost.queue.Load;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.queue.WholeTable;
import dev.rowpost.worker.flow.BatchSize;
import dev.rowpost.worker.flow.Deadline;
import dev.rowpost.worker.flow.Durations;
import dev.rowpost.worker.flow.DutyCycle;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import org.jooq.exception.DataAccessException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Advances a replay or a backfill. A backfill's chunk is loaded straight into a copy if the sink takes it, and is queued
 * otherwise. Attempts that get nowhere take little of the time, so live changes go on.
 */
final class BackfillFeeder {
    private static final Logger LOG = LoggerFactory.getLogger(BackfillFeeder.class);
    private static final int MIN_QUEUED_ROWS = 100;
    private static final int MIN_LOADED_ROWS = 2000;
    private static final int FIRST_LOADED_ROWS = 25_000;
    private static final int MAX_LOADED_ROWS = 200_000;

    /** Live changes wait while a chunk is loaded. */
    private static final Duration LOAD_TIME = Duration.ofMillis(750);

    private static final Duration RUN_TIME = Duration.ofMillis(250);

    private enum Result {
        LOADED,
        /** Another thread is loading, or the queue should be emptied first. */
        WAIT,
        USE_QUEUE
    }

    private final Assignment assignment;
    private final WorkerResources shared;
    private final Optional<Chunk.Loader> loader;
    private final WholeTableLoader wholeLoader;
    private final ReentrantLock loading = new ReentrantLock();
    private final BatchSize loadSize = new BatchSize(MIN_LOADED_ROWS, FIRST_LOADED_ROWS, MAX_LOADED_ROWS, LOAD_TIME);
    private final DutyCycle feeds;

    /** After a chunk was refused, those of its backfill go through the queue for a while. */
    private final DutyCycle loads;

    private @Nullable Long refusedBackfill;
    private volatile boolean failing;

    BackfillFeeder(Assignment assignment, WorkerResources shared) {
        this.assignment = assignment;
        this.shared = shared;
        feeds = new DutyCycle(shared.clock());
        loads = new DutyCycle(shared.clock());
        loader = assignment.sink().chunkLoader();
        wholeLoader = new WholeTableLoader(assignment, shared);
    }

    /** Returns whether the replay or the backfill advanced. */
    boolean feed(QueueStore store, @Nullable Catalog catalog, int rows) {
        Instant began = shared.clock().instant();
        if (feeds.isPaused()) {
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
                LOG.warn("Queue {}: the backfill will try again: {}", store.queue(), PostgresErrors.message(e));
            }
            failing = true;
        }
        feeds.pauseAfter(began);
        return false;
    }

    private boolean feedBackfill(QueueStore store, @Nullable Catalog catalog, int rows) {
        Result direct = loader.isEmpty() || catalog == null || failing ? Result.USE_QUEUE : loadSome(store, catalog);
        int toQueue = direct != Result.USE_QUEUE ? 0 : failing ? MIN_QUEUED_ROWS : Math.max(MIN_QUEUED_ROWS, rows);
        return store.stepBackfill(toQueue, assignment.isCopy()) || direct == Result.LOADED;
    }

    /** Small tables follow each other, with no poll and no claim between them. */
    private Result loadSome(QueueStore store, Catalog catalog) {
        if (!loading.tryLock()) {
            return Result.WAIT;
        }
        try {
            Instant began = shared.clock().instant();
            Result first = loadNext(store, catalog);
            Result last = first;
            while (last == Result.LOADED
                    && !Durations.hasPassed(RUN_TIME, began, shared.clock())
                    && !shared.stop().isSet()) {
                last = loadNext(store, catalog);
            }
            return last == Result.WAIT ? first : last;
        } catch (DataAccessException e) {
            if (PostgresErrors.isConnectionLoss(e)) {
                throw e;
            }
            // A backfill through the queue meets the same error, and records it.
            return Result.USE_QUEUE;
        } finally {
            loading.unlock();
        }
    }

    private Result loadNext(QueueStore store, Catalog catalog) {
        Load.Plan plan = store.planLoad(loadSize.get()).orElse(null);
        TableHistory table = plan == null ? null : catalog.histories().get(plan.capture());
        boolean isWhole = table != null && !table.current().hasKey();
        // A rate limit counts events.
        if (plan == null || (!isWhole && assignment.settings().rateLimit().isPresent())) {
            return Result.USE_QUEUE;
        } else if (!plan.ready()) {
            return Result.WAIT;
        } else if (isWhole) {
            WholeTable whole = new WholeTable(store, catalog, plan.capture());
            return wholeLoader.load(whole, Objects.requireNonNull(plan.backfill())) ? Result.LOADED : Result.WAIT;
        } else if (Objects.equals(plan.backfill(), refusedBackfill) && loads.isPaused()) {
            return Result.USE_QUEUE;
        }
        Instant began = shared.clock().instant();
        EventDecoder decoder = store.decoder(assignment.settings().quoteBigNumbers(), true);
        try (Load load = store.beginLoad(plan, catalog, decoder, assignment.claimTimeout())) {
            Deadline deadline = new Deadline(shared.clock(), assignment.claimTimeout(), shared.stop()::isSet);
            if (!load.lockLanes(deadline::timeLeft)) {
                return Result.WAIT;
            }
            if (load.matchesCatalog()) {
                if (!send(load)) {
                    refusedBackfill = plan.backfill();
                    loadSize.shrinkTo(Math.min(loadSize.get(), load.rowsThatFit()) / 2);
                    loads.pauseAfter(began);
                    return Result.USE_QUEUE;
                }
                BatchReport report = new BatchReport((int) load.finish(), 0, 0, 0, deadline.elapsed(), Duration.ZERO);
                loadSize.record(report.delivered(), report.took());
                loadSize.shrinkTo(load.rowsThatFit());
                shared.listener().batch(store.queue(), report);
                return Result.LOADED;
            }
        }
        store.refresh();
        return Result.WAIT;
    }

    private boolean send(Chunk chunk) {
        try {
            return loader.orElseThrow().load(chunk);
        } catch (SQLException | IOException | RuntimeException e) {
            // The message may quote a row.
            String cause = e.getClass().getSimpleName() + " " + PostgresErrors.state(e);
            LOG.debug(
                    "Queue {}: a chunk of {} goes through the queue, after {}",
                    assignment.queue(),
                    chunk.table().name(),
                    cause);
            return false;
        }
    }
}
