package dev.rowpost.tools.bench;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Jar;
import dev.rowpost.tools.Session;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A queue in trouble, and how quickly an operator gets answers from it. */
final class Operations {
    private Operations() {}

    static void parked(Bench bench) throws Exception {
        int parked = bench.scaled(100_000);
        int healthy = bench.scaled(300_000);
        Metric rate = Metric.rate("Backlog of " + Rows.count(healthy) + " healthy events, whole run less start-up");
        Metric requeue = Metric.cost("Requeuing " + Rows.count(parked) + " events", "s");
        record Trouble(String name, int keys, int events) {}
        List<Contestant> contestants = new ArrayList<>();
        for (Trouble trouble : List.of(
                new Trouble(Rows.count(parked) + " failed", parked, parked),
                new Trouble(Rows.count(parked) + " mostly held", parked / 10, parked / 10 * 10),
                new Trouble("none parked", 0, 0))) {
            for (Build build : bench.builds()) {
                Database loaded = Backlog.captured(build);
                park(build, loaded, trouble.keys(), trouble.events());
                Rows.SMALL.load(loaded, healthy);
                loaded.run("VACUUM ANALYZE");
                contestants.add(new Contestant(build.name() + ", " + trouble.name(), round -> {
                    try (Backlog backlog = new Backlog(build, bench.copyOf(loaded));
                            Tail tail = new Tail(bench);
                            Session operator = backlog.database().session()) {
                        double seconds = backlog.drain(Backlog.fileSink(tail.file()));
                        tail.await(healthy);
                        round.record(rate, healthy / seconds);
                        if (trouble.events() > 0) {
                            long start = System.nanoTime();
                            operator.run("SELECT rowpost.requeue('q')");
                            double took = (System.nanoTime() - start) / 1e9;
                            Round.requireAll(trouble.events(), operator.number("SELECT pending FROM rowpost.queues"));
                            round.record(requeue, took);
                        }
                    }
                }));
            }
        }
        bench.compare(contestants);
    }

    /** Has a handler reject each key's first event. The keys are negative, and so apart from the healthy ones. */
    private static void park(Build build, Database database, int keys, int events) {
        if (keys == 0) {
            return;
        }
        try (Session session = database.session()) {
            Rows.SMALL.insert(session, -keys, -1);
            for (int written = keys; written < events; written += keys) {
                session.run("UPDATE items SET stock = stock + 1");
            }
        }
        RejectingWorker.run(build, database, events);
    }

    static void status(Build build) throws Exception {
        Bench bench = build.bench();
        int count = bench.scaled(5_000_000);
        for (int pending : new int[] {count, 0}) {
            try (Backlog backlog = new Backlog(build, Backlog.captured(build))) {
                Database database = backlog.database();
                if (pending > 0) {
                    Rows.SMALL.load(database, pending);
                }
                database.run("SELECT rowpost.pause('q')").run("VACUUM ANALYZE").run("CHECKPOINT");
                Path config = build.jar().config(database, "");
                String queues =
                        "queues: {q: {sink: " + Backlog.fileSink(bench.scratch().path("paused.jsonl")) + "}}";
                int port = Child.freePort();
                Child worker = build.jar().startWorker(database, port, queues);
                bench.measureAlone(new Contestant(build.name() + ", " + Rows.count(pending) + " pending", round -> {
                    round.record(
                            Metric.cost("rowpost status, with the JVM's start", "ms"),
                            build.jar().time(config, "status") * 1e3);
                    long start = System.nanoTime();
                    database.run("SELECT * FROM rowpost.queues");
                    long between = System.nanoTime();
                    if (!Jar.answers(port, "/metrics")) {
                        throw new IllegalStateException("/metrics didn't answer");
                    }
                    round.record(Metric.cost("GET /metrics", "ms"), (System.nanoTime() - between) / 1e6);
                    round.record(
                            Metric.cost("SELECT * FROM rowpost.queues, on a new connection", "ms"),
                            (between - start) / 1e6);
                }));
                worker.stop();
            }
        }
    }
}
