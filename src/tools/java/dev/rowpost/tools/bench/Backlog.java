package dev.rowpost.tools.bench;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Jar;
import java.nio.file.Path;
import java.util.List;

/** A database whose queue {@code q} has events to deliver. */
public final class Backlog implements AutoCloseable {
    private final Build build;
    private final Database database;

    Backlog(Build build, Database database) {
        this.build = build;
        this.database = database;
    }

    /** An insert for each of the ids 1 to count in {@code items}, with the default settings. */
    public static Backlog of(Build build, Rows rows, int count) throws Exception {
        return of(build, new Inserts(rows, count), History.DEFAULT);
    }

    /** A fresh one. Each workload is written through the real trigger once, and cloned from then on. */
    static Backlog of(Build build, Workload workload, History history) throws Exception {
        Database loaded = build.bench()
                .shared(List.of("backlog", build.name(), workload, history), Database.class, () -> {
                    Database database = captured(build, workload, history);
                    workload.write(database);
                    // Autovacuum would otherwise do this in the midst of someone's trial.
                    return database.run("VACUUM ANALYZE");
                });
        return new Backlog(build, build.bench().copyOf(loaded));
    }

    /** An empty {@code items} that feeds {@code q}, with the default settings. */
    static Database captured(Build build) throws Exception {
        return captured(build, Inserts.NONE, History.DEFAULT);
    }

    private static Database captured(Build build, Workload workload, History history) throws Exception {
        Database database = workload.create(build.migrated()).run(history.createQueue());
        workload.tables().forEach(table -> database.run("SELECT rowpost.capture('q', '" + table + "')"));
        return database;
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

    /** The same, while the worker's memory is measured. */
    double drain(String sink, PeakMemory memory) throws Exception {
        Jar jar = build.jar().withFlag(memory.jvmFlag());
        return drained(jar.time(memory::watch, config(sink), "run", "--until-idle"));
    }

    /** The same, with all keys of the queue given as YAML. */
    double drainWith(String keys) throws Exception {
        return drained(build.jar().time(configWith(keys), "run", "--until-idle"));
    }

    private double drained(double seconds) throws Exception {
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
