package dev.rowpost.worker.delivery;

import dev.rowpost.api.Failure;
import dev.rowpost.api.FailureException;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletionException;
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

    /** What a sink's check has thrown, or a mistake in its options, is an outage like any other. */
    public static Failure asOutage(Throwable error) {
        return error instanceof FailureException known
                ? known.failure()
                : Failure.of(Failure.Kind.OUTAGE, Objects.requireNonNullElse(error.getMessage(), error.toString()));
    }

    /** Returns the failure that an exception stands for. If it is unexpected and new, it logs the stack trace. */
    synchronized Failure describe(Throwable thrown) {
        Throwable error =
                thrown instanceof CompletionException ? Objects.requireNonNullElse(thrown.getCause(), thrown) : thrown;
        if (error instanceof FailureException known) {
            return known.failure();
        }
        String place =
                error.getClass().getName() + Stream.of(error.getStackTrace()).findFirst();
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
