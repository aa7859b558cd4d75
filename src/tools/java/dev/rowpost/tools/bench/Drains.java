package dev.rowpost.tools.bench;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** How fast a backlog drains. Every run is a fresh process, so the JIT's work is in every figure. */
final class Drains {

    private Drains() {}

    static void toFile(Bench bench, Rows rows, int fullSize) throws Exception {
        int count = bench.scaled(fullSize);
        Metric lines = Metric.rate("Backlog of " + rows.describe(count) + " to JSON Lines, first line to last");
        Metric whole = wholeRun(rows, count);
        boolean debezium = Debezium.isAvailable(bench);
        try (WalBacklog small = new WalBacklog(bench, rows, debezium ? Round.warmUpShare(count) : 1);
                WalBacklog full = new WalBacklog(bench, rows, debezium ? count : 1)) {
            bench.compare(
                    build -> round -> {
                        Rates rates = rowpostToFile(build, rows, round.share(count));
                        round.record(lines, rates.lines());
                        round.record(whole, rates.whole());
                    },
                    new Contestant(Debezium.NAME, round -> {
                        WalBacklog backlog = round.isWarmUp() ? small : full;
                        try (Tail tail = new Tail(bench);
                                Child child = Debezium.start(
                                        bench,
                                        backlog.database(),
                                        backlog.freshSlot(),
                                        Debezium.POLL_FOR_THROUGHPUT,
                                        tail.file())) {
                            tail.await(round.share(count), child);
                            round.record(lines, tail.rate());
                        }
                    }),
                    textbook(bench, rows, count));
        }
    }

    static void againstTextbook(Bench bench, int fullSize) throws Exception {
        int count = bench.scaled(fullSize);
        bench.compare(
                build -> round -> round.record(
                        wholeRun(Rows.SMALL, count),
                        rowpostToFile(build, Rows.SMALL, round.share(count)).whole()),
                textbook(bench, Rows.SMALL, count));
    }

    static void tenfold(Bench bench) throws Exception {
        Metric metric = Metric.rate("Backlog to JSON Lines in -Xmx256m, whole run less start-up");
        List<Contestant> contestants = new ArrayList<>();
        for (int count : new int[] {bench.scaled(10_000_000), bench.scaled(1_000_000)}) {
            for (Build build : bench.builds()) {
                contestants.add(new Contestant(
                        build.name() + ", " + Rows.count(count),
                        round -> round.record(
                                metric,
                                rowpostToFile(build, Rows.SMALL, round.share(count))
                                        .whole())));
            }
        }
        bench.compare(contestants);
    }

    static void toPostgres(Bench bench, Rows rows, int fullSize) throws Exception {
        int count = bench.scaled(fullSize);
        Metric metric = Metric.rate("Backlog of " + rows.describe(count) + " to a PostgreSQL copy");
        try (WalBacklog small = new WalBacklog(bench, rows, bench.hasPeers() ? Round.warmUpShare(count) : 1);
                WalBacklog full = new WalBacklog(bench, rows, bench.hasPeers() ? count : 1)) {
            bench.compare(
                    build -> round -> {
                        Database copy = bench.emptyCopy();
                        try (Backlog backlog = Backlog.of(build, rows, round.share(count))) {
                            double seconds = backlog.drain(Backlog.postgresSink(copy));
                            Rows.requireEqual(backlog.database(), copy);
                            round.record(metric, round.share(count) / seconds);
                        }
                        copy.drop();
                    },
                    new Contestant(
                            "Logical replication",
                            round -> round.record(
                                    metric, replicate(bench, round.isWarmUp() ? small : full, round.share(count)))));
        }
    }

    private record Rates(double lines, double whole) {}

    private static Metric wholeRun(Rows rows, int count) {
        return Metric.rate("Backlog of " + rows.describe(count) + ", whole run less start-up");
    }

    private static Contestant textbook(Bench bench, Rows rows, int count) {
        return new Contestant(
                TextbookLoop.NAME,
                round -> round.record(wholeRun(rows, count), TextbookLoop.drain(bench, rows, round.share(count))));
    }

    private static Rates rowpostToFile(Build build, Rows rows, int count) throws Exception {
        try (Backlog backlog = Backlog.of(build, rows, count);
                Tail tail = new Tail(build.bench())) {
            double seconds = backlog.drain(Backlog.fileSink(tail.file()));
            tail.await(count);
            return new Rates(tail.rate(), count / seconds);
        }
    }

    /** The clock starts once the apply worker has connected. The subscription keeps its default, an asynchronous commit. */
    private static double replicate(Bench bench, WalBacklog backlog, int count) throws Exception {
        Database copy = bench.emptyCopy();
        String slot = backlog.freshSlot();
        double rate;
        try (Session target = copy.session()) {
            target.run("""
                    CREATE SUBSCRIPTION items CONNECTION '%s' PUBLICATION items
                    WITH (create_slot = false, slot_name = '%s', copy_data = false, binary = true)""".formatted(backlog.database().url(), slot));
            Wait.until("the subscriber connects", () -> backlog.isRead(slot));
            long start = System.nanoTime();
            Wait.until(
                    "the last row is applied",
                    Duration.ofHours(1),
                    () -> target.number("SELECT coalesce(max(id), 0) FROM items") == count);
            rate = count * 1e9 / (System.nanoTime() - start);
            target.run("ALTER SUBSCRIPTION items DISABLE")
                    .run("ALTER SUBSCRIPTION items SET (slot_name = NONE)")
                    .run("DROP SUBSCRIPTION items");
        }
        Rows.requireEqual(backlog.database(), copy);
        copy.drop();
        return rate;
    }
}
