package dev.rowpost.testing;

import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.sink.Sinks;
import dev.rowpost.worker.Assignment;
import dev.rowpost.worker.QueueSettings;
import dev.rowpost.worker.SteppedWorker;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;

/** Workers for tests. They close with the database, and deliver only when a test calls pass, drain or start. */
public final class Workers {
    private Workers() {}

    public static SteppedWorker open(TestDatabase db, String queue, Sink sink) {
        return open(db, queue, sink, Map.of());
    }

    public static SteppedWorker open(TestDatabase db, String queue, Sink sink, Map<String, ?> settings) {
        return db.closeLater(open(db.pool(), queue, sink, settings));
    }

    /** The caller closes this one. */
    public static SteppedWorker open(DataSource source, String queue, Sink sink, Map<String, ?> settings) {
        Options options = new Options("queues." + queue, settings);
        Assignment assignment = new Assignment(queue, QueueSettings.read(options), sink);
        options.refuseUnknownKeys();
        return new SteppedWorker(source, List.of(assignment));
    }

    /** Makes a sink from the keys of the configuration file, {@code type} among them. */
    public static Sink sink(Map<String, ?> options) {
        return Sinks.create(new Options("sink", options), Workers.class.getClassLoader());
    }
}
