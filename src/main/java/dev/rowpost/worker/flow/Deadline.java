package dev.rowpost.worker.flow;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.function.BooleanSupplier;

/** A claim's time. A sink starts requests only early in it, and must be done by five sixths, which leaves time to mark. */
public final class Deadline {
    private static final Duration MAX_START_WINDOW = Duration.ofSeconds(5);

    private final Clock clock;
    private final Instant began;
    private final Duration startWindow;
    private final Instant end;
    private final BooleanSupplier stopping;

    public Deadline(Clock clock, Duration claimTimeout, BooleanSupplier stopping) {
        this.clock = clock;
        this.stopping = stopping;
        began = clock.instant();
        startWindow = startWindow(claimTimeout);
        end = began.plusNanos(claimTimeout.toNanos() / 6 * 5);
    }

    /** For how long a claim starts new requests. */
    static Duration startWindow(Duration claimTimeout) {
        return Durations.min(Duration.ofNanos(claimTimeout.toNanos() / 4), MAX_START_WINDOW);
    }

    /** The shortest claim in which the last request to start still has this long. */
    public static Duration minClaimTimeout(Duration request) {
        return Durations.min(
                request.multipliedBy(12).dividedBy(7),
                request.plus(MAX_START_WINDOW).multipliedBy(6).dividedBy(5));
    }

    public Duration elapsed() {
        return Durations.since(began, clock);
    }

    public Duration timeLeft() {
        return Durations.max(Durations.until(end, clock), Duration.ofMillis(1));
    }

    public boolean shouldWrapUp() {
        return Durations.hasPassed(startWindow, began, clock) || isStopping();
    }

    public boolean isStopping() {
        return stopping.getAsBoolean();
    }

    public boolean hasPassed() {
        return !clock.instant().isBefore(end);
    }
}
