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

    /** A look has to step over the events of open transactions, so during a bulk write it is slow, and is made less often. */
    private static final int PAUSE_PER_EXTRA_LOOK_TIME = 4;

    /** A look may take this many times as long as the quickest, which shows the network's delay, without being slow. */
    private static final int USUAL_PER_QUICKEST_LOOK = 8;

    private final ReentrantLock turn = new ReentrantLock();
    private final Clock clock;
    private volatile Instant lastProgress;
    private volatile Instant lastPoll = Instant.MIN;
    private volatile Instant lastBusy = Instant.MIN;
    private Duration lastLook = Duration.ZERO;
    private Duration quickestLook = MAX_PAUSE;
    private volatile Duration pauseAfterLook = Duration.ZERO;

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
        Duration least = Durations.max(pauseAfterLook, outage ? POLL_INTERVAL : MIN_PAUSE);
        return Durations.min(Durations.max(pause, least), MAX_PAUSE);
    }

    /** Takes the length of a step that found nothing to do. One slow look may be chance, so it takes two to lengthen the pause. */
    public synchronized void recordEmptyLook(Duration took) {
        quickestLook = Durations.min(quickestLook, took);
        Duration extra = Durations.min(lastLook, took).minus(quickestLook.multipliedBy(USUAL_PER_QUICKEST_LOOK));
        pauseAfterLook = extra.multipliedBy(PAUSE_PER_EXTRA_LOOK_TIME);
        lastLook = took;
    }

    /** Whether the pause has grown to its longest. */
    public boolean isQuiet() {
        return Durations.hasPassed(MAX_PAUSE.multipliedBy(QUIET_TIME_PER_PAUSE), lastProgress, clock);
    }

    /** When a poll last found work, even if another worker had it in hand. */
    public Instant lastBusy() {
        return lastBusy;
    }

    public void recordBusy() {
        lastBusy = clock.instant();
    }

    public void recordPoll() {
        lastPoll = clock.instant();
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
