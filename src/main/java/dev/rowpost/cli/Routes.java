package dev.rowpost.cli;

import dev.rowpost.api.Options;
import dev.rowpost.config.Configuration;
import dev.rowpost.worker.QueueSettings;
import dev.rowpost.worker.Route;
import dev.rowpost.worker.Sinks;
import java.util.ArrayList;
import java.util.List;

/** Turns queues of the configuration into routes, without connecting to anything. */
final class Routes {
    private Routes() {}

    /** The caller closes the sinks, or hands them to a worker that does. */
    static List<Route> read(Configuration configuration, List<String> queues) {
        ClassLoader loader = configuration.sinkLoader();
        List<Route> routes = new ArrayList<>();
        try {
            for (String queue : queues) {
                Options options = configuration.queue(queue);
                QueueSettings settings = QueueSettings.read(options);
                Options sink = options.section("sink");
                options.refuseUnknownKeys();
                routes.add(new Route(queue, settings, Sinks.create(sink, loader)));
            }
            return routes;
        } catch (RuntimeException e) {
            close(routes);
            throw e;
        }
    }

    static void close(List<Route> routes) {
        routes.forEach(route -> route.sink().close());
    }
}
