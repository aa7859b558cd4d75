package dev.rowpost.tools.crash;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Jar;
import dev.rowpost.tools.Scratch;
import dev.rowpost.tools.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Everything that can be broken: two servers, a webhook, and three workers that serve all four queues. */
final class Rig {
    private static final int WORKERS = 3;

    /** Frequent checkpoints keep recovery short, and writers that deadlock soon go on. */
    private static final String[] SETTINGS = {
        "fsync=on", "synchronous_commit=on", "max_connections=500", "max_wal_size=256MB", "deadlock_timeout=100ms"
    };

    final Server sourceServer;
    final Server targetServer;
    final Database source;
    final Database target;
    final int itemKeys;
    final Path file;
    final Receiver receiver;
    final List<WorkerProcess> workers = new ArrayList<>();

    /** What goes wrong during the run, apart from the sinks' histories. */
    final Verdict verdict = new Verdict();

    Rig(Scratch scratch, Path bin, int rows) throws IOException {
        // Workers are restarted all the time, and these flags halve the cost of a start.
        Jar jar = new Jar(scratch, List.of("-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
        sourceServer = new Server(scratch, bin, SETTINGS);
        targetServer = new Server(scratch, bin, SETTINGS);
        source = sourceServer.postgres();
        target = targetServer.postgres().run(Schema.TARGET);
        jar.start(jar.config(source, ""), "migrate").succeed();
        itemKeys = Schema.fill(source.run(Schema.SOURCE), rows);
        source.run(IdReader.SCHEMA).run(Schema.QUEUES);
        file = scratch.path("events.jsonl");
        receiver = scratch.closeLater(new Receiver(verdict));
        for (int i = 0; i < WORKERS; i++) {
            workers.add(scratch.closeLater(
                    new WorkerProcess(jar, source, new WorkerProcess.Sinks(file, target, receiver.url(i)), verdict)));
        }
        workers.forEach(WorkerProcess::awaitReady);
    }

    /** A number that changes whenever the file or the webhook takes an event. */
    long delivered() {
        return file.toFile().length() + receiver.accepted();
    }
}
