package dev.rowpost.tools.bench;

import dev.rowpost.tools.Database;
import java.nio.file.Path;
import java.util.List;

/** A database whose queue {@code q} holds an insert for each of the ids 1 to count in {@code items}. */
public final class Backlog implements AutoCloseable {
    private final Build build;
    private final Database database;

    Backlog(Build build, Database database) {
        this.build = build;
        this.database = database;
    }

    /** A fresh one. Each size is written through the real trigger once, and cloned from then on. */
    public static Backlog of(Build build, Rows rows, int count) throws Exception {
        Database loaded = build.bench().shared(List.of("backlog", build.name(), rows, count), Database.class, () -> {
            Database database = captured(build);
            rows.load(database, count);
            // Autovacuum would otherwise do this in the midst of someone's trial.
            return database.run("VACUUM ANALYZE");
        });
        return new Backlog(build, build.bench().copyOf(loaded));
    }

    /** An empty {@code items} that feeds {@code q}, with the default settings. */
    static Database captured(Build build) throws Exception {
        return build.migrated()
                .run(Rows.TABLE)
                .run("SELECT rowpost.create_queue('q')")
                .run("SELECT rowpost.capture('q', 'items')");
    }

    public Database database() {
        return database;
    }

    /** The configuration for a sink, which is given as a YAML mapping in braces. */
    public Path config(String sink) {
        return configWith("sink: " + sink);
    }

    private Path configWith(String keys) {
        return build.jar().config(database, "queues: {q: {" + keys + "}}");
    }

    /** The seconds that a fresh {@code run --until-idle} takes, less those of one that finds nothing to do. */
    public double drain(String sink) throws Exception {
        return drainWith("sink: " + sink);
    }

    /** The same, with all keys of the queue given as YAML. */
    double drainWith(String keys) throws Exception {
        double seconds = build.jar().time(configWith(keys), "run", "--until-idle");
        Round.requireAll(0, database.number("SELECT pending FROM rowpost.queues"));
        return less(startUp(build), seconds);
    }

    static double startUp(Build build) throws Exception {
        return build.bench().shared(List.of("start-up", build.name()), Double.class, () -> {
            try (Backlog empty = new Backlog(build, captured(build))) {
                return quickest(
                        build,
                        empty.config(fileSink(build.bench().scratch().path("idle.jsonl"))),
                        "run",
                        "--until-idle");
            }
        });
    }

    /** The quickest start is the one to subtract: a slow one would make Rowpost look faster. */
    static double quickest(Build build, Path config, String... command) {
        return Math.min(build.jar().time(config, command), build.jar().time(config, command));
    }

    /** Nothing is subtracted from a run that is barely longer than the start-up, whose noise would dominate. */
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
