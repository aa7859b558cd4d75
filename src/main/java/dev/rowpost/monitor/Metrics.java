package dev.rowpost.monitor;

import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;

/** The command line's Prometheus registry, with the worker's meters and the JVM's memory. */
public final class Metrics {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final QueueMeters meters;
    private final Reloads reloads = new Reloads(registry);
    private volatile Snapshot snapshot = Snapshot.unavailable("not read yet");

    /** Takes the queues that this worker runs. */
    public Metrics(List<String> queues) {
        new JvmMemoryMetrics().bindTo(registry);
        meters = new QueueMeters(registry, queues, () -> snapshot);
    }

    public Reloads reloads() {
        return reloads;
    }

    /** For a queue that a reload starts. */
    public synchronized void addQueue(String queue) {
        meters.add(queue);
    }

    /** For a queue that a reload has stopped. */
    public synchronized void removeQueue(String queue) {
        meters.remove(queue);
    }

    /** The counters of one of this worker's queues. */
    public Deliveries of(String queue) {
        return meters.of(queue);
    }

    boolean runs(String queue) {
        return meters.runs(queue);
    }

    void watch(WorkerState worker) {
        meters.watchBreakers(worker::breaker);
    }

    /** Prometheus's text format. */
    synchronized String scrape(Snapshot current) {
        snapshot = current;
        return registry.scrape();
    }
}
