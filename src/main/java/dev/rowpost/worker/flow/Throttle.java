package dev.rowpost.worker.flow;

import io.github.resilience4j.ratelimiter.RateLimiter;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The rate limit. The wait for a claim's events comes before the next claim or before the next batch of a cut. */
public final class Throttle {
    private final @Nullable RateLimiter limiter;
    private final Clock clock;
    private volatile Instant notBefore = Instant.MIN;

    public Throttle(String queue, Optional<Long> eventsPerSecond, Clock clock) {
        this.clock = clock;
        limiter = eventsPerSecond
                .map(rate -> RateLimiter.of(
                        queue,
                        RateLimiterConfig.custom()
                                .limitForPeriod(1)
                                .limitRefreshPeriod(Duration.ofSeconds(1).dividedBy(rate))
                                .timeoutDuration(Duration.ofDays(1))
                                .build()))
                .orElse(null);
    }

    public boolean isLimited() {
        return limiter != null;
    }

    public void spend(int events) {
        if (limiter != null) {
            // The reserved wait ends when the last of these events is due. The next is due one period later.
            notBefore = clock.instant()
                    .plusNanos(limiter.reservePermission(events))
                    .plus(limiter.getRateLimiterConfig().getLimitRefreshPeriod());
        }
    }

    public Duration waitLeft() {
        return Durations.until(notBefore, clock);
    }
}
