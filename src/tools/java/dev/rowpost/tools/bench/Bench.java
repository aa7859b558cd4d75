package dev.rowpost.tools.bench;

import dev.rowpost.schema.Migrator;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Jar;
import dev.rowpost.tools.Scratch;
import dev.rowpost.tools.Server;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a scenario works with: the servers, the jar, the sizes, and the place for its figures. */
public final class Bench {
    /** One set for every server. */
    private static final String[] SETTINGS = {
        "fsync=on",
        "synchronous_commit=on",
        "shared_buffers=1GB",
        "max_wal_size=8GB",
        "checkpoint_timeout=15min",
        "max_connections=400",
        "max_replication_slots=30",
        "wal_retrieve_retry_interval=50ms"
    };

    record Sizes(double scale, int repeats, @Nullable Duration duration) {}

    private final Scratch scratch;
    private final Path bin;
    private final Sizes sizes;
    private final Server source;
    private final Jar jar;
    private final Map<Object, Object> shared = new HashMap<>();
    private final Map<Metric, Map<String, List<Double>>> figures = new LinkedHashMap<>();
    private final Map<String, String> skipped = new LinkedHashMap<>();

    Bench(Scratch scratch, Path bin, Sizes sizes, List<String> jvmFlags) {
        this.scratch = scratch;
        this.bin = bin;
        this.sizes = sizes;
        jar = new Jar(
                scratch, Stream.concat(Stream.of("-Xmx256m"), jvmFlags.stream()).toList());
        source = new Server(scratch, bin, SETTINGS);
    }

    public Scratch scratch() {
        return scratch;
    }

    /** The jar, with {@code -Xmx256m}. */
    public Jar jar() {
        return jar;
    }

    public Server source() {
        return source;
    }

    /** The source for readers of the WAL. Their slots keep WAL from being recycled, which would slow the others. */
    Server publisher() throws Exception {
        return shared(
                "publisher",
                Server.class,
                () -> new Server(
                        scratch,
                        bin,
                        Stream.concat(Stream.of(SETTINGS), Stream.of("wal_level=logical"))
                                .toArray(String[]::new)));
    }

    /** An empty {@code items} on a second server. */
    Database emptyCopy() throws Exception {
        Server target = shared("target", Server.class, () -> new Server(scratch, bin, SETTINGS));
        return target.createDatabase().run(Rows.TABLE).run("CHECKPOINT");
    }

    /** A full-size count, times {@code --scale}. */
    public int scaled(int count) {
        return (int) Math.max(10, Math.round(count * sizes.scale()));
    }

    /** {@code --duration}, or else the scenario's own. */
    Duration duration(Duration usual) {
        return sizes.duration() == null ? usual : sizes.duration();
    }

    /** Makes something costly once, for all scenarios. */
    public <T> T shared(Object key, Class<T> type, Callable<T> maker) throws Exception {
        if (!shared.containsKey(key)) {
            shared.put(key, maker.call());
        }
        return type.cast(shared.get(key));
    }

    /** A new database with Rowpost's schema and no queue. */
    public Database migrated() throws Exception {
        return copyOf(shared("migrated", Database.class, () -> {
            Database database = source.createDatabase();
            Migrator.migrate(database.dataSource());
            return database;
        }));
    }

    /** Clones a database by its files, which is much quicker than loading it again. It ends with a checkpoint. */
    public Database copyOf(Database template) {
        boolean hasStrategies = source.postgres().number("SHOW server_version_num") >= 150_000;
        return source.createDatabase("TEMPLATE " + template.name() + (hasStrategies ? " STRATEGY FILE_COPY" : ""));
    }

    /** Warms each up, and then runs them in turn, so that a slow minute of the machine hits all alike. */
    public void compare(Contestant... contestants) throws Exception {
        for (int repeat = 0; repeat <= sizes.repeats(); repeat++) {
            for (Contestant contestant : contestants) {
                if (!skipped.containsKey(contestant.name())) {
                    run(contestant, repeat == 0);
                }
            }
        }
    }

    /** Runs a trial that takes its own samples over a long time. */
    void once(Contestant contestant) throws Exception {
        run(contestant, false);
    }

    /** Shows a contestant as skipped, and leaves it out of {@link #compare}. */
    public void skip(String contestant, String reason) {
        skipped.put(contestant, reason);
    }

    private void run(Contestant contestant, boolean warmUp) throws Exception {
        contestant
                .trial()
                .run(new Round(
                        warmUp,
                        (metric, value) -> figures.computeIfAbsent(metric, m -> new LinkedHashMap<>())
                                .computeIfAbsent(contestant.name(), name -> new ArrayList<>())
                                .add(value)));
    }

    Result run(Scenario scenario) throws Exception {
        figures.clear();
        skipped.clear();
        scenario.body().run(this);
        List<Result.Measure> measures = new ArrayList<>();
        figures.forEach((metric, byName) -> measures.add(new Result.Measure(
                metric,
                byName.entrySet().stream()
                        .map(entry -> Result.Series.of(entry.getKey(), entry.getValue()))
                        .toList())));
        String setting = "PostgreSQL %s, Java %s, %d cores, scale %s"
                .formatted(
                        source.postgres().text("SELECT split_part(current_setting('server_version'), ' ', 1)"),
                        System.getProperty("java.version"),
                        Runtime.getRuntime().availableProcessors(),
                        sizes.scale());
        return new Result(scenario.name(), setting, measures, new LinkedHashMap<>(skipped));
    }
}
