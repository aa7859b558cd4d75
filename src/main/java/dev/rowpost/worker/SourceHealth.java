package dev.rowpost.worker;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.queue.ErrorText;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whether a queue's threads get through to the source. It logs the start and the end of trouble, once each. */
final class SourceHealth {
    private static final Logger LOG = LoggerFactory.getLogger(SourceHealth.class);

    private final String queue;
    private volatile @Nullable String trouble;
    private volatile boolean tried;
    private long since;

    SourceHealth(String queue) {
        this.queue = queue;
    }

    /** Whether a first step has ended, well or not. */
    boolean wasTried() {
        return tried;
    }

    boolean isGood() {
        return tried && trouble == null;
    }

    synchronized Optional<String> troubleLasting(Duration time) {
        return Optional.ofNullable(trouble)
                .filter(text -> Durations.since(since).compareTo(time) >= 0);
    }

    synchronized void reached() {
        tried = true;
        if (trouble != null) {
            trouble = null;
            LOG.info("Queue {}: the source is back", queue);
        }
    }

    synchronized void failed(Throwable error) {
        boolean expected = error instanceof ConfigurationException
                || PostgresErrors.find(error).isPresent();
        String cause = ErrorText.clean(expected ? PostgresErrors.message(error) : error.toString());
        if (trouble == null) {
            since = System.nanoTime();
            if (expected) {
                LOG.warn("Queue {}: waiting for the source: {}", queue, cause);
            } else {
                LOG.error("Queue {}: a claim failed, and its events stay pending", queue, error);
            }
        }
        trouble = cause;
        tried = true;
    }
}
