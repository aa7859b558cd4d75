package dev.rowpost.worker.flow;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;

/** Arithmetic that {@link Duration} lacks. */
public final class Durations {
    private Durations() {}

    public static Duration min(Duration a, Duration b) {
        return a.compareTo(b) <= 0 ? a : b;
    }

    public static Duration max(Duration a, Duration b) {
        return a.compareTo(b) >= 0 ? a : b;
    }

    public static Duration since(Instant start, Clock clock) {
        return Duration.between(start, clock.instant());
    }

    /** Zero if the end has passed. */
    public static Duration until(Instant end, Clock clock) {
        Instant now = clock.instant();
        return now.isBefore(end) ? Duration.between(now, end) : Duration.ZERO;
    }

    public static boolean hasPassed(Duration time, Instant start, Clock clock) {
        return !clock.instant().isBefore(start.plus(time));
    }
}
