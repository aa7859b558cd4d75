package dev.rowpost.tools.bench;

import dev.rowpost.tools.Scratch;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * Writers and a running worker together. Except in {@link #firstEvent}, the worker is warm, and Rowpost's builds take
 * turns, each idle while another is measured. A peer runs after them, alone, because Debezium polls every few milliseconds
 * when idle.
 */
final class Live {
    /** Rows that a process handles before its latency is measured, so that the JIT is done with it. */
    private static final int WARMING = 200_000;

    /** Unmeasured writes before each latency run, because a worker that has been idle polls less often. */
    private static final Duration LEAD_IN = Duration.ofMillis(500);

    private static final String TO_DELIVERY = "Commit to delivery at 1,000 events a second";

    private Live() {}

    @FunctionalInterface
    private interface FeedStarter {
        Feed start(Build build) throws Exception;
    }

    /** Measures running feeds, which are given by their contestants' names. */
    @FunctionalInterface
    private interface Measurement {
        void run(Map<String, Feed> feeds) throws Exception;
    }

    @FunctionalInterface
    private interface FeedTrial {
        void run(Feed feed, Round round) throws Exception;
    }

    static void bulk(Bench bench) throws Exception {
        int count = bench.scaled(500_000);
        Metric metric =
                Metric.rate("First write to last delivery, " + Rows.count(count) + " rows in transactions of 10,000");
        besideDebezium(
                bench,
                Debezium.POLL_FOR_THROUGHPUT,
                feeds -> compare(bench, feeds, "", (feed, round) -> {
                    feed.database().run("CHECKPOINT");
                    round.record(metric, feed.writeInBulk(round.share(count)));
                }));
    }

    static void singly(Bench bench) throws Exception {
        int count = bench.scaled(40_000);
        Metric metric =
                Metric.rate("First write to last delivery, " + Rows.count(count) + " single rows from 8 writers");
        besideDebezium(bench, Debezium.POLL_FOR_THROUGHPUT, feeds -> {
            feeds.values().forEach(feed -> feed.writeInBulk(bench.scaled(WARMING)));
            compare(bench, feeds, "", (feed, round) -> round.record(metric, feed.writeSingly(round.share(count))));
        });
    }

    static void latency(Bench bench) throws Exception {
        besideDebezium(bench, Debezium.POLL_FOR_LATENCY, feeds -> {
            warm(bench, feeds);
            measureLatency(bench, feeds, "", TO_DELIVERY);
        });
    }

    static void replicaLatency(Bench bench) throws Exception {
        Measurement latency = feeds -> {
            warm(bench, feeds);
            measureLatency(bench, feeds, "", "Commit to visible in the copy at 1,000 transactions a second");
        };
        withEachBuild(bench, Feed::rowpostToCopy, latency);
        if (bench.hasPeers()) {
            try (Feed feed = Feed.logicalReplication(bench)) {
                latency.run(Map.of(Subscription.NAME, feed));
            }
        }
    }

    /** The pauses vary, so that writes fall evenly between two polls. Each build gets the same ones. */
    static void firstEvent(Build build) throws Exception {
        Bench bench = build.bench();
        Metric metric = Metric.cost("Commit to delivery after 3 to 4 s without events, with 50 queues", "ms");
        Random pauses = new Random(1);
        try (Feed feed = Feed.rowpost(build, 49)) {
            bench.measureAlone(new Contestant(build.name(), round -> {
                for (int write = 0; write < round.share(bench.scaled(20)); write++) {
                    Wait.nanos(Duration.ofMillis(pauses.nextInt(3000, 4000)).toNanos());
                    round.record(metric, feed.writeSteadily(1, Duration.ofSeconds(1))[0]);
                }
            }));
        }
    }

    static void latencyUnderOldSnapshots(Bench bench) throws Exception {
        int count = bench.scaled(2_000_000);
        String title = TO_DELIVERY + ", after " + Rows.count(count) + " events under an old snapshot";
        withEachBuild(bench, Feed::rowpost, feeds -> {
            warm(bench, feeds);
            measureLatency(bench, feeds, ", with neither", title);
            for (boolean dump : new boolean[] {false, true}) {
                try (Scratch reports = new Scratch()) {
                    for (Feed feed : feeds.values()) {
                        openSnapshot(reports.closeLater(feed.database().session()), dump);
                        feed.writeInBulk(count);
                    }
                    measureLatency(bench, feeds, dump ? ", pg_dump's locks too" : ", open snapshot", title);
                }
            }
        });
    }

    private static void openSnapshot(Session report, boolean lockAsPgDumpDoes) {
        report.run("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
        String tables = report.text("""
                SELECT string_agg(oid::regclass::text, ', ') FROM pg_class
                WHERE relkind IN ('r', 'p') AND relnamespace NOT IN ('pg_catalog'::regnamespace, 'information_schema'::regnamespace)""");
        if (lockAsPgDumpDoes) {
            report.run("LOCK TABLE " + tables + " IN ACCESS SHARE MODE");
        }
    }

    /** Bulk writes alone don't warm the code that runs once for each batch, where small batches spend their time. */
    private static void warm(Bench bench, Map<String, Feed> feeds) throws Exception {
        for (Feed feed : feeds.values()) {
            feed.writeInBulk(bench.scaled(WARMING));
            feed.writeSteadily(1000, Duration.ofMillis(bench.scaled(30_000)));
        }
    }

    private static void measureLatency(Bench bench, Map<String, Feed> feeds, String variant, String title)
            throws Exception {
        feeds.values().forEach(Feed::settle);
        compare(bench, feeds, variant, (feed, round) -> {
            feed.writeSteadily(1000, LEAD_IN);
            double[] millis = feed.writeSteadily(1000, round.share(bench.duration(Duration.ofSeconds(5))));
            round.record(Metric.cost(title + ", p99", "ms"), millis[(int) (millis.length * 0.99)]);
            round.record(Metric.cost(title + ", median", "ms"), millis[millis.length / 2]);
        });
    }

    private static void compare(Bench bench, Map<String, Feed> feeds, String variant, FeedTrial trial)
            throws Exception {
        List<Contestant> contestants = new ArrayList<>();
        feeds.forEach((name, feed) -> contestants.add(new Contestant(name + variant, round -> trial.run(feed, round))));
        bench.compare(contestants);
    }

    private static void withEachBuild(Bench bench, FeedStarter starter, Measurement measurement) throws Exception {
        try (Scratch running = new Scratch()) {
            Map<String, Feed> feeds = new LinkedHashMap<>();
            for (Build build : bench.builds()) {
                feeds.put(build.name(), running.closeLater(starter.start(build)));
            }
            measurement.run(feeds);
        }
    }

    private static void besideDebezium(Bench bench, int pollMillis, Measurement measurement) throws Exception {
        withEachBuild(bench, Feed::rowpost, measurement);
        if (Debezium.isAvailable(bench)) {
            try (Feed feed = Feed.debezium(bench, pollMillis)) {
                measurement.run(Map.of(Debezium.NAME, feed));
            }
        }
    }
}
