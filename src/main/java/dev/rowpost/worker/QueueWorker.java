package dev.rowpost.worker;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.queue.ClaimPlan;
import dev.rowpost.queue.QueueState;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.worker.flow.Breaker;
import dev.rowpost.worker.flow.ClaimPlanner;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A worker's part in one queue. Each of the queue's threads calls {@link #step()} over and over. */
final class QueueWorker {
    /** What is known once the queue is found in the source. */
    private record OpenQueue(QueueStore store, SinkCheck sinkCheck, ClaimProcessor processor) {}

    private final DataSource source;
    private final Route route;
    private final FlowControl flow;
    private final WorkerListener listener;
    private final StopSignal stop;
    private final SourceHealth health;
    private final BackfillFeeder backfill;
    private final AtomicBoolean hadWork = new AtomicBoolean();
    private final AtomicBoolean markedEvents = new AtomicBoolean();
    private volatile @Nullable OpenQueue open;
    private volatile boolean started;
    private volatile boolean backfilling;
    private volatile Instant lastIdle = Instant.MIN;

    QueueWorker(DataSource source, Route route, WorkerListener listener, StopSignal stop, Clock clock) {
        this.source = source;
        this.route = route;
        this.listener = listener;
        this.stop = stop;
        flow = FlowControl.of(route, clock);
        health = new SourceHealth(route.queue(), clock);
        backfill = new BackfillFeeder(route.queue(), clock);
    }

    /** Does the queue's next piece of work, with at most one claim. Returns whether to go on without a pause. */
    boolean step() {
        OpenQueue queue = open();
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
        boolean fed = backfilling
                && !probe
                && backfill.feed(queue.store(), flow.planner().claimSize());
        ClaimProcessor.Result result = queue.processor().run(probe);
        if (result == ClaimProcessor.Result.MARKED) {
            hadWork.set(true);
            markedEvents.set(true);
        }
        return fed || result != ClaimProcessor.Result.NOTHING;
    }

    private synchronized OpenQueue open() {
        OpenQueue queue = open;
        if (queue == null) {
            QueueStore store = QueueStore.openAsWorker(source, route.queue(), route.claimTimeout());
            SinkCheck sinkCheck = new SinkCheck(route, store);
            queue = new OpenQueue(store, sinkCheck, new ClaimProcessor(route, store, flow, sinkCheck, listener, stop));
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
        backfilling = state.backfilling();
        flow.rowWaits().setBackfilling(state.backfilling());
        if (!state.paused()) {
            if (promoteRetries(store, state, probe) > 0 || !state.isIdle()) {
                hadWork.set(true);
                return true;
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
        // Retries have the oldest ids, and would fill every probe ahead of new events that may well go through.
        if (probe && state.pending()) {
            return 0;
        }
        boolean awaitingRows = !state.pending() && flow.rowWaits().takeEarlyRetry();
        return state.retryDue() || awaitingRows
                ? store.promoteRetries(awaitingRows, probe ? ClaimPlanner.PROBE_SIZE : ClaimPlan.LANE_DEPTH)
                : 0;
    }

    private void poll(QueueStore store) {
        Instant began = flow.clock().instant();
        if (store.poll().isIdle()) {
            lastIdle = began;
        }
    }

    Route route() {
        return route;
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
