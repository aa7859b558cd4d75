package dev.rowpost.worker.flow;

import dev.rowpost.api.SinkUnavailableException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * How one route of a queue is doing. Failures count against the route alone, so they never open the queue's breaker.
 * While a route is down its events are parked without being sent, and one now and then is let through as a probe.
 */
public final class RouteHealth {
    private static final int EVENTS_REMEMBERED = 50;
    private static final Duration MIN_DELAY = Duration.ofSeconds(1);
    private static final Duration MAX_DELAY = Duration.ofSeconds(30);
    private static final int OUTAGE_IN_DELAYS = 4;

    private final Evidence evidence;
    private final Clock clock;
    private @Nullable Instant downSince;
    private Instant nextProbe = Instant.MIN;

    RouteHealth(Clock clock) {
        this.clock = clock;
        evidence = new Evidence(clock, EVENTS_REMEMBERED);
    }

    public Evidence evidence() {
        return evidence;
    }

    /** Returns the outage that keeps an event from being sent now, if there is one. */
    public synchronized Optional<SinkUnavailableException> admit() {
        Optional<SinkUnavailableException> outage = evidence.outage();
        if (outage.isEmpty()) {
            downSince = null;
        }
        // While only a few keys have failed, each other key is tried, since it may show that the route works.
        if (outage.isEmpty() || !evidence.manyKeysFail()) {
            return Optional.empty();
        }
        if (outage.get().retryAfter().isZero() && !clock.instant().isBefore(nextProbe)) {
            nextProbe = clock.instant().plus(backoff().dividedBy(2));
            return Optional.empty();
        }
        return outage;
    }

    /** How long to park an event of a route that is down. It varies, so that the probes aren't always the same events. */
    public synchronized Duration delay(Duration retryAfter) {
        long millis = Durations.max(backoff(), retryAfter).toMillis();
        return Duration.ofMillis(
                millis + ThreadLocalRandom.current().nextLong(backoff().toMillis() / 4));
    }

    private Duration backoff() {
        Instant since = Objects.requireNonNullElseGet(downSince, clock::instant);
        downSince = since;
        return Durations.max(
                MIN_DELAY,
                Durations.min(MAX_DELAY, Durations.since(since, clock).dividedBy(OUTAGE_IN_DELAYS)));
    }
}
