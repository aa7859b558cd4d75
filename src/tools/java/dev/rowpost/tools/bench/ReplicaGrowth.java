package dev.rowpost.tools.bench;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import java.util.function.ObjDoubleConsumer;

/** The time and the memory that a copy takes for a longer backlog, and for one very large transaction. */
final class ReplicaGrowth {
    private ReplicaGrowth() {}

    static void run(Bench bench) throws Exception {
        Tenfold.compare(bench, bench.scaled(1_000_000), "events", ReplicaGrowth::backlog);
        int rows = bench.scaled(10_000_000);
        String suffix = ", one transaction of " + Rows.count(rows) + " rows";
        for (Build build : bench.builds()) {
            bench.once(new Contestant(
                    build.name(),
                    round -> oneTransaction(
                            build,
                            rows,
                            (metric, cost) ->
                                    round.record(Metric.cost(metric.title() + suffix, metric.unit()), cost))));
        }
    }

    /** Each backlog is used once, so it is written in place. A clone would double the disk that it takes. */
    private static void backlog(Build build, int events, ObjDoubleConsumer<Metric> costs) throws Exception {
        Database copy = build.bench().emptyCopy();
        try (Backlog backlog = new Backlog(build, Backlog.captured(build))) {
            Rows.SMALL.load(backlog.database(), events);
            settle(backlog);
            drain(build, backlog, copy, costs);
        }
        copy.drop();
    }

    private static void oneTransaction(Build build, int rows, ObjDoubleConsumer<Metric> costs) throws Exception {
        Database copy = build.bench().emptyCopy();
        try (Backlog backlog = new Backlog(build, Backlog.captured(build))) {
            try (Session session = backlog.database().session()) {
                Rows.SMALL.insert(session, 1, rows);
            }
            settle(backlog);
            try (FirstVisibleRows reader = new FirstVisibleRows(copy, rows)) {
                drain(build, backlog, copy, costs);
                reader.requireWhole();
            }
        }
        copy.drop();
    }

    /** Autovacuum and a checkpoint would otherwise come in the midst of the trial. */
    private static void settle(Backlog backlog) {
        backlog.database().run("VACUUM ANALYZE").run("CHECKPOINT");
    }

    private static void drain(Build build, Backlog backlog, Database copy, ObjDoubleConsumer<Metric> costs)
            throws Exception {
        PeakMemory memory = new PeakMemory(build.bench());
        double seconds = backlog.drain(Backlog.postgresSink(copy), memory);
        Rows.requireEqual(backlog.database(), copy);
        costs.accept(Metric.cost("Time to drain to a PostgreSQL copy", "s"), seconds);
        memory.report(costs);
    }
}
