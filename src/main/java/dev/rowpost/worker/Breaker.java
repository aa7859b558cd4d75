package dev.rowpost.worker;

import dev.rowpost.queue.ErrorText;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.core.IntervalFunction;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A queue's circuit breaker. An outage opens it, and so do failures of many keys in a row. It logs each change once. */
final class Breaker {
    static final int PROBE_ROWS = 50;

    private static final Logger LOG = LoggerFactory.getLogger(Breaker.class);
    private static final int KEYS_IN_A_ROW = 20;
    private static final IntervalFunction WAITS =
            IntervalFunction.ofExponentialRandomBackoff(Duration.ofMillis(200), 2, 0.2, Duration.ofSeconds(9));
    private static final Duration LONGEST_WAIT = Duration.ofHours(24);

    private final String queue;
    private final CircuitBreaker circuit;
    private @Nullable String cause;
    private long since;
    private long reopensAt = System.nanoTime();
    private int probes;
    private int probeRows = PROBE_ROWS;

    Breaker(String queue) {
        this.queue = queue;
        circuit = CircuitBreaker.of(
                queue,
                CircuitBreakerConfig.custom()
                        .slidingWindow(KEYS_IN_A_ROW, KEYS_IN_A_ROW, CircuitBreakerConfig.SlidingWindowType.COUNT_BASED)
                        .failureRateThreshold(100)
                        .build());
    }

    synchronized String state() {
        return circuit.getState().name().toLowerCase(Locale.ROOT);
    }

    synchronized boolean isClosed() {
        return cause == null;
    }

    /** How long until the next probe. */
    synchronized Duration waitLeft() {
        return cause == null
                ? Duration.ZERO
                : Durations.max(Duration.ZERO, Duration.ofNanos(reopensAt - System.nanoTime()));
    }

    /** The cause, if it has been open for this long. */
    synchronized Optional<String> causeLasting(Duration time) {
        return Optional.ofNullable(cause).filter(text -> Durations.since(since).compareTo(time) >= 0);
    }

    /** It doubles while probes meet new keys that fail, so that a run of bad keys doesn't hide the good ones for long. */
    synchronized int probeRows() {
        return probeRows;
    }

    synchronized void probe() {
        if (circuit.getState() == CircuitBreaker.State.OPEN) {
            circuit.transitionToHalfOpenState();
        }
    }

    /** Opens it, and returns the cause as it is shown. */
    synchronized String open(String reason, Duration retryAfter) {
        String clean = ErrorText.clean(reason);
        if (cause == null) {
            LOG.warn("Queue {}: the sink has an outage, and events wait: {}", queue, clean);
            since = System.nanoTime();
            probes = 0;
            probeRows = PROBE_ROWS;
        }
        cause = clean;
        probes = Math.min(probes + 1, Long.SIZE);
        Duration wait = Durations.max(Duration.ofMillis(WAITS.apply(probes)), Durations.min(retryAfter, LONGEST_WAIT));
        wait = Durations.max(wait, waitLeft());
        reopensAt = System.nanoTime() + wait.toNanos();
        circuit.transitionToOpenStateFor(wait);
        return clean;
    }

    /** The sink has taken or judged events. A claim that began before another opened the breaker doesn't close it. */
    synchronized void succeeded() {
        if (circuit.getState() == CircuitBreaker.State.HALF_OPEN) {
            LOG.info(
                    "Queue {}: the sink is back after {} s",
                    queue,
                    Durations.since(since).toSeconds());
            cause = null;
            reopensAt = System.nanoTime();
            circuit.transitionToClosedState();
        }
        circuit.onSuccess(0, TimeUnit.NANOSECONDS);
    }

    /** Counts keys that failed for the first time, in a claim with no success. Returns whether that is too many. */
    synchronized boolean failed(int keys) {
        if (circuit.getState() == CircuitBreaker.State.HALF_OPEN) {
            probeRows = Math.max(PROBE_ROWS, 2 * keys);
            return true;
        }
        for (int i = 0; i < Math.min(keys, KEYS_IN_A_ROW); i++) {
            circuit.onError(0, TimeUnit.NANOSECONDS, new IllegalStateException("An event failed"));
        }
        return circuit.getState() == CircuitBreaker.State.OPEN;
    }
}
