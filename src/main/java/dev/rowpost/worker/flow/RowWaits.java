package dev.rowpost.worker.flow;

import dev.rowpost.queue.Marks;
import dev.rowpost.queue.State;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;

/**
 * Follows the events that wait for another row, such as a child for its parent. It decides when a wait costs no attempt,
 * and when a claim of whole transactions retries all such events together.
 */
public final class RowWaits {
    private static final Duration INTERVAL_WHILE_BUSY = Duration.ofSeconds(1);
    private static final Duration FREE_AFTER_PROGRESS = Duration.ofSeconds(5);

    /** A backfill brings the missing rows in its own time. */
    private static final Duration DELAY_DURING_BACKFILL = Duration.ofSeconds(30);

    private final Clock clock;
    private final DutyCycle duty;
    private boolean anyWaited;
    private boolean backfilling;
    private boolean retryWanted;
    private Instant lastProgress = Instant.MIN;
    private Instant lastRetry = Instant.MIN;

    public RowWaits(Clock clock) {
        this.clock = clock;
        duty = new DutyCycle(clock);
    }

    /** A new wait may complete a cycle, and an event that was parked may bring a row that others need. */
    public synchronized void record(Marks marks) {
        if (marks.parked().stream().anyMatch(mark -> mark.state() == State.MISSING_ROW)) {
            anyWaited = true;
            retryWanted = true;
        }
        if (anyWaited && marks.processed().stream().anyMatch(event -> event.parked() != null)) {
            recordProgress();
        }
    }

    public synchronized void setBackfilling(boolean now) {
        if (anyWaited && backfilling && !now) {
            recordProgress();
        }
        backfilling = now;
    }

    /** Whether a backfill or a repair is bringing rows. */
    public synchronized boolean isBackfilling() {
        return backfilling;
    }

    public synchronized boolean isWaitFree() {
        return backfilling || !Durations.hasPassed(FREE_AFTER_PROGRESS, lastProgress, clock);
    }

    public synchronized Duration leastDelay() {
        return backfilling ? DELAY_DURING_BACKFILL : Duration.ZERO;
    }

    public synchronized boolean wantsRetry() {
        return retryWanted;
    }

    /** Whether the claim that begins now is to retry them all. */
    public synchronized boolean isRetryDue(boolean busy) {
        return retryWanted && !duty.isPaused() && (!busy || Durations.hasPassed(INTERVAL_WHILE_BUSY, lastRetry, clock));
    }

    /** Retries go on while they get events through. They take little of the time, so that other keys go on. */
    public synchronized void recordRetry(Instant began, boolean anyGotThrough) {
        lastRetry = began;
        retryWanted = anyGotThrough;
        duty.pauseAfter(began);
    }

    private void recordProgress() {
        lastProgress = clock.instant();
        retryWanted = true;
    }
}
