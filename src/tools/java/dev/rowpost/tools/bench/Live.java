package dev.rowpost.tools.bench;

import dev.rowpost.tools.Session;
import java.time.Duration;

/** Writers and a warm worker together. Only one contestant runs at a time, since an idle one still polls. */
final class Live {
    private static final String ROWPOST = "Rowpost";

    /** Rows that a process handles before its latency is measured, so that the JIT is done with it. */
    private static final int WARMING = 200_000;

    private Live() {}

    @FunctionalInterface
    private interface Use {
        void run(String name, Feed feed) throws Exception;
    }

    static void bulk(Bench bench) throws Exception {
        int count = bench.scaled(500_000);
        Metric metric =
                Metric.rate("First write to last delivery, " + Rows.count(count) + " rows in transactions of 10,000");
        besideDebezium(
                bench,
                Debezium.POLL_FOR_THROUGHPUT,
                (name, feed) -> bench.compare(new Contestant(name, round -> {
                    feed.database().run("CHECKPOINT");
                    round.record(metric, feed.writeInBulk(round.share(count)));
                })));
    }

    static void singly(Bench bench) throws Exception {
        int count = bench.scaled(40_000);
        Metric metric =
                Metric.rate("First write to last delivery, " + Rows.count(count) + " single rows from 8 writers");
        besideDebezium(bench, Debezium.POLL_FOR_THROUGHPUT, (name, feed) -> {
            feed.writeInBulk(bench.scaled(WARMING));
            bench.compare(new Contestant(name, round -> round.record(metric, feed.writeSingly(round.share(count)))));
        });
    }

    static void latency(Bench bench) throws Exception {
        besideDebezium(bench, Debezium.POLL_FOR_LATENCY, (name, feed) -> {
            warm(bench, feed);
            measureLatency(bench, name, feed, "");
        });
    }

    static void latencyUnderOldSnapshots(Bench bench) throws Exception {
        int count = bench.scaled(2_000_000);
        String when = ", after " + Rows.count(count) + " events under an old snapshot";
        try (Feed feed = Feed.rowpost(bench)) {
            warm(bench, feed);
            measureLatency(bench, "Rowpost, with neither", feed, when);
            for (boolean dump : new boolean[] {false, true}) {
                try (Session report = feed.database().session()) {
                    report.run("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
                    String tables = report.text("""
                            SELECT string_agg(oid::regclass::text, ', ') FROM pg_class
                            WHERE relkind IN ('r', 'p') AND relnamespace NOT IN ('pg_catalog'::regnamespace, 'information_schema'::regnamespace)""");
                    if (dump) {
                        report.run("LOCK TABLE " + tables + " IN ACCESS SHARE MODE");
                    }
                    feed.writeInBulk(count);
                    measureLatency(bench, dump ? "Rowpost, pg_dump's locks too" : "Rowpost, open snapshot", feed, when);
                }
            }
        }
    }

    /** Bulk writes leave cold the code that runs once a batch, which small batches spend their time in. */
    private static void warm(Bench bench, Feed feed) throws Exception {
        feed.writeInBulk(bench.scaled(WARMING));
        feed.writeSteadily(1000, Duration.ofMillis(bench.scaled(30_000)));
    }

    private static void measureLatency(Bench bench, String name, Feed feed, String when) throws Exception {
        // Flushing the bulk load would otherwise pass for latency.
        feed.database().run("VACUUM ANALYZE items").run("CHECKPOINT");
        bench.compare(new Contestant(name, round -> {
            double[] millis = feed.writeSteadily(1000, round.share(bench.duration(Duration.ofSeconds(5))));
            String title = "Commit to delivery at 1,000 events a second" + when;
            round.record(Metric.cost(title + ", p99", "ms"), millis[(int) (millis.length * 0.99)]);
            round.record(Metric.cost(title + ", median", "ms"), millis[millis.length / 2]);
        }));
    }

    private static void besideDebezium(Bench bench, int pollMillis, Use use) throws Exception {
        try (Feed feed = Feed.rowpost(bench)) {
            use.run(ROWPOST, feed);
        }
        if (Debezium.isAvailable(bench)) {
            try (Feed feed = Feed.debezium(bench, pollMillis)) {
                use.run(Debezium.NAME, feed);
            }
        }
    }
}
