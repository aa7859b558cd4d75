package dev.rowpost.worker;

import io.github.resilience4j.ratelimiter.RateLimiter;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The rate limit. A claim's events are paid for by a wait before the next claim, so no lane is held meanwhile. */
final class Throttle {
    private final @Nullable RateLimiter limiter;
    private volatile long notBefore = System.nanoTime();

    Throttle(Route route) {
        limiter = route.settings()
                .rateLimit()
                .map(rate -> RateLimiter.of(
                        route.queue(),
                        RateLimiterConfig.custom()
                                .limitForPeriod(1)
                                .limitRefreshPeriod(Duration.ofSeconds(1).dividedBy(rate))
                                .timeoutDuration(Duration.ofDays(1))
                                .build()))
                .orElse(null);
    }

    boolean isLimited() {
        return limiter != null;
    }

    void spend(int events) {
        if (limiter != null && events > 0) {
            long period = limiter.getRateLimiterConfig().getLimitRefreshPeriod().toNanos();
            // The wait ends when the last of these events is due; the next is due one period later.
            notBefore = System.nanoTime() + limiter.reservePermission(events) + period;
        }
    }

    Duration owed() {
        return Durations.max(Duration.ZERO, Duration.ofNanos(notBefore - System.nanoTime()));
    }
}
