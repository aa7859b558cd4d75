package dev.rowpost.worker;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** Events that wait for another row, such as a child for its parent. While they make progress they spend no attempts. */
final class Waiters {
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final AtomicBoolean worthATry = new AtomicBoolean();
    private volatile boolean everSeen;
    private volatile boolean backfilling;
    private volatile long lastProgress = System.nanoTime() - PATIENCE.toNanos();

    void parked(boolean firstTime) {
        everSeen = true;
        if (firstTime) {
            worthATry.set(true);
        }
    }

    /** An event that had been parked went through, and others may have waited for it. */
    void cameThrough() {
        if (everSeen) {
            lastProgress = System.nanoTime();
            worthATry.set(true);
        }
    }

    void backfilling(boolean now) {
        if (backfilling && !now) {
            cameThrough();
        }
        backfilling = now;
    }

    boolean waitForFree() {
        return backfilling || Durations.since(lastProgress).compareTo(PATIENCE) < 0;
    }

    /** Whether to try them before they are due, now that nothing else is pending. */
    boolean takeTurn() {
        return worthATry.getAndSet(false);
    }
}
