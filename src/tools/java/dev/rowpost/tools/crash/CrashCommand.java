package dev.rowpost.tools.crash;

import dev.rowpost.tools.DurationOption;
import dev.rowpost.tools.Scratch;
import dev.rowpost.tools.Server;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code ./rowpost crash-test}. */
@Command(name = "crash-test", description = "Checks the promises while everything fails.", sortOptions = false)
public final class CrashCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Option(names = "--seed", description = "Picks the faults and the writes (default: a new one).")
    long seed = new Random().nextInt(1_000_000);

    @Option(
            names = "--duration",
            converter = DurationOption.class,
            description = "How long faults go on, up to 1h (default 1m).")
    Duration duration = Duration.ofMinutes(1);

    @Option(names = "--rate", description = "The most events a second from bulk statements (default 7500).")
    int rate = 7500;

    @Option(names = "--rows", description = "Rows that are there before capture, for backfills (default 10000).")
    int rows = 10_000;

    @Option(names = "--faults", description = "The faults to aim for in a minute (default 110).")
    int faults = 110;

    @Option(
            names = "--sinks",
            split = ",",
            paramLabel = "SINK",
            description =
                    "Sinks to add, each with a server of its own: kafka, opensearch, clickhouse, rabbitmq, nats, redis_stream, redis_cache (default: none).")
    List<String> sinks = new ArrayList<>();

    @Option(
            names = "--postgres",
            paramLabel = "BIN_DIR",
            description = "Use this PostgreSQL instead of the embedded one, which has no pg_dump.")
    @Nullable
    Path postgres;

    @Override
    public Integer call() throws Exception {
        if (rate < 0 || faults < 1 || faults > 6000 || duration.toSeconds() < 5 || duration.toSeconds() > 3600) {
            throw new IllegalArgumentException(
                    "--rate must be at least 0, --faults from 1 to 6000, and --duration from 5s to 1h");
        }
        if (rows < 2000 || rows > 2_000_000) {
            throw new IllegalArgumentException("--rows must be from 2000 to 2000000");
        }
        Set<AddedSink> added = sinks.stream().map(AddedSink::named).collect(Collectors.toSet());
        PrintWriter out = spec.commandLine().getOut();
        PrintWriter err = spec.commandLine().getErr();
        out.printf("Seed %d, for %d s.%n", seed, duration.toSeconds());
        try (Scratch scratch = new Scratch()) {
            Rig rig = new Rig(scratch, postgres == null ? Server.embedded() : postgres, rows, added);
            boolean passed = false;
            try {
                CrashTest test = new CrashTest(rig, seed);
                if (!test.dumper.isInstalled()) {
                    err.println(test.dumper.summary());
                }
                test.run(duration, rate, faults, err);
                passed = new Report(rig, out).print(test, new Random(seed));
            } finally {
                if (!passed) {
                    err.println("The logs, the file and both data folders are in " + scratch.keepFiles());
                }
            }
            return passed ? 0 : 1;
        }
    }
}
