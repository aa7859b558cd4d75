package dev.rowpost.cli;

import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.config.Configuration;
import dev.rowpost.sink.Sinks;
import dev.rowpost.worker.Assignment;
import dev.rowpost.worker.QueueSettings;
import java.util.ArrayList;
import java.util.List;

/** Turns queues of the configuration into assignments, without connecting to anything. */
final class Assignments {
    private Assignments() {}

    /** The caller closes the sinks, or hands them to a worker that does. */
    static List<Assignment> read(Configuration configuration, List<String> queues) {
        return read(configuration, queues, configuration.sinkLoader());
    }

    static List<Assignment> read(Configuration configuration, List<String> queues, ClassLoader loader) {
        List<Assignment> assignments = new ArrayList<>();
        try {
            for (String queue : queues) {
                Options options = configuration.queue(queue);
                QueueSettings settings = QueueSettings.read(options);
                Options sink = options.section("sink");
                options.refuseUnknownKeys();
                assignments.add(assign(queue, settings, Sinks.create(sink, loader)));
            }
            return assignments;
        } catch (RuntimeException e) {
            close(assignments);
            throw e;
        }
    }

    private static Assignment assign(String queue, QueueSettings settings, Sink sink) {
        try {
            return new Assignment(queue, settings, sink);
        } catch (RuntimeException e) {
            sink.close();
            throw e;
        }
    }

    static void close(List<Assignment> assignments) {
        assignments.forEach(assignment -> assignment.sink().close());
    }
}
