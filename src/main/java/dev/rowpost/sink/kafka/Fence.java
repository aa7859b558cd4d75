package dev.rowpost.sink.kafka;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.FenceProducersOptions;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.TimeoutException;

/** Aborts a producer's open transaction, and makes the brokers refuse whatever that producer sends from then on. */
final class Fence {
    /** The client also sends its timeout as that of a transaction, which brokers limit. */
    private static final long MAX_MILLIS = 60_000;

    private final KafkaFuture<Void> done;
    private final ClientSettings settings;

    /** Starts to fence one producer. For several ids in one call, the client pauses up to a second between two of them. */
    Fence(Admin admin, ClientSettings settings, String transactionalId, Duration timeout) {
        int millis = (int) Math.min(timeout.toMillis(), MAX_MILLIS);
        this.settings = settings;
        done = admin.fenceProducers(List.of(transactionalId), new FenceProducersOptions().timeoutMs(millis))
                .all();
    }

    /** Returns once the producer is fenced. */
    void await() {
        try {
            done.get();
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
