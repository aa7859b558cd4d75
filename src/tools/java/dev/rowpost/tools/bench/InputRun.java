package dev.rowpost.tools.bench;

import com.zaxxer.hikari.HikariDataSource;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.DelayProxy;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;

/** One run of a feature on one {@link Input} at one size: its databases, which {@link #end} drops, and its times. */
final class InputRun {
    private static final Duration DELAY = Duration.ofMillis(5);
    private static final String CAPTURE = "SELECT rowpost.capture_schema('q', 'public')";

    @FunctionalInterface
    interface Action {
        void run() throws Exception;
    }

    /** Round trips are counted only where there is a delay. */
    record Cost(double seconds, int roundTrips) {}

    final Build build;
    final Input input;
    final int events;
    private final Deque<AutoCloseable> resources = new ArrayDeque<>();
    private final List<DelayProxy> proxies = new ArrayList<>();
    private final Map<String, Cost> costs = new LinkedHashMap<>();

    InputRun(Build build, Input input, int events) {
        this.build = build;
        this.input = input;
        this.events = events;
    }

    /** A source with the queue {@code q} and no tables. */
    Database emptyQueue() throws Exception {
        return dropLater(withQueue());
    }

    /** A source whose queue has an event for each of the input's changes. */
    Database backlog() throws Exception {
        Bench bench = build.bench();
        return dropLater(bench.copyOf(bench.shared(
                List.of(input, events),
                Database.class,
                () -> input.write(input.create(withQueue()).run(CAPTURE), events)
                        .run("VACUUM ANALYZE"))));
    }

    /** A source whose tables were captured after the changes. */
    Database existingRows() throws Exception {
        return input.write(input.create(emptyQueue()), events).run(CAPTURE).run("VACUUM ANALYZE");
    }

    /** The input's empty tables on the second server. */
    Database emptyCopy() throws Exception {
        return input.create(dropLater(build.bench().emptyDatabase()));
    }

    /** The address by which the measured client reaches this database. */
    Database forClient(Database database) throws IOException {
        if (input != Input.DELAY && !Boolean.getBoolean("rowpost.delayAll")) {
            return database;
        }
        DelayProxy proxy = closeLater(new DelayProxy(database.port(), DELAY));
        proxies.add(proxy);
        return new Database(proxy.port(), database.name());
    }

    /** A pool of the measured client's connections. */
    DataSource pool(Database database) throws IOException {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(forClient(database).jdbcUrl());
        return closeLater(pool);
    }

    void time(String title, Action action) throws Exception {
        int before = roundTrips();
        long start = System.nanoTime();
        action.run();
        costs.put(title, new Cost((System.nanoTime() - start) / 1e9, roundTrips() - before));
    }

    /** Of each timed action, by its title. */
    Map<String, Cost> costs() {
        return costs;
    }

    <T extends AutoCloseable> T closeLater(T resource) {
        resources.push(resource);
        return resource;
    }

    void end() throws Exception {
        while (!resources.isEmpty()) {
            resources.pop().close();
        }
    }

    private int roundTrips() {
        return proxies.stream().mapToInt(DelayProxy::roundTrips).sum();
    }

    private Database withQueue() throws Exception {
        return build.migrated().run("SELECT rowpost.create_queue('q')");
    }

    private Database dropLater(Database database) {
        resources.push(database::drop);
        return database;
    }
}
