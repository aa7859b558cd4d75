package dev.rowpost.tools.bench;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A schema with many small tables and foreign keys. */
final class ManyTables {
    private static final int ROWS = 1000;

    private ManyTables() {}

    /** The first load, beside a dump of the data. */
    static void run(Bench bench, int fullSize) throws Exception {
        int tables = bench.scaled(fullSize);
        Metric metric = Metric.cost(
                "Backfill of %d tables of 1,000 rows with foreign keys, less start-up".formatted(tables), "s");
        if (Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .noneMatch(folder -> Files.isExecutable(Path.of(folder, "pg_dump")))) {
            bench.skip("pg_dump | psql", "pg_dump is not on the PATH");
        }
        bench.compare(
                build -> round -> {
                    int count = round.share(tables);
                    Database source = fill(build.migrated(), count)
                            .run("SELECT rowpost.create_queue('q')")
                            .run("SELECT rowpost.capture_schema('q', 'public')")
                            .run("SELECT rowpost.backfill('q')")
                            .run("CHECKPOINT");
                    Database copy = emptyCopy(bench, count);
                    try (Backlog backlog = new Backlog(build, source)) {
                        round.record(metric, backlog.drain(Backlog.postgresSink(copy)));
                    }
                    requireRows(copy, count);
                },
                new Contestant("pg_dump | psql", round -> {
                    int count = round.share(tables);
                    Database source =
                            fill(bench.source().createDatabase(), count).run("CHECKPOINT");
                    Database copy = emptyCopy(bench, count);
                    long start = System.nanoTime();
                    new Child(
                                    List.of(
                                            "bash",
                                            "-o",
                                            "pipefail",
                                            "-c",
                                            "pg_dump --data-only \"$0\" | psql -q -v ON_ERROR_STOP=1 \"$1\"",
                                            source.url(),
                                            copy.url()),
                                    bench.scratch().path("dump.log"))
                            .succeed();
                    round.record(metric, (System.nanoTime() - start) / 1e9);
                    source.drop();
                    requireRows(copy, count);
                }));
    }

    /** What it costs to capture them, to look for problems, and to run a worker that has nothing to deliver. */
    static void upkeep(Bench bench) throws Exception {
        Tenfold.compare(bench, bench.scaled(100), "tables", (build, count, costs) -> {
            Database source = create(build.migrated(), count)
                    .run("SELECT rowpost.create_queue('q')")
                    .run("VACUUM ANALYZE");
            try (Session session = source.session()) {
                costs.accept(
                        Metric.cost("capture_schema", "ms"),
                        millis(session, "SELECT rowpost.capture_schema('q', 'public')"));
                Round.requireAll(count, session.number("SELECT count(*) FROM rowpost.captures"));
                // Autovacuum would otherwise do this while the worker idles.
                session.run("VACUUM ANALYZE").run("CHECKPOINT");
                double[] times = DoubleStream.generate(() -> millis(session, "SELECT * FROM rowpost.problems"))
                        .limit(3)
                        .sorted()
                        .toArray();
                costs.accept(Metric.cost("SELECT * FROM rowpost.problems", "ms"), times[1]);
            }
            String queues =
                    "queues: {q: {sink: " + Backlog.fileSink(bench.scratch().path("idle.jsonl")) + "}}";
            try (Child worker = build.jar().startWorker(source, Child.freePort(), queues)) {
                // A worker looks for DDL every ten seconds, so a shorter time could miss that.
                Duration time = bench.duration(Duration.ofSeconds(10));
                Wait.nanos(time.toNanos() / 2);
                Duration cpu = bench.source().cpuTime();
                Wait.nanos(time.toNanos());
                worker.requireAlive();
                costs.accept(
                        Metric.cost("Idle worker: the server's processor time", "% of a core"),
                        100.0 * bench.source().cpuTime().minus(cpu).toMillis() / time.toMillis());
            }
            source.drop();
        });
    }

    private static double millis(Session session, String query) {
        long start = System.nanoTime();
        session.run(query);
        return (System.nanoTime() - start) / 1e6;
    }

    /** Each table refers to the one with half its number, so that they form a tree. */
    private static Database create(Database database, int count) {
        return database.run(IntStream.rangeClosed(1, count)
                .mapToObj(i -> Rows.TABLE.replace(
                        "items (", "t" + i + " (parent bigint" + (i > 1 ? " REFERENCES t" + i / 2 : "") + ", "))
                .collect(Collectors.joining("; ")));
    }

    private static Database fill(Database database, int count) {
        return create(database, count)
                .run(IntStream.rangeClosed(1, count)
                        .mapToObj(i -> "INSERT INTO t%d SELECT %d + 1 - id, * FROM (%s) given"
                                .formatted(i, ROWS, Rows.SMALL.select("1", String.valueOf(ROWS))))
                        .collect(Collectors.joining("; ")))
                .run("VACUUM ANALYZE");
    }

    private static Database emptyCopy(Bench bench, int count) throws Exception {
        return create(bench.emptyCopy(), count).run("CHECKPOINT");
    }

    private static void requireRows(Database copy, int count) {
        Round.requireAll(
                (long) count * ROWS,
                copy.number(IntStream.rangeClosed(1, count)
                        .mapToObj(i -> "(SELECT count(*) FROM t" + i + ")")
                        .collect(Collectors.joining(" + ", "SELECT ", ""))));
        copy.drop();
    }
}
