package dev.rowpost.tools.bench;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** What a transform and a replay cost. Only this checkout's build runs, since a released one may lack them. */
final class PartnerFeed {
    private static final String TRANSFORM = ", transform: {body: '{type: \"item.changed\", at: .captured_at,"
            + " after: {id: .key.id, sku: .after.sku, price: .after.price, description: .after.description}}'}";
    private static final int LIVE_PAUSE_MILLIS = 20;

    private PartnerFeed() {}

    static void transform(Bench bench) throws Exception {
        int count = bench.scaled(1_000_000);
        bench.compare(List.of(drain(bench, "With a body", TRANSFORM, count), drain(bench, "No transform", "", count)));
    }

    private static Contestant drain(Bench bench, String name, String transform, int count) {
        Metric metric =
                Metric.rate("Backlog of " + Rows.SMALL.describe(count) + " to JSON Lines, whole run less start-up");
        return new Contestant(name, round -> {
            try (Backlog backlog = Backlog.of(bench.builds().get(0), Rows.SMALL, round.share(count));
                    Tail tail = new Tail(bench)) {
                double seconds = backlog.drainWith("sink: " + Backlog.fileSink(tail.file()) + transform);
                tail.await(round.share(count));
                round.record(metric, round.share(count) / seconds);
            }
        });
    }

    static void replay(Bench bench) throws Exception {
        Build build = bench.builds().get(0);
        int count = bench.scaled(1_000_000);
        bench.measureAlone(new Contestant(build.name(), round -> {
            try (Backlog backlog = Backlog.of(build, Rows.SMALL, round.share(count))) {
                try (Tail first = new Tail(bench)) {
                    backlog.drain(Backlog.fileSink(first.file()));
                }
                try (Tail tail = new Tail(bench);
                        Child worker = build.jar().start(backlog.config(Backlog.fileSink(tail.file())), "run")) {
                    replayBesideLiveRows(backlog.database(), tail, worker, round.share(count), round);
                }
            }
        }));
    }

    private static void replayBesideLiveRows(Database database, Tail tail, Child worker, int count, Round round) {
        List<Long> commits = new ArrayList<>();
        String drained = database.text("SELECT max(processed_at) + interval '1 ms' FROM rowpost.events");
        long start;
        CompletableFuture<Long> returned;
        try (Session writer = database.session()) {
            Rows.SMALL.insert(writer, count + 1, count + 1);
            tail.await(1, worker);
            start = System.nanoTime();
            returned = CompletableFuture.supplyAsync(() -> {
                Round.requireAll(count, database.number("SELECT rowpost.replay('q', '-infinity', '" + drained + "')"));
                return System.nanoTime();
            });
            while (!tail.has(count) && !returned.isCompletedExceptionally()) {
                int id = count + 2 + commits.size();
                Rows.SMALL.insert(writer, id, id);
                commits.add(System.nanoTime());
                worker.requireAlive();
                Wait.millis(LIVE_PAUSE_MILLIS);
            }
        }
        double call = (returned.join() - start) / 1e9;
        tail.await(count + 1 + commits.size(), worker);
        double[] millis = IntStream.range(0, commits.size())
                .mapToDouble(row -> Math.max(0, tail.arrivalOf(count + 2 + row) - commits.get(row)) / 1e6)
                .sorted()
                .toArray();
        round.record(
                Metric.rate("Replay of " + Rows.SMALL.describe(count) + " in -Xmx256m, from the call to the last line"),
                count * 1e9 / (tail.lastArrival() - start));
        round.record(Metric.cost("The call of rowpost.replay", "s"), call);
        round.record(
                Metric.cost("Commit to delivery of live rows meanwhile, p99", "ms"),
                millis[(int) (millis.length * 0.99)]);
    }
}
