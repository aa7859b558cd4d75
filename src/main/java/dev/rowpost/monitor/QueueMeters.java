package dev.rowpost.monitor;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.search.Search;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A worker's meters, in any registry. While the views can't be read their gauges are NaN, never a zero that looks like health. */
public final class QueueMeters {
    private static final Map<String, Function<QueueStatus, Number>> DEPTHS = Map.of(
            "pending", QueueStatus::pending,
            "leased", QueueStatus::leased,
            "retrying", QueueStatus::retrying,
            "held", QueueStatus::held,
            "failed", QueueStatus::failed);

    private final MeterRegistry registry;
    private final Supplier<Snapshot> snapshot;
    private final Map<String, Deliveries> deliveries = new ConcurrentHashMap<>();
    private final Set<String> running = ConcurrentHashMap.newKeySet();
    private volatile @Nullable UnaryOperator<String> breakers;

    QueueMeters(MeterRegistry registry, List<String> queues, Supplier<Snapshot> snapshot) {
        this.registry = registry;
        this.snapshot = snapshot;
        gauge(
                "rowpost.source.up",
                "1 if the views could be read",
                () -> snapshot.get().error() == null ? 1 : 0);
        gauge(
                "rowpost.reading.age.seconds",
                "How long ago the views were read",
                () -> snapshot.get().error() == null ? snapshot.get().age().toMillis() / 1e3 : Double.NaN);
        for (String severity : List.of("error", "warning")) {
            gauge("rowpost.problems", "Rows in rowpost.problems", () -> problems(severity), "severity", severity);
        }
        queues.forEach(this::add);
    }

    void add(String queue) {
        deliveries.put(queue, new Deliveries(registry, queue));
        running.add(queue);
        DEPTHS.forEach((status, depth) -> gauge(
                "rowpost.queue.depth", "Undelivered events", column(queue, depth), "queue", queue, "status", status));
        queueGauge(
                queue,
                "oldest.pending.seconds",
                "The age of the oldest pending event, or 0",
                row -> Objects.requireNonNullElse(row.oldestPendingSeconds(), 0.0));
        queueGauge(queue, "scheduled", "Events that wait for their time", QueueStatus::scheduled);
        queueGauge(queue, "paused", "1 if paused", row -> row.paused() ? 1 : 0);
        queueGauge(queue, "size.bytes", "Disk in use", QueueStatus::bytes);
        queueGauge(queue, "views", "Captured views", row -> row.views().size());
        queueGauge(queue, "unbuilt", "Pending changes whose documents aren't built yet", QueueStatus::unbuilt);
        queueGauge(queue, "endpoints.failing", "Endpoints whose last requests failed", QueueStatus::endpointsFailing);
        queueGauge(queue, "endpoints.disabled", "Endpoints that are sent nothing", QueueStatus::endpointsDisabled);
        queueGauge(queue, "replaying", "1 while a replay runs", row -> row.replaying() ? 1 : 0);
        queueGauge(queue, "awaiting.route", "Keys that wait for a route that is down", QueueStatus::awaitingRoute);
        watchBreaker(queue);
    }

    /** The queue's counters can still be called, as by a claim that ends late. */
    void remove(String queue) {
        running.remove(queue);
        Search.in(registry).tag("queue", queue).meters().forEach(registry::remove);
    }

    /** For an application's registry, which asks each gauge by itself. The gauges read the source's views on demand. */
    public static QueueMeters reading(DataSource source, MeterRegistry registry, List<String> queues) {
        SnapshotCache cache = new SnapshotCache(source, System::nanoTime);
        return new QueueMeters(registry, queues, cache::getForOneOfManyGauges);
    }

    /** The counters of one of this worker's queues. */
    public Deliveries of(String queue) {
        return Objects.requireNonNull(deliveries.get(queue), queue);
    }

    boolean runs(String queue) {
        return running.contains(queue);
    }

    /** Takes a function from a queue's name to its breaker's state. */
    public void watchBreakers(UnaryOperator<String> breaker) {
        breakers = breaker;
        running.forEach(this::watchBreaker);
    }

    private void watchBreaker(String queue) {
        UnaryOperator<String> breaker = breakers;
        if (breaker != null) {
            for (String state : List.of("closed", "open", "half_open")) {
                Supplier<Number> isCurrent = () -> breaker.apply(queue).equals(state) ? 1 : 0;
                gauge("rowpost.breaker.state", "1 for the current state", isCurrent, "queue", queue, "state", state);
            }
        }
    }

    private Number problems(String severity) {
        Snapshot current = snapshot.get();
        if (current.error() != null) {
            return Double.NaN;
        }
        return current.problems().stream()
                .filter(problem -> problem.severity().equals(severity))
                .count();
    }

    private Supplier<Number> column(String queue, Function<QueueStatus, Number> column) {
        return () -> snapshot.get().queue(queue).map(column).orElse(Double.NaN);
    }

    private void queueGauge(String queue, String name, String description, Function<QueueStatus, Number> column) {
        gauge("rowpost.queue." + name, description, column(queue, column), "queue", queue);
    }

    private void gauge(String name, String description, Supplier<Number> value, String... tags) {
        Gauge.builder(name, value).description(description).tags(tags).register(registry);
    }
}
