package dev.rowpost.worker;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.queue.ErrorText;
import dev.rowpost.worker.flow.Durations;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whether a queue's threads reach the source. It logs the start and the end of a run of errors, once each. */
final class SourceHealth {
    private static final Logger LOG = LoggerFactory.getLogger(SourceHealth.class);

    private final String queue;
    private final Clock clock;
    private volatile @Nullable String error;
    private volatile boolean tried;
    private volatile boolean started;
    private Instant failingSince = Instant.MIN;

    SourceHealth(String queue, Clock clock) {
        this.queue = queue;
        this.clock = clock;
    }

    /** The queue was found and its sink asked about its tables. From now on no mistake stops the worker. */
    void recordStarted() {
        started = true;
    }

    boolean hasStarted() {
        return started;
    }

    /** Whether it has started, or a first step has ended, well or not. */
    boolean isKnown() {
        return started || tried;
    }

    boolean isGood() {
        return isKnown() && error == null;
    }

    /** The last error, if steps have failed for this long. */
    synchronized Optional<String> outage(Duration time) {
        return Optional.ofNullable(error)
                .filter(text -> Durations.hasPassed(time, failingSince, clock))
                .map(text -> "the source: " + text);
    }

    synchronized void recordSuccess() {
        tried = true;
        if (error != null) {
            error = null;
            LOG.info("Queue {}: the source is back", queue);
        }
    }

    synchronized void recordFailure(Throwable failure) {
        boolean expected = failure instanceof ConfigurationException
                || PostgresErrors.find(failure).isPresent();
        String cause = ErrorText.clean(expected ? PostgresErrors.message(failure) : failure.toString());
        if (error == null) {
            failingSince = clock.instant();
            if (expected) {
                LOG.warn("Queue {}: waiting for the source: {}", queue, cause);
            } else {
                LOG.error("Queue {}: a claim failed, and its events stay pending", queue, failure);
            }
        }
        error = cause;
        tried = true;
    }
}
