package dev.rowpost.worker.delivery;

import dev.rowpost.api.Failure;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs where a queue's sink or handler has thrown, once for each place. Messages are left out: they may hold row data. */
public final class ErrorLog {
    private static final Logger LOG = LoggerFactory.getLogger(ErrorLog.class);
    private static final int MAX_PLACES = 100;
    private static final int MAX_CAUSES = 10;

    private final String queue;
    private final Set<String> places = new HashSet<>();

    public ErrorLog(String queue) {
        this.queue = queue;
    }

    /** Returns an unexpected exception as a failure, and logs its stack trace if it is new. */
    synchronized Failure describe(Throwable error) {
        String type = error.getClass().getName();
        String place = type + Stream.of(error.getStackTrace()).findFirst();
        if (places.size() < MAX_PLACES && places.add(place)) {
            LOG.warn(
                    "Queue {}: the sink threw; last_error in rowpost.events has the message",
                    queue,
                    withoutMessages(error, MAX_CAUSES));
        }
        LOG.debug("Queue {}: the sink threw", queue, error);
        return Failure.of(error);
    }

    private static Throwable withoutMessages(Throwable error, int causes) {
        Throwable cause = error.getCause();
        Throwable copy = new Throwable(
                error.getClass().getName(), cause == null || causes == 0 ? null : withoutMessages(cause, causes - 1));
        copy.setStackTrace(error.getStackTrace());
        return copy;
    }
}
