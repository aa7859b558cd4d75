package dev.rowpost.worker;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Sink;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.worker.flow.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One of a queue's threads. It repeats the queue's step, pauses when there is nothing to do, and waits out errors. */
final class QueueThread implements Runnable {
    private static final Duration MAX_RETRY_DELAY = Duration.ofSeconds(2);

    /** A quiet queue still takes a step of its own now and then, which notices sealed segments. */
    private static final Duration MAX_QUIET_WAIT = Duration.ofSeconds(60);

    private final QueueWorker queue;
    private final FlowControl flow;
    private final StopSignal stop;
    private final SharedPoll sharedPoll;
    private volatile @Nullable Instant stepBegan;

    QueueThread(QueueWorker queue, StopSignal stop, SharedPoll sharedPoll) {
        this.sharedPoll = sharedPoll;
        this.queue = queue;
        this.stop = stop;
        flow = queue.flow();
    }

    /** Whether a step has outlasted every timeout that should have ended it. */
    boolean isStuck() {
        Instant began = stepBegan;
        Duration limit = queue.assignment().claimTimeout().multipliedBy(3).plusMinutes(1);
        return began != null
                && Durations.hasPassed(limit, began, flow.clock())
                && Durations.hasPassed(
                        limit, Objects.requireNonNull(flow.renewedUntil().get()), flow.clock());
    }

    @Override
    public void run() {
        repeatSteps();
        try {
            queue.finishLateRequests();
        } catch (RuntimeException e) {
            flow.source().recordFailure(e);
        }
    }

    private void repeatSteps() {
        boolean progress = false;
        Duration retryDelay = Duration.ZERO;
        try {
            while (!stop.isSet()) {
                if (!(progress && mayClaimBesideOthers())) {
                    flow.poller().awaitTurn();
                }
                if (stop.sleep(flow.throttle().waitLeft())) {
                    return;
                }
                try {
                    progress = step();
                    flow.source().recordSuccess();
                    retryDelay = Duration.ZERO;
                    if (!progress) {
                        pause();
                    }
                } catch (RuntimeException | VirtualMachineError e) {
                    progress = false;
                    handle(e);
                    stop.sleep(retryDelay);
                    retryDelay = Durations.min(retryDelay.multipliedBy(2).plusMillis(50), MAX_RETRY_DELAY);
                }
            }
        } finally {
            flow.poller().endTurn();
        }
    }

    /** Only the thread that has the turn waits for the shared poll. The others wait for the turn. */
    private void pause() {
        Duration pause = flow.poller().pause(!flow.breaker().isClosed());
        if (pause.compareTo(SharedPoll.INTERVAL) > 0 && flow.poller().hasTurn() && queue.canSharePoll()) {
            sharedPoll.awaitWork(queue, flow.poller().isQuiet() ? MAX_QUIET_WAIT : pause);
        } else {
            stop.sleep(pause);
        }
    }

    private boolean mayClaimBesideOthers() {
        return flow.planner().isInBacklog()
                && flow.breaker().isClosed()
                && !flow.throttle().isLimited();
    }

    private boolean step() {
        try (Sink.Reservation unused = queue.assignment().sink().reserveConnection()) {
            stepBegan = flow.clock().instant();
            return !stop.isSet() && queue.step();
        } finally {
            stepBegan = null;
        }
    }

    /** A mistake stops a worker that is starting. */
    private void handle(Throwable error) {
        Optional<ConfigurationException> mistake = error instanceof ConfigurationException known
                ? Optional.of(known)
                : PostgresErrors.mistake(error).map(text -> new ConfigurationException("the source refused: " + text));
        if (mistake.isPresent() && !flow.source().hasStarted()) {
            stop.fail(mistake.get());
        } else {
            flow.source().recordFailure(error);
        }
    }
}
