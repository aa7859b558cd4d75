package dev.rowpost.worker;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.worker.flow.Durations;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows a queue that was dropped while the worker ran, and now and then checks whether it has been created again. */
final class DroppedQueue {
    private static final Logger LOG = LoggerFactory.getLogger(DroppedQueue.class);
    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(5);

    private final String queue;
    private final Clock clock;

    /** When the queue was last found to be dropped, or null while it exists. */
    private volatile @Nullable Instant droppedAt;

    DroppedQueue(String queue, Clock clock) {
        this.queue = queue;
        this.clock = clock;
    }

    synchronized void record() {
        if (droppedAt == null) {
            LOG.warn("Queue {} was dropped; it is delivered again if it is created again", queue);
        }
        droppedAt = clock.instant();
    }

    /** Takes a way to open the queue, which throws {@link ConfigurationException} while there is none. */
    boolean isStillDropped(Runnable open) {
        Instant checked = droppedAt;
        if (checked != null && Durations.hasPassed(CHECK_INTERVAL, checked, clock)) {
            try {
                open.run();
                droppedAt = null;
                LOG.info("Queue {} exists again", queue);
            } catch (ConfigurationException e) {
                droppedAt = clock.instant();
            }
        }
        return droppedAt != null;
    }
}
