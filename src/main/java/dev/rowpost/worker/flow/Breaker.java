package dev.rowpost.worker.flow;

import dev.rowpost.api.Failure;
import dev.rowpost.api.FailureException;
import dev.rowpost.queue.ErrorText;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.core.IntervalFunction;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The circuit breaker of a queue or of a route. A call is one claim's use of the destination, and it fails if the claim
 * has met an outage. That opens the breaker. After a wait it permits one probe, which closes it or opens it for longer.
 */
public final class Breaker {
    private static final Logger LOG = LoggerFactory.getLogger(Breaker.class);
    private static final IntervalFunction WAITS =
            IntervalFunction.ofExponentialRandomBackoff(Duration.ofMillis(200), 2, 0.2, Duration.ofSeconds(3));
    private static final Duration MAX_RETRY_AFTER = Duration.ofHours(24);

    /** Whether a call may begin. */
    public enum Permission {
        GRANTED,
        PROBE,
        DENIED
    }

    private final Clock clock;
    private final CircuitBreaker circuit;
    private @Nullable Failure lastOutage;
    private Instant openedAt = Instant.MIN;

    /** The end of the longest wait that the destination has asked for. */
    private Instant notBefore = Instant.MIN;

    Breaker(Clock clock) {
        this.clock = clock;
        circuit = CircuitBreaker.of(
                "rowpost",
                CircuitBreakerConfig.custom()
                        .clock(clock)
                        .slidingWindow(1, 1, CircuitBreakerConfig.SlidingWindowType.COUNT_BASED)
                        .permittedNumberOfCallsInHalfOpenState(1)
                        .waitIntervalFunctionInOpenState(probes -> WAITS.apply(Math.min(probes, Long.SIZE)))
                        .build());
    }

    /** Logs the start and the end of each outage. A route's name is row data, so its breaker doesn't. */
    void logFor(String queue) {
        circuit.getEventPublisher().onStateTransition(event -> {
            if (event.getStateTransition().getFromState() == CircuitBreaker.State.CLOSED) {
                LOG.warn(
                        "Queue {}: the sink has an outage, and events wait: {}",
                        queue,
                        summary().orElse(""));
            } else if (isClosed()) {
                LOG.info(
                        "Queue {}: the sink is back after {} s",
                        queue,
                        Durations.since(openedAt, clock).toSeconds());
            }
        });
    }

    public synchronized Permission acquirePermission() {
        if (clock.instant().isBefore(notBefore) || !circuit.tryAcquirePermission()) {
            return Permission.DENIED;
        }
        return isClosed() ? Permission.GRANTED : Permission.PROBE;
    }

    /** Permits another probe, if this one ended without a result. */
    public synchronized void release(Permission permission) {
        if (permission == Permission.PROBE) {
            circuit.releasePermission();
        }
    }

    /** A call that ends while the breaker is open began before the outage, so its success doesn't close it. */
    public synchronized void recordSuccess() {
        circuit.onSuccess(0, TimeUnit.SECONDS);
    }

    public synchronized void recordOutage(Failure outage) {
        lastOutage = outage;
        openedAt = isClosed() ? clock.instant() : openedAt;
        Duration asked = Durations.min(outage.retryAfter(), MAX_RETRY_AFTER);
        notBefore = clock.instant().plus(Durations.max(asked, Durations.until(notBefore, clock)));
        circuit.onError(0, TimeUnit.SECONDS, new FailureException(outage));
    }

    public boolean isClosed() {
        return circuit.getState() == CircuitBreaker.State.CLOSED;
    }

    /** False during a probe, until that has met the outage. */
    public boolean isOpen() {
        return circuit.getState() == CircuitBreaker.State.OPEN;
    }

    public String state() {
        return circuit.getState().name().toLowerCase(Locale.ROOT);
    }

    /** Why it isn't closed. */
    public synchronized Optional<Failure> outage() {
        return Optional.ofNullable(isClosed() ? null : lastOutage);
    }

    /** The same as one line. */
    public Optional<String> summary() {
        return outage().map(outage -> ErrorText.clean(outage.summary()));
    }

    /** For how long it hasn't been closed. */
    public synchronized Duration outageTime() {
        return isClosed() ? Duration.ZERO : Durations.since(openedAt, clock);
    }
}
