package dev.rowpost.sink.clickhouse;

import com.zaxxer.hikari.HikariDataSource;
import dev.rowpost.api.Sink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.peers.ClickHouseServer;
import dev.rowpost.verify.QueueCopy;
import dev.rowpost.verify.VerifyOptions;
import dev.rowpost.worker.SteppedWorker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A source database that a test class shares. Each test gets a queue {@code q} and a ClickHouse database of its own. */
final class Shop implements AutoCloseable {
    private static final AtomicInteger NEXT = new AtomicInteger();

    final ClickHouseServer server = ClickHouseServer.shared();
    final String database = "shop" + NEXT.incrementAndGet();
    final TestDatabase db;
    private final List<SteppedWorker> workers = new ArrayList<>();
    private final HikariDataSource pool;

    /** Takes statements that create tables in the schema {@code public}, and the tables to capture. */
    Shop(TestDatabase db, String tables, String... captured) {
        this.db = db;
        pool = db.pool();
        db.run(tables).run("SELECT rowpost.create_queue('q', lanes => 2)");
        Stream.of(captured).forEach(table -> db.run("SELECT rowpost.capture('q', ?::regclass)", table));
    }

    Sink sink(Map<String, ?> options) {
        Map<String, Object> all =
                new HashMap<>(Map.of("type", "clickhouse", "url", server.url(), "database", database));
        all.putAll(options);
        return Workers.sink(all);
    }

    SteppedWorker worker(Map<String, ?> options) {
        return worker(sink(options), Map.of());
    }

    SteppedWorker worker(Sink sink, Map<String, ?> settings) {
        SteppedWorker worker = Workers.open(pool, "q", sink, settings);
        workers.add(worker);
        return worker;
    }

    /** Runs a statement in ClickHouse, in which {@code shop} stands for this test's database. */
    List<String> query(String sql) {
        return server.lines(sql.replaceAll("\\bshop\\b", database));
    }

    /** Compares every table, as {@code rowpost verify} does. Returns the number of differences that it found. */
    long verify(QueueCopy.Mode mode) throws Exception {
        VerifyOptions.Meter silent = new VerifyOptions.Meter() {
            @Override
            public void update(long done, long estimate) {}

            @Override
            public void close() {}
        };
        try (Sink sink = sink(Map.of())) {
            return new QueueCopy(pool, "q", sink, false)
                    .verify(null, mode, new VerifyOptions(Duration.ZERO, 10, task -> silent)).stream()
                            .mapToLong(result -> result.found().differences())
                            .sum();
        }
    }

    @Override
    public void close() {
        workers.forEach(SteppedWorker::close);
        pool.close();
        db.run("SELECT rowpost.drop_queue('q', force => true)");
        db.lines(
                        "SELECT format('DROP TABLE IF EXISTS %I CASCADE', tablename) FROM pg_tables WHERE schemaname = 'public'")
                .forEach(db::run);
        query("DROP DATABASE IF EXISTS shop");
    }
}
