package dev.rowpost.worker;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.queue.ClaimPlan;
import dev.rowpost.queue.QueueState;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.worker.flow.Breaker;
import dev.rowpost.worker.flow.ClaimPlanner;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jooq.exception.DataAccessException;
import org.jspecify.annotations.Nullable;

/** A worker's part in one queue. Each of the queue's threads calls {@link #step()} over and over. */
final class QueueWorker {

    private static final int MAX_CLAIMS_AT_STOP = 20;

    /** What is known once the queue is found in the source. */
    private record OpenQueue(QueueStore store, SinkCheck sinkCheck, ClaimProcessor processor) {}

    private final WorkerResources shared;
    private final Assignment assignment;
    private final FlowControl flow;

    private final SourceHealth health;
    private final BackfillFeeder backfill;
    private final ViewFeeder views;
    private final DroppedQueue dropped;
    private final AtomicBoolean hadWork = new AtomicBoolean();
    private final AtomicBoolean markedEvents = new AtomicBoolean();
    private volatile @Nullable OpenQueue open;
    private volatile boolean started;
    private volatile QueueState lastState = QueueState.IDLE;
    private volatile Instant lastIdle = Instant.MIN;

    QueueWorker(Assignment assignment, WorkerResources shared) {
        this.assignment = assignment;
        this.shared = shared;
        flow = FlowControl.of(assignment, shared.clock(), shared.memory());
        health = new SourceHealth(assignment.queue(), shared.clock());
        backfill = new BackfillFeeder(assignment, shared);
        views = new ViewFeeder(assignment.queue(), flow);
        dropped = new DroppedQueue(assignment.queue(), shared.clock());
    }

    /** Does the queue's next piece of work, with at most one claim. Returns whether to go on without a pause. */
    boolean step() {
        if (dropped.isStillDropped(this::open)) {
            lastIdle = flow.clock().instant();
            return false;
        }
        OpenQueue queue = open();
        try {
            return step(queue);
        } catch (DataAccessException e) {
            if (PostgresErrors.isConnectionLoss(e) || !queue.store().isDropped()) {
                throw e;
            }
            dropped.record();
            reopen();
            return false;
        }
    }

    /**
     * For a worker that stops: waits for the requests that have outlasted their claims, and marks their answers. An event
     * whose lane stays locked is sent again later.
     */
    void finishLateRequests() {
        OpenQueue queue = open;
        flow.lateAnswers().awaitAll();
        for (int claims = 0;
                queue != null
                        && claims < MAX_CLAIMS_AT_STOP
                        && !flow.lateAnswers().answeredEventIds().isEmpty();
                claims++) {
            queue.processor().run(ClaimProcessor.Purpose.USUAL);
        }
    }

    private boolean step(OpenQueue queue) {
        flow.lostClaims().resetCrashCounts(queue.store());
        Breaker.Permission permission = flow.breaker().acquirePermission();
        if (permission == Breaker.Permission.DENIED) {
            // A queue with nothing to deliver is idle, even during an outage.
            poll(queue.store());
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
        } finally {
            flow.breaker().release(permission);
        }
    }

    private boolean work(OpenQueue queue, boolean probe) {
        if (probe) {
            queue.store().refresh();
        }
        if (!checkSink(queue, probe) || ((probe || flow.poller().isPollDue()) && !findWork(queue.store(), probe))) {
            return false;
        }
        if (!probe && flow.jointClaims().tryBegin(lastState.pending())) {
            try {
                return claim(queue, ClaimProcessor.Purpose.JOINT);
            } finally {
                flow.jointClaims().end();
            }
        }
        boolean fed = lastState.backfilling()
                && !probe
                && backfill.feed(
                        queue.store(),
                        queue.sinkCheck().acceptedCatalog(),
                        flow.planner().claimSize());
        if (lastState.unbuilt()) {
            fed |= views.feed(queue.store().viewSteps());
        }
        return claim(queue, probe ? ClaimProcessor.Purpose.PROBE : ClaimProcessor.Purpose.USUAL) || fed;
    }

    private boolean claim(OpenQueue queue, ClaimProcessor.Purpose purpose) {
        ClaimProcessor.Result result = queue.processor().run(purpose);
        if (result == ClaimProcessor.Result.MARKED) {
            hadWork.set(true);
            markedEvents.set(true);
        }
        return result != ClaimProcessor.Result.NOTHING;
    }

    private synchronized OpenQueue open() {
        OpenQueue queue = open;
        if (queue == null) {
            QueueStore store = QueueStore.openAsWorker(shared.source(), assignment.queue(), assignment.claimTimeout());
            store.noteSink(assignment.isCopy());
            SinkCheck sinkCheck = new SinkCheck(assignment, store);
            queue = new OpenQueue(store, sinkCheck, new ClaimProcessor(assignment, store, flow, sinkCheck, shared));
            open = queue;
        }
        return queue;
    }

    /** A mistake in the configuration stops a worker that is starting. Later it is an outage, like any other failure. */
    private boolean checkSink(OpenQueue queue, boolean probe) {
        try {
            queue.sinkCheck().run(probe);
            started = true;
            return true;
        } catch (RuntimeException e) {
            if (e instanceof ConfigurationException && !started) {
                throw e;
            }
            started = true;
            flow.breaker()
                    .open(
                            Objects.requireNonNullElse(e.getMessage(), e.toString()),
                            e instanceof SinkUnavailableException outage ? outage.retryAfter() : Duration.ZERO);
            flow.breaker().cause().ifPresent(queue.store()::noteOutage);
            return false;
        }
    }

    /** Polls, and makes due retries pending. Returns whether there is anything to claim. */
    private boolean findWork(QueueStore store, boolean probe) {
        Instant began = flow.clock().instant();
        QueueState state = store.poll();
        flow.poller().recordPoll();
        lastState = state;
        flow.rowWaits().setBackfilling(state.backfilling());
        if (!state.paused()) {
            if (promoteRetries(store, state, probe) > 0
                    || !state.isIdle()
                    || flow.jointClaims().isWanted()
                    || !flow.lateAnswers().answeredEventIds().isEmpty()) {
                flow.poller().recordBusy();
                hadWork.set(true);
                return true;
            }
            if (flow.lateAnswers().anyUndecidedSince(began)) {
                return false;
            }
            // The sink has passed its check, and there is no event to try it with.
            flow.breaker().closeIfProbing();
            if (state.outage()) {
                store.noteOutage(null);
            }
        }
        lastIdle = began;
        return false;
    }

    private int promoteRetries(QueueStore store, QueueState state, boolean probe) {
        if (assignment.sink().chunkLoader().isPresent() && flow.rowWaits().takeEarlyRetry()) {
            flow.jointClaims().request();
        }
        boolean awaitingRows = !state.pending() && flow.rowWaits().takeEarlyRetry();
        return state.retryDue() || awaitingRows
                ? store.promoteRetries(awaitingRows, probe ? ClaimPlanner.PROBE_SIZE : ClaimPlan.LANE_DEPTH)
                : 0;
    }

    private void poll(QueueStore store) {
        Instant began = flow.clock().instant();
        QueueState state = store.poll();
        if (state.paused() || (state.isIdle() && !flow.lateAnswers().anyUndecidedSince(began))) {
            lastIdle = began;
        }
    }

    /** Whether there has been nothing to do for a while, so that the {@link SharedPoll} can take over. */
    boolean isQuiet() {
        QueueStore store = store();
        return store != null
                && store.canPollTogether()
                && flow.poller().isQuiet()
                && flow.breaker().isClosed()
                && !flow.lateAnswers().anyUndecidedSince(flow.clock().instant())
                && wasIdleAfter(flow.poller().lastBusy());
    }

    void recordIdle(Instant pollBegan) {
        lastIdle = pollBegan;
    }

    Assignment assignment() {
        return assignment;
    }

    FlowControl flow() {
        return flow;
    }

    SourceHealth health() {
        return health;
    }

    /** The queue, once it is found. */
    @Nullable
    QueueStore store() {
        OpenQueue queue = open;
        return queue == null ? null : queue.store();
    }

    /** Finds the queue anew at the next step, in case it was dropped and created again. */
    void reopen() {
        open = null;
    }

    /** Whether the queue was found and its sink asked about its tables. From then on no mistake stops the worker. */
    boolean hasStarted() {
        return started;
    }

    /** Whether a poll that began after this moment found nothing to do. */
    boolean wasIdleAfter(Instant moment) {
        return lastIdle.isAfter(moment);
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
