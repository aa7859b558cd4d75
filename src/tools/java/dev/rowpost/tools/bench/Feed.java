package dev.rowpost.tools.bench;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Wait;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;

/** A running Rowpost or peer that delivers inserts to a file or a copy. Every method waits until its rows are there. */
final class Feed implements AutoCloseable {
    private static final int WRITERS = 8;

    /** The source, and then any copy. */
    private final List<Database> databases;

    private final Arrivals tail;
    private final Deliverer deliverer;
    private final Runnable dropSource;
    private int written;

    /** What moves the rows. {@code requireAlive} throws if it has ended. */
    private record Deliverer(Runnable requireAlive, Runnable stop) {
        static Deliverer of(Child process) {
            return new Deliverer(process::requireAlive, () -> {
                // SIGTERM, so that a flight recording gets written.
                process.process().destroy();
                Wait.atMost(Duration.ofSeconds(10), () -> !process.process().isAlive());
                process.close();
            });
        }
    }

    private Feed(List<Database> databases, Arrivals tail, Deliverer deliverer, Runnable dropSource) {
        this.databases = databases;
        this.tail = tail;
        this.deliverer = deliverer;
        this.dropSource = dropSource;
        writeInBulk(1);
    }

    static Feed rowpost(Build build) throws Exception {
        return rowpost(build, 0);
    }

    /** The worker also serves this many queues that get no events. */
    static Feed rowpost(Build build, int idleQueues) throws Exception {
        Database database = Backlog.captured(build);
        Tail tail = new Tail(build.bench());
        StringBuilder yaml = new StringBuilder("queues:\n  q: {sink: %s}\n".formatted(Backlog.fileSink(tail.file())));
        for (int i = 0; i < idleQueues; i++) {
            database.run("SELECT rowpost.create_queue('idle%d')".formatted(i));
            yaml.append("  idle%d: {sink: %s}\n"
                    .formatted(i, Backlog.fileSink(build.bench().scratch().path("idle.jsonl"))));
        }
        Child worker = build.jar().start(build.jar().config(database, yaml.toString()), "run");
        return new Feed(List.of(database), tail, Deliverer.of(worker), database::drop);
    }

    static Feed debezium(Bench bench, int pollMillis) throws Exception {
        WalBacklog empty = new WalBacklog(bench);
        Tail tail = new Tail(bench);
        return new Feed(
                List.of(empty.database()),
                tail,
                Deliverer.of(Debezium.start(bench, empty.database(), empty.slot(), pollMillis, tail.file())),
                empty::close);
    }

    static Feed rowpostToCopy(Build build) throws Exception {
        Database copy = build.bench().emptyCopy();
        Backlog empty = new Backlog(build, Backlog.captured(build));
        Child worker = build.jar().start(empty.config(Backlog.postgresSink(copy)), "run");
        return new Feed(List.of(empty.database(), copy), new CopyTail(copy), Deliverer.of(worker), empty::close);
    }

    static Feed logicalReplication(Bench bench) throws Exception {
        Database copy = bench.emptyCopy();
        WalBacklog empty = new WalBacklog(bench);
        Deliverer applyWorker = new Deliverer(() -> {}, Subscription.start(empty, copy)::close);
        return new Feed(List.of(empty.database(), copy), new CopyTail(copy), applyWorker, empty::close);
    }

    /** The source. */
    Database database() {
        return databases.get(0);
    }

    /** Vacuums the rows so far and writes them to disk, which would otherwise be measured as latency. */
    void settle() {
        databases.forEach(database -> database.run("VACUUM ANALYZE items").run("CHECKPOINT"));
    }

    /** Returns the rows a second, from the first write to the last delivery. */
    double writeInBulk(int count) {
        long start = System.nanoTime();
        Rows.SMALL.load(database(), written + 1, written + count);
        return awaitDelivery(count, start);
    }

    /** The same, with a transaction for each row. */
    double writeSingly(int count) throws Exception {
        try (Clients writers = new Clients(database(), WRITERS)) {
            long start = System.nanoTime();
            insert(writers, count, row -> {}, row -> {});
            return awaitDelivery(count, start);
        }
    }

    /** Writes single rows on a fixed schedule. Returns the milliseconds from each commit to its arrival, sorted. */
    double[] writeSteadily(int perSecond, Duration duration) throws Exception {
        int count = (int) Math.max(1, perSecond * duration.toMillis() / 1000);
        int first = written + 1;
        long[] commits = new long[count];
        try (Clients writers = new Clients(database(), WRITERS)) {
            long start = System.nanoTime();
            insert(
                    writers,
                    count,
                    row -> Wait.nanos(start + row * 1_000_000_000L / perSecond - System.nanoTime()),
                    row -> commits[row] = System.nanoTime());
            if (System.nanoTime() - start > duration.plusSeconds(1).toNanos() * 1.1) {
                throw new IllegalStateException(
                        "The run doesn't count: writers fell behind " + perSecond + " rows a second");
            }
            awaitDelivery(count, start);
        }
        double[] millis = new double[count];
        Arrays.setAll(millis, row -> Math.max(0, tail.arrivalOf(first + row) - commits[row]) / 1e6);
        Arrays.sort(millis);
        return millis;
    }

    private void insert(Clients writers, int count, IntConsumer before, IntConsumer after) throws Exception {
        AtomicInteger next = new AtomicInteger();
        String sql = "INSERT INTO items " + Rows.SMALL.select("?", "?");
        long inserted = writers.run(connection -> {
            long done = 0;
            try (PreparedStatement insert = connection.prepareStatement(sql)) {
                for (int row = next.getAndIncrement(); row < count; row = next.getAndIncrement()) {
                    insert.setLong(1, written + 1L + row);
                    insert.setLong(2, written + 1L + row);
                    before.accept(row);
                    done += insert.executeUpdate();
                    after.accept(row);
                }
            }
            return done;
        });
        Round.requireAll(count, inserted);
    }

    private double awaitDelivery(int count, long start) {
        written += count;
        tail.await(written, deliverer.requireAlive());
        return count * 1e9 / (tail.lastArrival() - start);
    }

    @Override
    public void close() throws IOException {
        deliverer.stop().run();
        tail.close();
        dropSource.run();
        databases.stream().skip(1).forEach(Database::drop);
    }
}
