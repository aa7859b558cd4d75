package dev.rowpost.monitor;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;

/** A worker's meters. While the views can't be read their gauges are NaN, never a zero that looks like health. */
public final class Metrics {
    private static final Map<String, Function<QueueStatus, Number>> DEPTHS = Map.of(
            "pending", QueueStatus::pending,
            "retrying", QueueStatus::retrying,
            "held", QueueStatus::held,
            "failed", QueueStatus::failed);

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Map<String, Deliveries> deliveries = new LinkedHashMap<>();
    private volatile Snapshot snapshot = Snapshot.unavailable("not read yet");

    /** Takes the queues that this worker runs. */
    public Metrics(List<String> queues) {
        new JvmMemoryMetrics().bindTo(registry);
        gauge("rowpost.source.up", "1 if the views could be read", () -> snapshot.error() == null ? 1 : 0);
        for (String severity : List.of("error", "warning")) {
            gauge("rowpost.problems", "Rows in rowpost.problems", () -> problems(severity), "severity", severity);
        }
        for (String queue : queues) {
            deliveries.put(queue, new Deliveries(registry, queue));
            DEPTHS.forEach((status, depth) -> gauge(
                    "rowpost.queue.depth",
                    "Undelivered events",
                    column(queue, depth),
                    "queue",
                    queue,
                    "status",
                    status));
            gauge(
                    "rowpost.queue.oldest.pending.seconds",
                    "The age of the oldest pending event, or 0",
                    column(queue, row -> Objects.requireNonNullElse(row.oldestPendingSeconds(), 0.0)),
                    "queue",
                    queue);
            gauge("rowpost.queue.paused", "1 if paused", column(queue, row -> row.paused() ? 1 : 0), "queue", queue);
            gauge("rowpost.queue.size.bytes", "Disk in use", column(queue, QueueStatus::bytes), "queue", queue);
        }
    }

    /** The counters of one of this worker's queues. */
    public Deliveries of(String queue) {
        return Objects.requireNonNull(deliveries.get(queue), queue);
    }

    boolean runs(String queue) {
        return deliveries.containsKey(queue);
    }

    void watch(WorkerState worker) {
        for (String queue : deliveries.keySet()) {
            for (String state : List.of("closed", "open", "half_open")) {
                Supplier<Number> isCurrent = () -> worker.breaker(queue).equals(state) ? 1 : 0;
                gauge("rowpost.breaker.state", "1 for the current state", isCurrent, "queue", queue, "state", state);
            }
        }
    }

    /** Prometheus's text format. */
    synchronized String scrape(Snapshot current) {
        snapshot = current;
        return registry.scrape();
    }

    private Number problems(String severity) {
        if (snapshot.error() != null) {
            return Double.NaN;
        }
        return snapshot.problems().stream()
                .filter(problem -> problem.severity().equals(severity))
                .count();
    }

    private Supplier<Number> column(String queue, Function<QueueStatus, Number> column) {
        return () -> snapshot.queue(queue).map(column).orElse(Double.NaN);
    }

    private void gauge(String name, String description, Supplier<Number> value, String... tags) {
        Gauge.builder(name, value).description(description).tags(tags).register(registry);
    }
}
