package dev.rowpost.spring;

import dev.rowpost.monitor.QueueMeters;
import dev.rowpost.worker.WorkerListener;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.springframework.beans.factory.ListableBeanFactory;

/** Puts the command line's meters into the application's registry, if it has one. */
final class Meters {
    private Meters() {}

    static WorkerListener register(
            ListableBeanFactory beans, DataSource source, List<String> queues, UnaryOperator<String> breaker) {
        MeterRegistry registry = beans.getBeanProvider(MeterRegistry.class).getIfUnique();
        if (registry == null) {
            return WorkerListener.NONE;
        }
        QueueMeters meters = QueueMeters.reading(source, registry, queues);
        meters.watchBreakers(breaker);
        return (queue, report) -> meters.of(queue).record(report);
    }
}
