package dev.rowpost.worker;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.queue.Catalog;
import dev.rowpost.queue.QueueState;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.worker.delivery.ErrorLog;
import dev.rowpost.worker.flow.Breaker;
import dev.rowpost.worker.flow.DutyCycle;
import dev.rowpost.worker.flow.MemoryBudget;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jooq.exception.DataAccessException;
import org.jooq.exception.NoDataFoundException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers one queue in one worker. Each of the queue's threads calls {@link #step()} over and over. The usual step goes
 * through {@link #work}: it polls for events, and {@link #claimNext} has a {@link ClaimProcessor} deliver them.
 */
final class QueueWorker {
    private static final Logger LOG = LoggerFactory.getLogger(QueueWorker.class);
    private static final int MAX_CLAIMS_AT_STOP = 20;
    private static final Duration PAUSE_WHILE_DROPPED = Duration.ofSeconds(5);

    /** What is known once the queue is found in the source. */
    private record OpenQueue(QueueStore store, SinkCheck sinkCheck, Claims claims) {}

    private final WorkerResources shared;
    private final Assignment assignment;
    private final FlowControl flow;
    private final BackfillFeeder backfill;
    private final ViewFeeder views;
    private final Repairer repairer;
    private final CopyWatch copyWatch;
    private final DutyCycle lookUps;
    private final AtomicBoolean hadWork = new AtomicBoolean();
    private final AtomicBoolean markedEvents = new AtomicBoolean();
    private volatile @Nullable OpenQueue open;
    private volatile QueueState lastState = QueueState.IDLE;
    private volatile boolean dropped;

    QueueWorker(Assignment assignment, WorkerResources shared) {
        this.assignment = assignment;
        this.shared = shared;
        flow = FlowControl.of(assignment, shared.clock(), shared.memory());
        backfill = new BackfillFeeder(assignment, shared);
        views = new ViewFeeder(flow);
        repairer = new Repairer(assignment, flow, shared);
        copyWatch = new CopyWatch(assignment, shared.clock(), repairer::startDue);
        lookUps = new DutyCycle(shared.clock());
    }

    /** Does the queue's next piece of work, with at most one claim. Returns whether to go on without a pause. */
    boolean step() {
        OpenQueue queue = open();
        if (queue == null) {
            flow.poller().recordIdle(flow.clock().instant());
            return false;
        }
        try {
            return workIfBreakerAllows(queue);
        } catch (RuntimeException e) {
            if (e instanceof DataAccessException
                    && !PostgresErrors.isConnectionLoss(e)
                    && queue.store().isDropped()) {
                recordDropped();
                return false;
            }
            if (PostgresErrors.state(e).startsWith("42") || e instanceof NoDataFoundException) {
                open = null; // A table or the queue's row is missing, so it may have been dropped and created again.
            }
            throw e;
        }
    }

    /** During an outage the breaker allows only a probe now and then. */
    private boolean workIfBreakerAllows(OpenQueue queue) {
        flow.lostClaims().resetCrashCounts(queue.store());
        Breaker.Permission permission = flow.breaker().acquirePermission();
        if (permission == Breaker.Permission.DENIED) {
            // A queue with nothing to deliver is idle, even during an outage.
            Instant began = flow.clock().instant();
            QueueState state = queue.store().poll();
            if (state.paused() || (state.isIdle() && !state.undecided())) {
                flow.poller().recordIdle(began);
            }
            return false;
        }
        try {
            boolean progress = work(queue, permission == Breaker.Permission.PROBE);
            if (progress) {
                flow.poller().recordProgress();
            } else {
                flow.planner().recordNothingToDo();
            }
            return progress;
        } catch (SinkUnavailableException e) {
            flow.breaker().recordOutage(e.failure());
            queue.store().noteOutage(e.failure());
            return false;
        } finally {
            flow.breaker().release(permission);
        }
    }

    /** Returns whether it made progress. */
    private boolean work(OpenQueue queue, boolean probe) {
        QueueStore store = queue.store();
        if (probe) {
            store.refresh();
        }
        checkSink(queue, probe);
        copyWatch.beforeDelivery(store);
        if ((probe || flow.poller().isPollDue()) && !poll(store)) {
            return false;
        }
        boolean fed = feed(queue, probe);
        return ((probe || flow.flushTimer().isDue()) && claimNext(queue, probe)) || fed;
    }

    /** Runs one claim. If its events don't fit in the memory budget, this waits for memory and claims again. */
    private boolean claimNext(OpenQueue queue, boolean probe) {
        try (Sink.Reservation unused = assignment.sink().beforeClaim(queue.store());
                MemoryBudget.Reservation memory = shared.memory().newReservation()) {
            Claims.Result result = queue.claims().run(probe, memory);
            for (int atStop = 0; startsOver(result) && atStop < MAX_CLAIMS_AT_STOP; ) {
                atStop += shared.stop().isSet() ? 1 : 0;
                if (result == Claims.Result.NEEDS_MEMORY) {
                    memory.await();
                }
                result = queue.claims().run(probe, memory);
            }
            if (result == Claims.Result.MARKED) {
                hadWork.set(true);
                markedEvents.set(true);
            }
            return result != Claims.Result.NOTHING;
        }
    }

    /** A cut may take several claims, and each learns from the last. A queue that is being replaced has no later step for them. */
    private boolean startsOver(Claims.Result result) {
        if (!shared.stop().isSet()) {
            return result == Claims.Result.NEEDS_MEMORY;
        }
        return (result == Claims.Result.NEEDS_MEMORY || result == Claims.Result.TRY_AGAIN)
                && assignment.sink().keepsTransactions()
                && !shared.abort().isSet();
    }

    /** Polls, and returns whether there is anything to claim. */
    private boolean poll(QueueStore store) {
        Instant began = flow.clock().instant();
        QueueState state = store.poll();
        lastState = state;
        flow.rowWaits().setBackfilling(state.backfilling() || (state.repairing() && repairer.isRepairingRows(store)));
        if (!state.paused()) {
            // The poll doesn't see the work that only this worker knows of.
            boolean localWork =
                    (assignment.sink().keepsTransactions() && flow.rowWaits().wantsRetry()) || hasLateAnswers();
            if (!(localWork || state.pending() || state.timerDue() || state.unbuilt() || state.undecided())) {
                // No event is left to probe with, and the sink has passed its check, so any outage ends here.
                // Otherwise a backfill or a repair would wait for ever, because a probe doesn't advance them.
                flow.breaker().recordSuccess();
                if (state.outage()) {
                    store.noteOutage(null);
                }
            }
            boolean work = !state.isIdle() || localWork;
            if (work || state.undecided()) {
                flow.poller().recordBusy();
                hadWork.compareAndSet(false, work);
                return work;
            }
        }
        flow.poller().recordIdle(began);
        return false;
    }

    /** Advances the work that adds events to the queue: a backfill, timers, views and a repair. Returns whether any advanced. */
    private boolean feed(OpenQueue queue, boolean probe) {
        QueueStore store = queue.store();
        Catalog accepted = queue.sinkCheck().acceptedCatalog();
        boolean fed = lastState.backfilling()
                && !probe
                && backfill.feed(store, accepted, flow.planner().claimSize());
        fed |= lastState.timerDue() && store.stepTimers(flow.planner().claimSize());
        fed |= lastState.unbuilt() && views.feed(store);
        fed |= lastState.repairing() && !probe && accepted != null && repairer.step(store, accepted);
        return fed;
    }

    /** A mistake in the configuration stops a worker that is starting. Later it is an outage, like any other failure. */
    private void checkSink(OpenQueue queue, boolean probe) {
        try {
            queue.sinkCheck().run(probe);
            flow.source().recordStarted();
        } catch (RuntimeException e) {
            if (e instanceof ConfigurationException && !flow.source().hasStarted()) {
                throw e;
            }
            flow.source().recordStarted();
            throw new SinkUnavailableException(ErrorLog.asOutage(e));
        }
    }

    /** Whether a request that outlasted its claim has its answer now. */
    private boolean hasLateAnswers() {
        return !flow.leases().answered().isEmpty();
    }

    /**
     * For a worker that stops: waits for the requests that have outlasted their claims, and marks their answers. An event
     * whose lane stays locked is sent again later.
     */
    void finishLateRequests() {
        OpenQueue queue = open;
        flow.leases().awaitAll();
        for (int claims = 0; queue != null && claims < MAX_CLAIMS_AT_STOP && hasLateAnswers(); claims++) {
            claimNext(queue, false);
        }
    }

    /** Takes note of DDL, and starts the repairs that it calls for and the checks that are due. */
    void reviewCatalog(QueueStore store) {
        store.refresh();
        store.followCatalog();
        repairer.startDue(store);
        copyWatch.askInBackground(store);
    }

    /** Finds the queue in the source, once. Returns null while it is dropped. */
    private synchronized @Nullable OpenQueue open() {
        OpenQueue queue = open;
        if (queue != null || lookUps.isPaused()) {
            return queue;
        }
        try {
            QueueStore store = QueueStore.openAsWorker(shared.source(), assignment.queue(), assignment.claimTimeout());
            store.noteSink(
                    assignment.isCopy(),
                    assignment.sink().keepsTransactions(),
                    assignment.sink().needsKey());
            reviewCatalog(store);
            SinkCheck sinkCheck = new SinkCheck(assignment, store);
            Claims claims = assignment.sink().keepsTransactions()
                    ? new CutProcessor(assignment, store, flow, sinkCheck, shared)
                    : new ClaimProcessor(assignment, store, flow, sinkCheck, shared);
            queue = new OpenQueue(store, sinkCheck, claims);
            open = queue;
            if (dropped) {
                LOG.info("Queue {} exists again", assignment.queue());
            }
            dropped = false;
        } catch (ConfigurationException e) {
            if (!dropped) {
                throw e;
            }
            recordDropped();
        }
        return queue;
    }

    private synchronized void recordDropped() {
        if (!dropped) {
            LOG.warn("Queue {} was dropped; it is delivered again if it is created again", assignment.queue());
        }
        dropped = true;
        lookUps.pauseFor(PAUSE_WHILE_DROPPED);
        open = null;
    }

    /** Whether there is nothing to do, and the {@link SharedPoll} can look for more. */
    boolean canSharePoll() {
        return flow.poller().isIdle()
                && flow.breaker().isClosed()
                && store().filter(QueueStore::canPollTogether).isPresent();
    }

    StopSignal stop() {
        return shared.stop();
    }

    StopSignal abort() {
        return shared.abort();
    }

    boolean isDropped() {
        return dropped;
    }

    Assignment assignment() {
        return assignment;
    }

    FlowControl flow() {
        return flow;
    }

    /** The queue, once it is found. */
    Optional<QueueStore> store() {
        return Optional.ofNullable(open).map(OpenQueue::store);
    }

    /** Whether the queue had events, for this worker or another, since the last call. */
    boolean takeHadWork() {
        return hadWork.getAndSet(false);
    }

    /** Whether this worker has marked events since the last call. */
    boolean takeMarkedEvents() {
        return markedEvents.getAndSet(false);
    }
}
