package dev.rowpost.tools.bench;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.time.Duration;

/** What Rowpost takes from the database besides time: work while idle, WAL, and disk. */
final class Footprint {
    private Footprint() {}

    static void idle(Build build) throws Exception {
        Bench bench = build.bench();
        for (int queues : new int[] {1, 50}) {
            Database database = build.migrated().run(Rows.TABLE);
            StringBuilder yaml = new StringBuilder("queues:\n");
            for (int i = 0; i < queues; i++) {
                database.run(
                        "SELECT rowpost.create_queue('q%1$s'); SELECT rowpost.capture('q%1$s', 'items')".formatted(i));
                yaml.append("  q%d: {sink: %s}\n"
                        .formatted(i, Backlog.fileSink(bench.scratch().path("idle.jsonl"))));
            }
            database.run("VACUUM ANALYZE").run("CHECKPOINT");
            Child worker = build.jar().startWorker(database, Child.freePort(), yaml.toString());
            try (Session observer = bench.source().postgres().session()) {
                String transactions = "SELECT xact_commit + xact_rollback FROM pg_stat_database WHERE datname = '"
                        + database.name() + "'";
                bench.measureAlone(new Contestant(
                        build.name() + (queues == 1 ? ", 1 queue" : ", " + queues + " queues"), round -> {
                            Duration time = bench.duration(Duration.ofSeconds(4));
                            Duration cpu = bench.source().cpuTime();
                            long count = observer.number(transactions);
                            long wal = walPosition(observer);
                            Wait.nanos(time.toNanos());
                            worker.requireAlive();
                            double seconds = time.toMillis() / 1e3;
                            round.record(
                                    Metric.cost("Idle worker: the server's processor time", "% of a core"),
                                    bench.source().cpuTime().minus(cpu).toMillis() / 10.0 / seconds);
                            round.record(
                                    Metric.cost("Idle worker: transactions", "a second"),
                                    (observer.number(transactions) - count) / seconds);
                            round.record(
                                    Metric.cost("Idle worker: the server's WAL", "bytes/s"),
                                    (walPosition(observer) - wal) / seconds);
                        }));
            }
            worker.stop();
            database.drop();
        }
    }

    /** No checkpoint falls between the write and the delivery, as under steady load. */
    static void wal(Bench bench, Rows rows) throws Exception {
        int count = bench.scaled(50_000);
        Metric metric = Metric.cost("WAL for writing and delivering an inserted row of " + rows.size(), "bytes");
        try (Session observer = bench.source().postgres().session()) {
            bench.compare(
                    build -> round -> {
                        try (Backlog backlog = new Backlog(build, Backlog.captured(build));
                                Tail tail = new Tail(bench)) {
                            Backlog.startUp(build);
                            long start = walPosition(observer);
                            rows.load(backlog.database(), round.share(count));
                            long written = walPosition(observer);
                            backlog.drain(Backlog.fileSink(tail.file()));
                            tail.await(round.share(count));
                            long end = walPosition(observer);
                            round.record(metric, (end - start) / (double) count);
                            round.record(
                                    Metric.cost("Of that, the WAL for claiming and marking", "bytes"),
                                    (end - written) / (double) count);
                        }
                    },
                    new Contestant("No trigger", round -> {
                        Database database = bench.source().createDatabase().run(Rows.TABLE);
                        long start = walPosition(observer);
                        rows.load(database, round.share(count));
                        round.record(metric, (walPosition(observer) - start) / (double) count);
                        database.drop();
                    }));
        }
    }

    /** Each fifth of the time is a series, with a sample every hundredth. */
    static void disk(Build build) throws Exception {
        Bench bench = build.bench();
        Duration time = bench.duration(Duration.ofMinutes(10));
        Duration history = time.dividedBy(10);
        Metric metric = Metric.cost(
                "Disk use over %d s at 2,000 events a second, keeping %d s of history"
                        .formatted(time.toSeconds(), history.toSeconds()),
                "MB");
        try (Feed feed = Feed.rowpost(build)) {
            feed.database().run("SELECT rowpost.alter_queue('q', keep_processed => '" + history + "')");
            for (int fifth = 1; fifth <= 5; fifth++) {
                bench.once(new Contestant(build.name() + ", part " + fifth + " of 5", round -> {
                    for (int sample = 0; sample < 20; sample++) {
                        feed.writeSteadily(2000, time.dividedBy(100));
                        round.record(metric, feed.database().number("""
                                        SELECT sum(pg_total_relation_size(oid)) FROM pg_class
                                        WHERE relkind = 'r' AND relnamespace::regnamespace::text LIKE 'rowpost%'""") / 1e6);
                    }
                }));
            }
        }
    }

    static long walPosition(Session session) {
        return session.number("SELECT pg_current_wal_insert_lsn() - '0/0'");
    }
}
