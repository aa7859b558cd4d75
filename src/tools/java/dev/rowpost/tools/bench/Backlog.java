package dev.rowpost.tools.bench;

import dev.rowpost.tools.Database;
import java.nio.file.Path;
import java.util.List;

/** A database whose queue {@code q} holds an insert for each of the ids 1 to count in {@code items}. */
public final class Backlog implements AutoCloseable {
    private final Bench bench;
    private final Database database;

    Backlog(Bench bench, Database database) {
        this.bench = bench;
        this.database = database;
    }

    /** A fresh one. Each size is written through the real trigger once, and cloned from then on. */
    public static Backlog of(Bench bench, Rows rows, int count) throws Exception {
        Database loaded = bench.shared(List.of("backlog", rows, count), Database.class, () -> {
            Database database = captured(bench);
            rows.load(database, count);
            // Autovacuum would otherwise do this in the midst of someone's trial.
            return database.run("VACUUM ANALYZE");
        });
        return new Backlog(bench, bench.copyOf(loaded));
    }

    /** An empty {@code items} that feeds {@code q}, with the default settings. */
    static Database captured(Bench bench) throws Exception {
        return bench.migrated()
                .run(Rows.TABLE)
                .run("SELECT rowpost.create_queue('q')")
                .run("SELECT rowpost.capture('q', 'items')");
    }

    public Database database() {
        return database;
    }

    /** The configuration for a sink, which is given as a YAML mapping in braces. */
    public Path config(String sink) {
        return bench.jar().config(database, "queues: {q: {sink: " + sink + "}}");
    }

    /** The seconds that a fresh {@code run --until-idle} takes, less those of one that finds nothing to do. */
    public double drain(String sink) throws Exception {
        double seconds = bench.jar().time(config(sink), "run", "--until-idle");
        Round.requireAll(0, database.number("SELECT pending FROM rowpost.queues"));
        return less(startUp(bench), seconds);
    }

    static double startUp(Bench bench) throws Exception {
        return bench.shared("start-up", Double.class, () -> {
            try (Backlog empty = new Backlog(bench, captured(bench))) {
                return quickest(
                        bench, empty.config(fileSink(bench.scratch().path("idle.jsonl"))), "run", "--until-idle");
            }
        });
    }

    /** The quickest start is the one to subtract: a slow one would flatter Rowpost. */
    static double quickest(Bench bench, Path config, String... command) {
        return Math.min(bench.jar().time(config, command), bench.jar().time(config, command));
    }

    /** A run that drowns in the noise of starting is charged whole. */
    static double less(double startUp, double seconds) {
        return seconds > startUp * 1.2 ? seconds - startUp : seconds;
    }

    static String fileSink(Path file) {
        return "{type: file, path: '" + file + "'}";
    }

    static String postgresSink(Database copy) {
        return "{type: postgres, url: '" + copy.url() + "'}";
    }

    @Override
    public void close() {
        database.drop();
    }
}
