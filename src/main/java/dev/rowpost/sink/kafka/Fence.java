package dev.rowpost.sink.kafka;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.FenceProducersOptions;
import org.apache.kafka.common.errors.TimeoutException;

/** Aborts producers' open transactions, and makes the brokers refuse whatever those producers send from then on. */
final class Fence {
    /** The client also sends its timeout as that of a transaction, which brokers limit. */
    private static final long MAX_MILLIS = 60_000;

    private Fence() {}

    static void run(Admin admin, ClientSettings settings, List<String> transactionalIds, Duration timeout) {
        int millis = (int) Math.min(timeout.toMillis(), MAX_MILLIS);
        try {
            admin.fenceProducers(transactionalIds, new FenceProducersOptions().timeoutMs(millis))
                    .all()
                    .get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof TimeoutException
                    ? settings.noCoordinator()
                    : settings.outage(Objects.requireNonNullElse(e.getCause(), e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw settings.outage("the wait for its transaction coordinator was interrupted");
        }
    }
}
