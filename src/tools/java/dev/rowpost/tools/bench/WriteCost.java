package dev.rowpost.tools.bench;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import java.sql.PreparedStatement;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiFunction;

/** What a trigger costs the application. No worker runs. */
final class WriteCost {
    private static final String PGQ = "PgQ's C trigger";
    private static final String UPDATE = "UPDATE items SET stock = stock + 1";
    private static final Trigger ROWPOST_TRIGGER = new Trigger(
            "SELECT rowpost.create_queue('q'); SELECT rowpost.capture('q', 'items')",
            "SELECT count(*) FROM rowpost.events");
    private static final Trigger PGQ_TRIGGER = new Trigger("""
            CREATE EXTENSION pgq; SELECT pgq.create_queue('q');
            CREATE TRIGGER q AFTER INSERT OR UPDATE OR DELETE ON items FOR EACH ROW EXECUTE FUNCTION pgq.jsontriga('q')""", "SELECT count(*) FROM pgq.event_1");

    private static final Trigger VIEW_TRIGGER = new Trigger(
            "CREATE VIEW docs AS TABLE items; SELECT rowpost.create_queue('q'); SELECT rowpost.capture_view('q', 'docs', '{id}')",
            "SELECT pending FROM rowpost.queues");

    private WriteCost() {}

    /** The writes to time. */
    @FunctionalInterface
    private interface Load {
        Written run(Database database, Round round) throws Exception;
    }

    private record Written(long rows, long nanos) {}

    /** A way to capture, and a query that counts its events, or an empty one. */
    private record Trigger(String install, String count) {}

    static void singleRows(Bench bench, Rows rows, boolean besideView) throws Exception {
        int count = bench.scaled(100_000);
        Metric metric = new Metric("Single-row updates from 8 writers, rows of " + rows.size(), "transactions/s", true);
        compare(bench, rows, count, besideView, metric, (database, round) -> {
            try (Clients writers = new Clients(database, 8)) {
                long start = System.nanoTime();
                long end = start
                        + round.share(bench.duration(Duration.ofSeconds(4))).toNanos();
                long updated = writers.run(connection -> {
                    long done = 0;
                    try (PreparedStatement update = connection.prepareStatement(UPDATE + " WHERE id = ?")) {
                        while (System.nanoTime() < end) {
                            update.setLong(1, ThreadLocalRandom.current().nextInt(count) + 1L);
                            done += update.executeUpdate();
                        }
                    }
                    return done;
                });
                return new Written(updated, System.nanoTime() - start);
            }
        });
    }

    static void oneStatement(Bench bench, Rows rows) throws Exception {
        int count = bench.scaled(100_000);
        compare(
                bench,
                rows,
                count,
                false,
                new Metric("One UPDATE of " + rows.describe(count), "rows/s", true),
                (database, round) -> {
                    try (Session session = database.session()) {
                        long start = System.nanoTime();
                        session.run(UPDATE + " WHERE id <= " + round.share(count));
                        return new Written(round.share(count), System.nanoTime() - start);
                    }
                });
    }

    private static void compare(Bench bench, Rows rows, int count, boolean besideView, Metric metric, Load load)
            throws Exception {
        if (!besideView
                && bench.source().postgres().number("SELECT count(*) FROM pg_available_extensions WHERE name = 'pgq'")
                        == 0) {
            bench.skip(PGQ, "this server lacks the extension pgq; give one that has it with --postgres");
        }
        Map<Build, Database> tables = new HashMap<>();
        for (Build build : bench.builds()) {
            Database loaded = build.migrated().run(Rows.TABLE);
            rows.load(loaded, count);
            tables.put(build, loaded.run("VACUUM ANALYZE"));
        }
        BiFunction<Build, Trigger, Contestant.Trial> trial = (build, trigger) -> round -> {
            Database database = bench.copyOf(tables.get(build)).run(trigger.install());
            Written written = load.run(database, round);
            if (!trigger.count().isEmpty()) {
                Round.requireAll(written.rows(), database.number(trigger.count()));
            }
            round.record(metric, written.rows() * 1e9 / written.nanos());
            database.drop();
        };
        Build first = bench.builds().get(0);
        if (besideView) {
            bench.compare(List.of(
                    new Contestant("Under a view", trial.apply(first, VIEW_TRIGGER)),
                    new Contestant("Plain capture", trial.apply(first, ROWPOST_TRIGGER))));
        } else {
            bench.compare(
                    build -> trial.apply(build, ROWPOST_TRIGGER),
                    new Contestant(PGQ, trial.apply(first, PGQ_TRIGGER)),
                    new Contestant("No trigger", trial.apply(first, new Trigger("", ""))));
        }
        tables.values().forEach(Database::drop);
    }
}
