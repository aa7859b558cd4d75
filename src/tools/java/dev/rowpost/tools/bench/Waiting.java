package dev.rowpost.tools.bench;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.ObjDoubleConsumer;

/** What events cost while they wait: behind the earlier ones of their key, or for a route that is down. */
final class Waiting {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private Waiting() {}

    static void hotKey(Bench bench) throws Exception {
        int events = bench.scaled(1000);
        Tenfold.compare(bench, events, "events", (build, size, costs) -> {
            walOfRetries(build, size, events / 10, events * 3 / 10, costs);
            waitOfAnotherKey(build, size, costs);
        });
    }

    /** The first deliveries are left out, because the key's events are parked during them, which happens only once. */
    private static void walOfRetries(Build build, int events, int first, int measured, ObjDoubleConsumer<Metric> costs)
            throws Exception {
        Database source = withOneKey(build, events);
        AtomicInteger requests = new AtomicInteger();
        AtomicInteger delivered = new AtomicInteger();
        AtomicLong firstWal = new AtomicLong();
        AtomicLong lastWal = new AtomicLong();
        try (Session observer = source.session();
                Receiver receiver = new Receiver(row -> {
                    if (requests.incrementAndGet() % 10 == 0) {
                        return 500;
                    }
                    // Only the key's next event counts, so a run with a gap never ends.
                    int n = row.path("n").asInt();
                    if (delivered.compareAndSet(n - 1, n) && (n == first || n == first + measured)) {
                        (n == first ? firstWal : lastWal).set(Footprint.walPosition(observer));
                    }
                    return 204;
                });
                Child worker = start(
                        build, source, "retry: {initial_delay: 10ms, max_delay: 50ms}, sink: " + receiver.sink(""))) {
            await("the key's events arrive in order", worker, () -> lastWal.get() > 0);
        }
        costs.accept(
                Metric.cost("WAL for each delivery of a key, with a 500 for one request in ten", "bytes"),
                (lastWal.get() - firstWal.get()) / (double) measured);
        source.drop();
    }

    private static void waitOfAnotherKey(Build build, int events, ObjDoubleConsumer<Metric> costs) throws Exception {
        Database source = withOneKey(build, events);
        AtomicInteger requests = new AtomicInteger();
        AtomicLong arrived = new AtomicLong();
        try (Session writer = source.session();
                Receiver receiver = new Receiver(row -> {
                    requests.incrementAndGet();
                    if (row.path("id").asInt() == 2) {
                        arrived.compareAndSet(0, System.nanoTime());
                    }
                    Wait.millis(1);
                    return 204;
                })) {
            // The worker starts on a paused queue, so that the backlog is still whole when the other key is written.
            writer.run("SELECT rowpost.pause('q')");
            try (Child worker = start(build, source, "sink: " + receiver.sink(""))) {
                writer.run("SELECT rowpost.resume('q')");
                await("the backlog starts to arrive", worker, () -> requests.get() > 0);
                long start = System.nanoTime();
                writer.run("INSERT INTO t VALUES (2, 1)");
                await("the other key arrives", worker, () -> arrived.get() != 0);
                costs.accept(
                        Metric.cost("Another key's wait behind one key's backlog in its lane", "ms"),
                        (arrived.get() - start) / 1e6);
            }
        }
        source.drop();
    }

    /** A queue with one lane, and events of one row whose {@code n} counts from 1. */
    private static Database withOneKey(Build build, int events) throws Exception {
        return build.migrated()
                .run("CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 0)")
                .run("SELECT rowpost.create_queue('q', lanes => 1), rowpost.capture('q', 't')")
                .run("DO $$ BEGIN FOR i IN 1..%d LOOP UPDATE t SET n = i; END LOOP; END $$".formatted(events))
                .run("VACUUM ANALYZE t")
                .run("CHECKPOINT");
    }

    /** Every eleventh row is for a route that works, which shows the worker that the queue has no outage. */
    static void deadRoute(Bench bench) throws Exception {
        Tenfold.compare(bench, bench.scaled(2000), "keys", (build, keys, costs) -> {
            Database source = build.migrated()
                    .run("CREATE TABLE t (id int PRIMARY KEY, route text) WITH (autovacuum_enabled = off)")
                    .run("SELECT rowpost.create_queue('q'), rowpost.capture('q', 't')")
                    .run("INSERT INTO t SELECT n, CASE n % 11 WHEN 0 THEN 'up' ELSE 'down' END FROM generate_series(1, "
                            + (keys + keys / 10) + ") n")
                    .run("CHECKPOINT");
            Set<Integer> healthy = ConcurrentHashMap.newKeySet();
            try (Session observer = source.session();
                    Receiver receiver = new Receiver(row -> {
                        if (row.path("route").asString().equals("down")) {
                            return 503;
                        }
                        healthy.add(row.path("id").asInt());
                        return 204;
                    });
                    Child worker = start(
                            build, source, "transform: {route: .after.route}, sink: " + receiver.sink("{route}"))) {
                await("the other route's events arrive", worker, () -> healthy.size() == keys / 10);
                // A worker may also leave them pending, which is no fault. The last marks then get this time.
                Wait.atMost(Duration.ofSeconds(5), () -> observer.number("SELECT pending FROM rowpost.queues") == 0);
                Duration time = bench.duration(Duration.ofSeconds(15));
                long start = Footprint.walPosition(observer);
                Wait.nanos(time.toNanos());
                long bytes = Footprint.walPosition(observer) - start;
                worker.requireAlive();
                Round.requireAll(keys, observer.number("SELECT pending + retrying + held FROM rowpost.queues"));
                costs.accept(
                        Metric.cost("WAL while a route is down and nothing is written", "MB a minute"),
                        bytes / 1e6 * 60_000 / time.toMillis());
            }
            source.drop();
        });
    }

    private static Child start(Build build, Database source, String keys) {
        return build.jar().startWorker(source, Child.freePort(), "queues: {q: {" + keys + "}}");
    }

    private static void await(String what, Child worker, BooleanSupplier condition) {
        Wait.until(what, PATIENCE, () -> {
            worker.requireAlive();
            return condition.getAsBoolean();
        });
    }
}
