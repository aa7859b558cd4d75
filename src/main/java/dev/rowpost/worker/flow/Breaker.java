package dev.rowpost.worker.flow;

import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.queue.ErrorText;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.core.IntervalFunction;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A queue's circuit breaker. An outage opens it. After a wait it permits one
 * probe, whose result closes it or opens it for longer.
 */
public final class Breaker {
    private static final Logger LOG = LoggerFactory.getLogger(Breaker.class);

    private static final IntervalFunction WAITS =
            IntervalFunction.ofExponentialRandomBackoff(Duration.ofMillis(200), 2, 0.2, Duration.ofSeconds(3));
    private static final Duration MAX_RETRY_AFTER = Duration.ofHours(24);

    /** Whether a claim may begin. */
    public enum Permission {
        GRANTED,
        PROBE,
        DENIED
    }

    private final String queue;
    private final Clock clock;
    private final CircuitBreaker circuit;
    private String cause = "";
    private Instant openedAt = Instant.MIN;

    /** The end of the longest wait that the sink has asked for. */
    private Instant notBefore = Instant.MIN;

    public Breaker(String queue, Clock clock) {
        this.queue = queue;
        this.clock = clock;
        circuit = CircuitBreaker.of(
                queue,
                CircuitBreakerConfig.custom()
                        .clock(clock)
                        .permittedNumberOfCallsInHalfOpenState(1)
                        .waitIntervalFunctionInOpenState(probes -> WAITS.apply(Math.min(probes, Long.SIZE)))
                        .build());
        circuit.getEventPublisher().onStateTransition(event -> log(event.getStateTransition()));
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

    /** A claim that ends while the breaker is open began before the outage, so its success doesn't close it. */
    public synchronized void record(SinkHealth health) {
        SinkUnavailableException outage = health.outage();
        if (outage != null) {
            open(String.valueOf(outage.getMessage()), outage.retryAfter());
        } else if (health.answered()) {
            closeIfProbing();
        }
    }

    public synchronized void open(String reason, Duration retryAfter) {
        cause = ErrorText.clean(reason);
        Duration wait = Durations.max(Durations.min(retryAfter, MAX_RETRY_AFTER), Durations.until(notBefore, clock));
        notBefore = clock.instant().plus(wait);
        if (!isOpen()) {
            circuit.transitionToOpenState();
        }
    }

    public synchronized void closeIfProbing() {
        if (circuit.getState() == CircuitBreaker.State.HALF_OPEN) {
            circuit.transitionToClosedState();
        }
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
    public synchronized Optional<String> cause() {
        return isClosed() ? Optional.empty() : Optional.of(cause);
    }

    /** The cause, if it hasn't been closed for this long. */
    public synchronized Optional<String> causeLasting(Duration time) {
        return cause().filter(text -> Durations.hasPassed(time, openedAt, clock));
    }

    private void log(CircuitBreaker.StateTransition transition) {
        if (transition.getFromState() == CircuitBreaker.State.CLOSED) {
            openedAt = clock.instant();
            LOG.warn("Queue {}: the sink has an outage, and events wait: {}", queue, cause);
        } else if (transition.getToState() == CircuitBreaker.State.CLOSED) {
            LOG.info(
                    "Queue {}: the sink is back after {} s",
                    queue,
                    Durations.since(openedAt, clock).toSeconds());
        }
    }
}
