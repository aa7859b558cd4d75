package dev.rowpost.monitor;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;

/** The meters of a worker's reloads of its configuration. */
public final class Reloads {
    private final Counter applied;
    private final Counter refused;
    private volatile boolean lastApplied = true;

    Reloads(MeterRegistry registry) {
        applied = counter(registry, "applied");
        refused = counter(registry, "refused");
        Gauge.builder("rowpost.config.last.reload.successful", () -> lastApplied ? 1 : 0)
                .description("0 while the newest configuration is refused")
                .register(registry);
    }

    public void applied() {
        lastApplied = true;
        applied.increment();
    }

    public void refused() {
        lastApplied = false;
        refused.increment();
    }

    private static Counter counter(MeterRegistry registry, String result) {
        return Counter.builder("rowpost.config.reloads")
                .description("Reloads of the configuration")
                .tag("result", result)
                .register(registry);
    }
}
