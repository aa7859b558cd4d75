package dev.rowpost.tools.bench;

import dev.rowpost.tools.Child;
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
                    new Contestant(BareWorker.NAME, round -> {
                        try (Backlog backlog = Backlog.of(bench.builds().get(0), rows, round.share(count));
                                Tail tail = new Tail(bench)) {
                            BareWorker.drain(bench, backlog.database(), tail.file());
                            tail.await(round.share(count));
                            Round.requireAll(0, backlog.database().number("SELECT pending FROM rowpost.queues"));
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
}
