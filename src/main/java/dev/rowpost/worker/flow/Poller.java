package dev.rowpost.worker.flow;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Spaces a queue's polls. Outside a backlog only one thread at a time has the turn to poll, and it passes the turn on as
 * soon as it has events. So more threads cost the database nothing while there is little to do.
 */
public final class Poller {
    private static final Duration MIN_PAUSE = Duration.ofMillis(1);
    private static final Duration MAX_PAUSE = Duration.ofMillis(250);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

    /** A new event waits at most an eighth as long as the queue has been quiet. */
    private static final int QUIET_TIME_PER_PAUSE = 8;

    private final ReentrantLock turn = new ReentrantLock();
    private final Clock clock;
    private volatile Instant lastProgress;
    private volatile Instant lastPoll = Instant.MIN;
    private volatile Instant lastBusy = Instant.MIN;
    private volatile Instant lastIdle = Instant.MIN;

    public Poller(Clock clock) {
        this.clock = clock;
        lastProgress = clock.instant();
    }

    public void awaitTurn() {
        if (!turn.isHeldByCurrentThread()) {
            turn.lock();
        }
    }

    public boolean hasTurn() {
        return turn.isHeldByCurrentThread();
    }

    public void endTurn() {
        if (turn.isHeldByCurrentThread()) {
            turn.unlock();
        }
    }

    /** A busy queue is claimed without a poll first, and polled only now and then, for retries and backfills. */
    public boolean isPollDue() {
        return Durations.hasPassed(MIN_PAUSE.multipliedBy(QUIET_TIME_PER_PAUSE), lastProgress, clock)
                || Durations.hasPassed(POLL_INTERVAL, lastPoll, clock);
    }

    /** How long to wait after a step that found nothing to do. */
    public Duration pause(boolean outage) {
        Duration pause = Duration.ofNanos(Durations.since(lastProgress, clock).toNanos() / QUIET_TIME_PER_PAUSE);
        return Durations.min(Durations.max(pause, outage ? POLL_INTERVAL : MIN_PAUSE), MAX_PAUSE);
    }

    /** Whether the pause has grown to its longest. */
    public boolean isQuiet() {
        return pause(false).equals(MAX_PAUSE);
    }

    /** Whether the last poll found nothing to do. */
    public boolean isIdle() {
        return wasIdleAfter(lastBusy);
    }

    /** Whether a poll that began after this moment found nothing to do. */
    public boolean wasIdleAfter(Instant moment) {
        return lastIdle.isAfter(moment);
    }

    /** A poll has found work, even if another worker has it in hand. */
    public void recordBusy() {
        lastBusy = clock.instant();
        lastPoll = lastBusy;
    }

    public void recordIdle(Instant pollBegan) {
        lastIdle = pollBegan;
        lastPoll = clock.instant();
    }

    /** Makes a poll due, however busy the queue is. */
    public void requestPoll() {
        lastPoll = Instant.MIN;
    }

    public void recordProgress() {
        lastProgress = clock.instant();
    }

    /** This thread is about to deliver, so another takes over the polling. */
    public void recordEventsFound() {
        recordProgress();
        endTurn();
    }
}
