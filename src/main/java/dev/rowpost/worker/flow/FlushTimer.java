package dev.rowpost.worker.flow;

import dev.rowpost.queue.ClaimPlan;
import java.time.Clock;
import java.time.Duration;

/** Spaces a queue's small claims by its sink's {@link dev.rowpost.api.Sink#flushInterval() flush interval}. */
public final class FlushTimer {
    /** A repair queues this many events at a time, and mustn't wait after each such claim. */
    private static final int LARGE_CLAIM = 2000;

    private final Duration interval;
    private final DutyCycle claims;

    public FlushTimer(Duration interval, Clock clock) {
        this.interval = interval;
        claims = new DutyCycle(clock);
    }

    public boolean isDue() {
        return interval.isZero() || !claims.isPaused();
    }

    /** Starts the interval if the claim is small although it could take all that was waiting. */
    public void recordClaim(ClaimPlan plan, int events, long bytes) {
        if (events < Math.min(LARGE_CLAIM, plan.maxEventsPerLane()) && bytes < plan.maxBytes() && !plan.leavesLanes()) {
            claims.pauseFor(interval);
        }
    }
}
