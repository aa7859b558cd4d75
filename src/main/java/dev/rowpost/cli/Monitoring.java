package dev.rowpost.cli;

import dev.rowpost.monitor.Metrics;
import dev.rowpost.monitor.MonitorServer;
import dev.rowpost.monitor.WorkerState;
import dev.rowpost.worker.BatchReport;
import dev.rowpost.worker.Worker;
import dev.rowpost.worker.WorkerListener;
import java.net.InetSocketAddress;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Connects a worker to the server at {@code http.listen}. */
final class Monitoring implements WorkerListener, AutoCloseable {
    private final InetSocketAddress address;
    private final Metrics metrics;
    private @Nullable MonitorServer server;

    Monitoring(InetSocketAddress address, List<String> queues) {
        this.address = address;
        metrics = new Metrics(queues);
    }

    Metrics metrics() {
        return metrics;
    }

    void serve(DataSource source, Worker worker) {
        server = new MonitorServer(address, source, metrics, new WorkerState() {
            @Override
            public boolean isLive() {
                return worker.isLive();
            }

            @Override
            public boolean isReady() {
                return worker.isReady();
            }

            @Override
            public String breaker(String queue) {
                return worker.breakerState(queue);
            }
        });
        LoggerFactory.getLogger(Monitoring.class).info("The console is at {}", server.url());
    }

    @Override
    public void batch(String queue, BatchReport report) {
        metrics.of(queue).record(report);
    }

    @Override
    public void close() {
        if (server != null) {
            server.close();
        }
    }
}
