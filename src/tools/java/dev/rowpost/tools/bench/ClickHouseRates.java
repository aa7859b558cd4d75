package dev.rowpost.tools.bench;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import dev.rowpost.tools.peers.ClickHouseServer;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** A backlog, a first load and a steady stream into ClickHouse. Each run is a fresh process, and must end with the source's rows. */
final class ClickHouseRates {
    private static final String PIPE_TABLE = """
            CREATE TABLE shop.items (id Int64, sku Nullable(String), price Nullable(Decimal(10, 2)), stock Nullable(Int32),
                updated_at Nullable(DateTime64(6, 'UTC')), description Nullable(String))
            ENGINE = ReplacingMergeTree ORDER BY id SETTINGS fsync_after_insert = 1, fsync_part_directory = 1""";

    /** The test server's front has a request whole in memory, so the pipe is cut into inserts of this size. */
    private static final int PIPE_BYTES = 32 << 20;

    private static final int EVENTS_PER_SECOND = 1000;
    private static final int EVENTS_PER_TRANSACTION = 10;

    private ClickHouseRates() {}

    static void backlog(Bench bench) throws Exception {
        int count = bench.scaled(1_000_000);
        Metric rate = Metric.rate("Backlog of " + Rows.SMALL.describe(count));
        try (ClickHouseServer server = new ClickHouseServer()) {
            bench.compare(
                    build -> round -> {
                        try (Backlog backlog = Backlog.of(build, Rows.SMALL, round.share(count))) {
                            round.record(rate, round.share(count) / backlog.drain(sink(server)));
                            requireEqualAndDrop(backlog.database(), server);
                        }
                    },
                    new Contestant("Rowpost to a file", round -> {
                        Path file = bench.scratch().path("events.jsonl");
                        round.record(
                                rate,
                                round.share(count)
                                        / SinkRates.drain(
                                                bench.builds().get(0), Backlog.fileSink(file), round.share(count)));
                        Files.delete(file);
                    }));
        }
    }

    static void firstLoad(Bench bench) throws Exception {
        int count = bench.scaled(6_000_000);
        Metric time = Metric.cost("Backfill of " + Rows.SMALL.describe(count) + " to ClickHouse, less start-up", "s");
        try (ClickHouseServer server = new ClickHouseServer()) {
            bench.compare(
                    build -> round -> {
                        Database source = FirstLoad.table(build, round.share(count))
                                .run("SELECT rowpost.create_queue('q')")
                                .run("SELECT rowpost.capture('q', 'items')")
                                .run("SELECT rowpost.backfill('q')")
                                .run("CHECKPOINT");
                        round.record(time, new Backlog(build, source).drain(sink(server)));
                        requireEqualAndDrop(source, server);
                        source.run("SELECT rowpost.drop_queue('q')");
                    },
                    new Contestant("COPY pipe", round -> {
                        Database source = FirstLoad.table(bench.builds().get(0), round.share(count))
                                .run("CHECKPOINT");
                        server.lines("CREATE DATABASE shop");
                        server.lines(PIPE_TABLE);
                        round.record(time, pipe(source, server));
                        requireEqualAndDrop(source, server);
                    }));
        }
    }

    static void inserts(Bench bench) throws Exception {
        int transactions = (int)
                (bench.duration(Duration.ofSeconds(30)).toMillis() * EVENTS_PER_SECOND / EVENTS_PER_TRANSACTION / 1000);
        try (ClickHouseServer server = new ClickHouseServer()) {
            for (Build build : bench.builds()) {
                bench.once(new Contestant(
                        build.name(),
                        round -> round.record(
                                Metric.cost("Inserts into a ClickHouse table at 1,000 events a second", "a second"),
                                insertsPerSecond(build, server, transactions))));
            }
        }
    }

    private static double insertsPerSecond(Build build, ClickHouseServer server, int transactions) throws Exception {
        Database source = Backlog.captured(build);
        try (Child worker =
                        build.jar().startWorker(source, Child.freePort(), "queues: {q: {sink: " + sink(server) + "}}");
                Session session = source.session()) {
            long start = System.nanoTime();
            for (int done = 0; done < transactions; done++) {
                Wait.nanos(start
                        + done * (1_000_000_000L * EVENTS_PER_TRANSACTION / EVENTS_PER_SECOND)
                        - System.nanoTime());
                Rows.SMALL.insert(session, done * EVENTS_PER_TRANSACTION + 1, (done + 1) * EVENTS_PER_TRANSACTION);
            }
            double seconds = (System.nanoTime() - start) / 1e9;
            Wait.until("the queue is empty", () -> session.number("SELECT pending FROM rowpost.queues") == 0);
            worker.stop();
            // Each insert takes the next block number.
            long inserts = Long.parseLong(
                    server.text(
                            "SELECT max(max_block_number) FROM system.parts WHERE database = 'shop' AND table = 'items__rows'"));
            requireEqualAndDrop(source, server);
            return inserts / seconds;
        } finally {
            source.drop();
        }
    }

    /** Reads the next insert's rows while the engine takes the last. Returns the seconds. */
    private static double pipe(Database source, ClickHouseServer server) throws SQLException {
        try (Session from = source.session()) {
            from.run("SET TimeZone = 'UTC'");
            long start = System.nanoTime();
            CopyOut copy =
                    from.connection().unwrap(PGConnection.class).getCopyAPI().copyOut("COPY items TO STDOUT");
            CompletableFuture<Void> last = CompletableFuture.completedFuture(null);
            ByteArrayOutputStream rows = new ByteArrayOutputStream(PIPE_BYTES * 2);
            while (copy.isActive()) {
                byte[] row = copy.readFromCopy();
                if (row != null) {
                    rows.writeBytes(row);
                }
                if (row == null || rows.size() >= PIPE_BYTES) {
                    byte[] part = rows.toByteArray();
                    rows.reset();
                    last.join();
                    last = CompletableFuture.runAsync(
                            () -> server.insert("INSERT INTO shop.items FORMAT TabSeparated", part));
                }
            }
            last.join();
            return (System.nanoTime() - start) / 1e9;
        }
    }

    private static String sink(ClickHouseServer server) {
        return "{type: clickhouse, url: '" + server.url() + "', database: shop}";
    }

    private static void requireEqualAndDrop(Database source, ClickHouseServer server) {
        String sums = "SELECT count(*), sum(id), round(sum(price)), sum(stock), sum(length(description)) FROM ";
        if (!source.text(sums + "items").equals(server.text(sums + "shop.items"))) {
            throw new IllegalStateException("The run doesn't count: the copy differs from the source");
        }
        server.lines("DROP DATABASE shop SYNC");
    }
}
