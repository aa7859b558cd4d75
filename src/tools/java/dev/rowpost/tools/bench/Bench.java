package dev.rowpost.tools.bench;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Jar;
import dev.rowpost.tools.Scratch;
import dev.rowpost.tools.Server;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a scenario works with: the servers, the jars, the sizes, and the place for its figures. */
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

    /** Who runs: this checkout's jar, these other Rowpost jars, and perhaps the peers. */
    record Lineup(List<Path> otherJars, List<String> jvmFlags, boolean peers) {}

    private final Scratch scratch;
    private final Path bin;
    private final Sizes sizes;
    private final Server source;
    private final List<Build> builds = new ArrayList<>();
    private final boolean peers;
    private final Map<Object, Object> shared = new HashMap<>();
    private final Map<Metric, Map<String, List<Double>>> figures = new LinkedHashMap<>();
    private final Map<String, String> skipped = new LinkedHashMap<>();

    Bench(Scratch scratch, Path bin, Sizes sizes, Lineup lineup) {
        this.scratch = scratch;
        this.bin = bin;
        this.sizes = sizes;
        peers = lineup.peers();
        List<String> flags =
                Stream.concat(Stream.of("-Xmx256m"), lineup.jvmFlags().stream()).toList();
        builds.add(new Build(this, "Rowpost", new Jar(scratch, flags)));
        for (Path other : lineup.otherJars()) {
            builds.add(new Build(this, other.toString(), new Jar(other, scratch, flags)));
        }
        source = new Server(scratch, bin, SETTINGS);
    }

    public Scratch scratch() {
        return scratch;
    }

    /** This checkout's jar, and then any others. */
    public List<Build> builds() {
        return builds;
    }

    /** False with {@code --no-peers}. */
    boolean hasPeers() {
        return peers;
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
        return copyBefore(Inserts.NONE);
    }

    /** The workload's tables on a second server, as they are before its changes. */
    Database copyBefore(Workload workload) throws Exception {
        return workload.create(target().createDatabase()).run("CHECKPOINT");
    }

    /** A database with no tables on that server. */
    Database emptyDatabase() throws Exception {
        return target().createDatabase().run("CHECKPOINT");
    }

    private Server target() throws Exception {
        return shared("target", Server.class, () -> new Server(scratch, bin, SETTINGS));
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

    /** Clones a database by its files, which is much quicker than loading it again. It ends with a checkpoint. */
    public Database copyOf(Database template) {
        boolean hasStrategies = source.postgres().number("SHOW server_version_num") >= 150_000;
        return source.createDatabase("TEMPLATE " + template.name() + (hasStrategies ? " STRATEGY FILE_COPY" : ""));
    }

    /** Compares a trial of each build with these peers. */
    public void compare(Function<Build, Contestant.Trial> trial, Contestant... others) throws Exception {
        List<Contestant> contestants = new ArrayList<>();
        builds.forEach(build -> contestants.add(new Contestant(build.name(), trial.apply(build))));
        if (peers) {
            contestants.addAll(List.of(others));
        }
        compare(contestants);
    }

    /**
     * Warms each up, and then runs them in turn, so that a slow minute of the machine affects all alike. Every second
     * repeat is in reverse order, so that none is always first.
     */
    public void compare(List<Contestant> contestants) throws Exception {
        List<Contestant> order = new ArrayList<>(contestants);
        order.removeIf(contestant -> skipped.containsKey(contestant.name()));
        for (int repeat = 0; repeat <= sizes.repeats(); repeat++) {
            if (repeat > 1) {
                Collections.reverse(order);
            }
            for (Contestant contestant : order) {
                run(contestant, repeat == 0);
            }
        }
    }

    /** Warms up and repeats one contestant that must have the machine to itself. */
    void measureAlone(Contestant contestant) throws Exception {
        compare(List.of(contestant));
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
