package dev.rowpost.compatibility;

import static org.awaitility.Awaitility.await;

import dev.rowpost.monitor.Endpoint;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Child;
import dev.rowpost.tools.Jar;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Reads the metrics of a worker that has delivered an event: a line for each name, type and label value. */
final class MetricSurface {
    private static final Pattern LABEL = Pattern.compile("\\w+=\"[^\"]*\"");

    private MetricSurface() {}

    /** The database must have a queue {@code q}. */
    static Set<String> read(RowpostJar jar, TestDatabase database) throws IOException, InterruptedException {
        int port = Child.freePort();
        database.run("SELECT rowpost.emit('q', 'greeting', 'key', '{}')");
        RowpostJar.Run worker = jar.startWorker(
                database.url(),
                "http: {listen: '127.0.0.1:" + port + "'}\nqueues: {q: {sink: {type: file, path: '-'}}}");
        await().atMost(Duration.ofMinutes(1))
                .failFast(worker.child()::requireAlive)
                .until(() -> Jar.answers(port, "/health/ready")
                        && database.number("SELECT pending FROM rowpost.queues") == 0);
        String text = new Endpoint("http://127.0.0.1:" + port).body("/metrics");
        worker.child().stop();

        Set<String> facts = new TreeSet<>();
        text.lines().filter(line -> line.startsWith("# TYPE ")).forEach(facts::add);
        text.lines().filter(line -> !line.startsWith("#")).forEach(line -> {
            String name = line.split("[{ ]", -1)[0];
            facts.add(name);
            LABEL.matcher(line).results().forEach(label -> facts.add(name + " " + label.group()));
        });
        return facts;
    }
}
