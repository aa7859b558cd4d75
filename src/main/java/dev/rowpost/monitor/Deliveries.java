package dev.rowpost.monitor;

import dev.rowpost.worker.BatchReport;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.stream.LongStream;

/** What this worker has done with one queue since it started. */
public final class Deliveries {
    private static final Duration[] BUCKETS = LongStream.of(
                    5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 30_000, 60_000, 300_000, 3_600_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private final Counter delivered;
    private final Counter retried;
    private final Counter failed;
    private final Counter held;
    private final Timer batches;
    private final Timer latency;

    Deliveries(MeterRegistry registry, String queue) {
        delivered = counter(registry, queue, "delivered");
        retried = counter(registry, queue, "retried");
        failed = counter(registry, queue, "failed");
        held = counter(registry, queue, "held");
        batches = timer(registry, queue, "rowpost.batch", "How long a batch took");
        latency = timer(registry, queue, "rowpost.latency", "From capture to delivery, for each batch's oldest event");
    }

    /** Counts a batch's events by their outcome. */
    public void count(int delivered, int retried, int failed, int held) {
        this.delivered.increment(delivered);
        this.retried.increment(retried);
        this.failed.increment(failed);
        this.held.increment(held);
    }

    /** Counts and times a committed claim. */
    public void record(BatchReport report) {
        count(report.delivered(), report.retried(), report.failed(), report.held());
        batchTook(report.took());
        if (report.delivered() > 0) {
            oldestWaited(report.oldestLatency());
        }
    }

    public void batchTook(Duration time) {
        batches.record(time);
    }

    /** The database's clock may be ahead of the worker's, and a timer would drop a negative time. */
    public void oldestWaited(Duration time) {
        latency.record(time.isNegative() ? Duration.ZERO : time);
    }

    long delivered() {
        return (long) delivered.count();
    }

    private static Counter counter(MeterRegistry registry, String queue, String outcome) {
        return Counter.builder("rowpost.events")
                .description("Events that this worker has handled")
                .tags("queue", queue, "outcome", outcome)
                .register(registry);
    }

    private static Timer timer(MeterRegistry registry, String queue, String name, String description) {
        return Timer.builder(name)
                .description(description)
                .tag("queue", queue)
                .serviceLevelObjectives(BUCKETS)
                .register(registry);
    }
}
