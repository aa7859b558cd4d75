package dev.rowpost.worker;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.queue.Claim;
import dev.rowpost.queue.ClaimPlan;
import dev.rowpost.queue.QueueState;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.worker.delivery.ErrorLog;
import dev.rowpost.worker.flow.Breaker;
import dev.rowpost.worker.flow.DutyCycle;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jooq.exception.DataAccessException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A worker's part in one queue. Each of the queue's threads calls {@link #step()} over and over. */
final class QueueWorker {
    private static final Logger LOG = LoggerFactory.getLogger(QueueWorker.class);
    private static final int MAX_CLAIMS_AT_STOP = 20;
    private static final Duration PAUSE_WHILE_DROPPED = Duration.ofSeconds(5);

    /** What is known once the queue is found in the source. */
    private record OpenQueue(QueueStore store, SinkCheck sinkCheck, ClaimProcessor processor) {}

    private final WorkerResources shared;
    private final Assignment assignment;
    private final FlowControl flow;
    private final BackfillFeeder backfill;
    private final ViewFeeder views;
    private final DutyCycle lookUps;
    private final AtomicBoolean hadWork = new AtomicBoolean();
    private final AtomicBoolean markedEvents = new AtomicBoolean();
    private volatile @Nullable OpenQueue open;
    private volatile QueueState lastState = QueueState.IDLE;
    private boolean dropped;

    QueueWorker(Assignment assignment, WorkerResources shared) {
        this.assignment = assignment;
        this.shared = shared;
        flow = FlowControl.of(assignment, shared.clock(), shared.memory());
        backfill = new BackfillFeeder(assignment, shared);
        views = new ViewFeeder(flow);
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
            return step(queue);
        } catch (DataAccessException e) {
            if (PostgresErrors.isConnectionLoss(e) || !queue.store().isDropped()) {
                throw e;
            }
            recordDropped();
            return false;
        }
    }

    /**
     * For a worker that stops: waits for the requests that have outlasted their claims, and marks their answers. An event
     * whose lane stays locked is sent again later.
     */
    void finishLateRequests() {
        OpenQueue queue = open;
        flow.leases().awaitAll();
        for (int claims = 0;
                queue != null
                        && claims < MAX_CLAIMS_AT_STOP
                        && !flow.leases().answered().isEmpty();
                claims++) {
            claimNext(queue, false);
        }
    }

    private boolean step(OpenQueue queue) {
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

    private boolean work(OpenQueue queue, boolean probe) {
        if (probe) {
            queue.store().refresh();
        }
        checkSink(queue, probe);
        if ((probe || flow.poller().isPollDue()) && !findWork(queue.store())) {
            return false;
        }
        if (!probe && flow.rowWaits().tryBegin(lastState.pending())) {
            boolean committed = false;
            try {
                boolean progress = claim(
                        queue,
                        claim -> flow.rowWaits().plan(claim, queue.store().laneCount()));
                committed = true;
                return progress;
            } finally {
                flow.rowWaits().end(committed);
            }
        }
        boolean fed = lastState.backfilling()
                && !probe
                && backfill.feed(
                        queue.store(),
                        queue.sinkCheck().acceptedCatalog(),
                        flow.planner().claimSize());
        if (lastState.unbuilt()) {
            fed |= views.feed(queue.store());
        }
        return claimNext(queue, probe) || fed;
    }

    /** Claims the next events. Those whose late answers have come go first. */
    private boolean claimNext(OpenQueue queue, boolean probe) {
        return claim(
                queue,
                claim -> flow.planner()
                        .plan(
                                queue.store().laneCount(),
                                probe,
                                claim.endLeases(flow.leases().answered())));
    }

    private boolean claim(OpenQueue queue, Function<Claim, ClaimPlan> planner) {
        ClaimProcessor.Result result = queue.processor().run(planner);
        if (result == ClaimProcessor.Result.MARKED) {
            hadWork.set(true);
            markedEvents.set(true);
        }
        return result != ClaimProcessor.Result.NOTHING;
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

    /** Polls, and returns whether there is anything to claim. */
    private boolean findWork(QueueStore store) {
        Instant began = flow.clock().instant();
        QueueState state = store.poll();
        lastState = state;
        flow.rowWaits().setBackfilling(state.backfilling());
        if (!state.paused()) {
            boolean work = !state.isIdle()
                    || flow.rowWaits().wantsJointClaim()
                    || !flow.leases().answered().isEmpty();
            if (work || state.undecided()) {
                flow.poller().recordBusy();
                hadWork.compareAndSet(false, work);
                return work;
            }
            // The sink has passed its check, and there is no event to try it with.
            flow.breaker().recordSuccess();
            if (state.outage()) {
                store.noteOutage(null);
            }
        }
        flow.poller().recordIdle(began);
        return false;
    }

    /** Finds the queue in the source, once. Returns null while it is dropped. */
    private synchronized @Nullable OpenQueue open() {
        if (open != null || lookUps.isPaused()) {
            return open;
        }
        try {
            QueueStore store = QueueStore.openAsWorker(shared.source(), assignment.queue(), assignment.claimTimeout());
            store.noteSink(assignment.isCopy());
            SinkCheck sinkCheck = new SinkCheck(assignment, store);
            open = new OpenQueue(store, sinkCheck, new ClaimProcessor(assignment, store, flow, sinkCheck, shared));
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
        return open;
    }

    private synchronized void recordDropped() {
        if (!dropped) {
            LOG.warn("Queue {} was dropped; it is delivered again if it is created again", assignment.queue());
        }
        dropped = true;
        lookUps.pauseFor(PAUSE_WHILE_DROPPED);
        reopen();
    }

    /** Whether there has been nothing to do for a while, so that the {@link SharedPoll} can take over. */
    boolean isQuiet() {
        QueueStore store = store();
        return store != null
                && store.canPollTogether()
                && flow.poller().isQuiet()
                && flow.breaker().isClosed();
    }

    Assignment assignment() {
        return assignment;
    }

    FlowControl flow() {
        return flow;
    }

    /** The queue, once it is found. */
    @Nullable
    QueueStore store() {
        OpenQueue queue = open;
        return queue == null ? null : queue.store();
    }

    /** Finds the queue anew at the next step, in case it was dropped and created again. */
    synchronized void reopen() {
        open = null;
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
