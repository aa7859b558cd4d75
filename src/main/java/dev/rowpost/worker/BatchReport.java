package dev.rowpost.worker;

import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.queue.Marks;
import dev.rowpost.queue.State;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What one committed claim did.
 *
 * @param delivered events marked as processed
 * @param retried events that wait for another attempt
 * @param failed events that wait for an operator
 * @param held events that wait behind those
 * @param took from the claim to its commit
 * @param oldestLatency from the capture of the first event to the commit, by two machines' clocks
 */
public record BatchReport(int delivered, int retried, int failed, int held, Duration took, Duration oldestLatency) {
    private static final Logger LOG = LoggerFactory.getLogger(BatchReport.class);

    static BatchReport of(Marks marks, Duration took) {
        Map<String, Integer> byStatus = marks.parked().stream()
                .filter(mark -> mark.state() != State.SINK_BUSY)
                .collect(Collectors.toMap(mark -> mark.state().status(), mark -> 1, Integer::sum));
        Duration latency = marks.processed().stream()
                .map(ClaimedEvent::raw)
                .filter(raw -> raw != null && !raw.replayed())
                .findFirst()
                .map(raw ->
                        Duration.between(Instant.EPOCH.plus(raw.capturedAtMicros(), ChronoUnit.MICROS), Instant.now()))
                .orElse(Duration.ZERO);
        return new BatchReport(
                marks.processed().size(),
                byStatus.getOrDefault("retrying", 0),
                byStatus.getOrDefault("failed", 0),
                byStatus.getOrDefault("held", 0),
                took,
                latency);
    }

    /** Adds a later batch of the same claim, whose time also counts from the claim's start. */
    BatchReport plus(BatchReport later) {
        return new BatchReport(
                delivered + later.delivered,
                retried + later.retried,
                failed + later.failed,
                held + later.held,
                later.took,
                delivered == 0
                        ? later.oldestLatency
                        : oldestLatency.plus(later.took).minus(took));
    }

    void publish(String queue, WorkerListener listener) {
        if (failed > 0) {
            LOG.warn(
                    "Queue {}: {} failed; rowpost.events has the cause",
                    queue,
                    failed == 1 ? "1 event" : failed + " events");
        }
        listener.batch(queue, this);
    }
}
