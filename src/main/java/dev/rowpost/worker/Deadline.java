package dev.rowpost.worker;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** A claim's time. A sink starts requests only early on, and must be done by five sixths, which leaves time to mark. */
final class Deadline {
    private static final Duration LONGEST_START = Duration.ofSeconds(5);

    private final long began = System.nanoTime();
    private final long wrapUp;
    private final long end;
    private final BooleanSupplier stopping;

    Deadline(Duration claimTimeout, BooleanSupplier stopping) {
        wrapUp = began + startingTime(claimTimeout).toNanos();
        end = began + claimTimeout.toNanos() / 6 * 5;
        this.stopping = stopping;
    }

    /** For how long a claim starts new requests. */
    static Duration startingTime(Duration claimTimeout) {
        return Durations.min(claimTimeout.dividedBy(4), LONGEST_START);
    }

    /** The shortest claim in which the last request to start still has this long. */
    static Duration claimFor(Duration request) {
        return Durations.min(
                request.multipliedBy(12).dividedBy(7),
                request.plus(LONGEST_START).multipliedBy(6).dividedBy(5));
    }

    Duration elapsed() {
        return Durations.since(began);
    }

    Duration timeLeft() {
        return Durations.max(Duration.ofNanos(end - System.nanoTime()), Duration.ofMillis(1));
    }

    boolean shouldWrapUp() {
        return System.nanoTime() - wrapUp >= 0 || stopping.getAsBoolean();
    }

    boolean hasPassed() {
        return System.nanoTime() - end >= 0;
    }
}
