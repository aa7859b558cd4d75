package dev.rowpost.tools.bench;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.nio.file.Path;
import java.time.Duration;

/** From a timer's time until a worker has written it to a file and marked it, beside a million timers for tomorrow. */
final class TimerDelay {
    private static final String SCHEDULE = """
            SELECT count(rowpost.emit('q', ?, n::text, '{}', now() + ?::interval + random() * ?::interval)) FROM generate_series(1, ?) n""";

    private TimerDelay() {}

    static void run(Build build) throws Exception {
        Bench bench = build.bench();
        Database source = build.migrated().run("SELECT rowpost.create_queue('q')");
        Path file = bench.scratch().path("timers.jsonl");
        try (Session session = source.session().run(SCHEDULE, "later", "1 day", "1 day", bench.scaled(1_000_000));
                Child worker = build.jar()
                        .startWorker(
                                source, Child.freePort(), "queues: {q: {sink: {type: file, path: '" + file + "'}}}")) {
            Duration time = bench.duration(Duration.ofSeconds(20));
            bench.once(new Contestant(build.name(), round -> {
                measure(session, round, "100 a second", time, 100 * time.toSeconds());
                measure(session, round, "one in 2 s", time.multipliedBy(2), time.toSeconds());
            }));
            worker.stop();
        }
    }

    private static void measure(Session session, Round round, String type, Duration time, long timers) {
        session.run(SCHEDULE, type, "3 s", time.toString(), timers);
        Wait.millis(time.toMillis() + 3000);
        String delivered = "FROM rowpost.events WHERE status = 'processed' AND source = ?";
        Wait.until("all timers are delivered", () -> session.number("SELECT count(*) " + delivered, type) == timers);
        // A timer's captured_at is its time.
        String p99 = session.text(
                "SELECT 1000 * extract(epoch FROM percentile_disc(0.99) WITHIN GROUP (ORDER BY processed_at - captured_at)) "
                        + delivered,
                type);
        round.record(Metric.cost("A due timer's delay, p99, with " + type, "ms"), Double.parseDouble(p99));
    }
}
