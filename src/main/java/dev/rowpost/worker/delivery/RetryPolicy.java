package dev.rowpost.worker.delivery;

import dev.rowpost.api.Options;
import dev.rowpost.worker.flow.Durations;
import io.github.resilience4j.core.IntervalFunction;
import java.time.Duration;
import java.util.SplittableRandom;

/** How often a failing event is tried, and how long it waits in between: twice as long each time, give or take a fifth. */
public record RetryPolicy(int maxAttempts, Duration initialDelay, Duration maxDelay) {
    private static final double JITTER = 0.2;

    public static RetryPolicy read(Options options) {
        int attempts = options.number("max_attempts", 1, 1_000_000).orElse(12L).intValue();
        Duration initial = options.duration("initial_delay").orElse(Duration.ofSeconds(1));
        Duration max = options.duration("max_delay").orElse(Durations.max(initial, Duration.ofMinutes(10)));
        options.refuseUnknownKeys();
        if (options.keys().contains("initial_delay") && max.compareTo(initial) < 0) {
            throw options.invalid("max_delay", "must not be shorter than initial_delay");
        }
        return new RetryPolicy(attempts, Durations.min(initial, max), max);
    }

    /** The jitter comes from the event's id, so equal arguments give equal delays. */
    Duration delayAfter(int attempts, long eventId) {
        double jitter = new SplittableRandom(eventId).nextDouble(1 - JITTER, 1 + JITTER);
        long first = Math.max(1, Math.round(initialDelay.toMillis() * jitter));
        // After 64 doublings any delay is past max_delay.
        return Duration.ofMillis(IntervalFunction.ofExponentialBackoff(first, 2, maxDelay.toMillis())
                .apply(Math.max(1, Math.min(attempts, Long.SIZE))));
    }
}
