package dev.rowpost.tools.bench;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.time.Duration;
import java.util.function.IntFunction;

/** How fast a backlog drains to a PostgreSQL copy, beside logical replication. Every run of Rowpost is a fresh process. */
final class ReplicaRates {
    private ReplicaRates() {}

    static void inserts(Bench bench, Rows rows, int fullSize, History history) throws Exception {
        compare(bench, size -> new Inserts(rows, size), bench.scaled(fullSize), history);
    }

    static void transactions(Bench bench) throws Exception {
        compare(bench, OrderUpdates::new, bench.scaled(250_000), History.NONE);
    }

    private static void compare(Bench bench, IntFunction<Workload> ofSize, int size, History history) throws Exception {
        Metric metric = Metric.rate(
                "Backlog of " + ofSize.apply(size).describe() + " to a PostgreSQL copy" + history.titleSuffix());
        try (WalBacklog small = new WalBacklog(bench, ofSize.apply(bench.hasPeers() ? Round.warmUpShare(size) : 1));
                WalBacklog full = new WalBacklog(bench, ofSize.apply(bench.hasPeers() ? size : 1))) {
            bench.compare(
                    build -> round -> round.record(metric, rowpost(build, ofSize.apply(round.share(size)), history)),
                    new Contestant(
                            Subscription.NAME,
                            round -> round.record(metric, replicate(bench, round.isWarmUp() ? small : full))));
        }
    }

    private static double rowpost(Build build, Workload workload, History history) throws Exception {
        Database copy = build.bench().copyBefore(workload);
        try (Backlog backlog = Backlog.of(build, workload, history)) {
            double seconds = backlog.drain(Backlog.postgresSink(copy));
            Rows.requireEqual(backlog.database(), copy, workload.tables());
            return workload.events() / seconds;
        } finally {
            copy.drop();
        }
    }

    /** The clock starts once the apply worker has connected. */
    private static double replicate(Bench bench, WalBacklog backlog) throws Exception {
        Workload workload = backlog.workload();
        Database copy = bench.copyBefore(workload);
        double rate;
        try (Session target = copy.session();
                Subscription subscription = Subscription.start(backlog, copy)) {
            long start = System.nanoTime();
            Wait.until("the last row is applied", Duration.ofHours(1), () -> workload.hasLastTransaction(target));
            rate = workload.events() * 1e9 / (System.nanoTime() - start);
            Rows.requireEqual(backlog.database(), subscription.copy(), workload.tables());
        }
        copy.drop();
        return rate;
    }
}
