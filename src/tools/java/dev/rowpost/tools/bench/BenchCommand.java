package dev.rowpost.tools.bench;

import dev.rowpost.tools.DurationOption;
import dev.rowpost.tools.Scratch;
import dev.rowpost.tools.Server;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** {@code ./rowpost bench}. */
@Command(name = "bench", description = "Measures Rowpost beside its peers.", sortOptions = false)
public final class BenchCommand implements Callable<Integer> {
    private static final JsonMapper JSON = new JsonMapper();

    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "SCENARIO", description = "What to run; all of them by default.")
    List<String> names = new ArrayList<>();

    @Option(names = "--list", description = "Name the scenarios.")
    boolean list;

    @Option(names = "--scale", description = "Multiplies every count of rows (default 1).")
    double scale = 1;

    @Option(names = "--repeats", description = "Measured runs after the warm-up (default 3).")
    int repeats = 3;

    @Option(
            names = "--duration",
            converter = DurationOption.class,
            description = "The length of each timed run, such as 10s.")
    @Nullable
    Duration duration;

    @Option(
            names = "--postgres",
            paramLabel = "BIN_DIR",
            description = "Use this PostgreSQL instead of the embedded one.")
    @Nullable
    Path postgres;

    @Option(
            names = "--jvm-flag",
            paramLabel = "FLAG",
            description = "A flag for Rowpost's processes, after -Xmx256m. Repeatable.")
    List<String> jvmFlags = new ArrayList<>();

    @Option(
            names = "--jar",
            paramLabel = "JAR",
            description = "Another Rowpost jar to measure beside this build. Repeatable.")
    List<Path> jars = new ArrayList<>();

    @Option(names = "--no-peers", description = "Measure only Rowpost's jars.")
    boolean noPeers;

    @Option(names = "--json", description = "Print a line of JSON for each scenario.")
    boolean json;

    @Option(names = "--save", paramLabel = "FILE", description = "Also append those lines to a file.")
    @Nullable
    Path save;

    @Option(
            names = "--from",
            paramLabel = "FILE",
            description = "Run nothing, and report saved results. Repeatable; a scenario's last result counts.")
    List<Path> from = new ArrayList<>();

    @Option(names = "--chart", paramLabel = "SVG", description = "Draw the results.")
    @Nullable
    Path chart;

    @Override
    public Integer call() throws IOException {
        if (list) {
            Scenarios.ALL.forEach(s -> spec.commandLine().getOut().printf("%-18s %s%n", s.name(), s.description()));
            return 0;
        }
        if (!(scale > 0 && scale <= 100) || repeats < 1) {
            throw new IllegalArgumentException("--scale must be above 0 and at most 100, and --repeats at least 1");
        }
        for (Path output : new Path[] {save, chart}) {
            if (output != null && !Files.isDirectory(output.toAbsolutePath().getParent())) {
                throw new IllegalArgumentException("The folder of " + output + " doesn't exist");
            }
        }
        for (Path jar : jars) {
            if (!isRowpostJar(jar)) {
                throw new IllegalArgumentException(
                        "--jar " + jar + " is not a runnable rowpost.jar; build one with mvn package");
            }
        }
        List<Scenario> chosen = names.isEmpty()
                ? Scenarios.ALL
                : names.stream().map(BenchCommand::scenario).toList();
        List<Result> results = from.isEmpty() ? measure(chosen) : read(chosen);
        if (chart != null) {
            Files.writeString(chart, Chart.draw(results));
        }
        return from.isEmpty() && results.size() < chosen.size() ? 3 : 0;
    }

    private static boolean isRowpostJar(Path path) {
        try (JarFile jar = new JarFile(path.toFile())) {
            Manifest manifest = jar.getManifest();
            return manifest != null
                    && String.valueOf(manifest.getMainAttributes().getValue("Main-Class"))
                            .startsWith("dev.rowpost.");
        } catch (IOException e) {
            return false;
        }
    }

    private static Scenario scenario(String name) {
        return Scenarios.ALL.stream()
                .filter(scenario -> scenario.name().equals(name))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException("There is no scenario " + name + "; see --list"));
    }

    private List<Result> measure(List<Scenario> chosen) {
        List<Result> results = new ArrayList<>();
        PrintWriter err = spec.commandLine().getErr();
        Path bin = postgres == null ? Server.embedded() : postgres;
        Bench.Lineup lineup = new Bench.Lineup(jars.stream().distinct().toList(), jvmFlags, !noPeers);
        List<Scenario> left = new ArrayList<>(chosen);
        // What a failed scenario leaves running would slow the next, so the rest get new servers.
        while (!left.isEmpty()) {
            try (Scratch scratch = new Scratch()) {
                Bench bench = new Bench(scratch, bin, new Bench.Sizes(scale, repeats, duration), lineup);
                try {
                    while (!left.isEmpty()) {
                        long start = System.nanoTime();
                        results.add(report(bench.run(left.get(0))));
                        err.printf("%s took %.0f s%n", left.remove(0).name(), (System.nanoTime() - start) / 1e9);
                    }
                } catch (Exception e) {
                    err.println(left.remove(0).name() + " failed, and has no result:");
                    e.printStackTrace(err);
                }
            }
        }
        return results;
    }

    private List<Result> read(List<Scenario> chosen) throws IOException {
        Map<String, Result> saved = new LinkedHashMap<>();
        for (Path file : from) {
            try {
                JSON.readerFor(Result.class).<Result>readValues(file).forEachRemaining(r -> saved.put(r.scenario(), r));
            } catch (JacksonException e) {
                throw new IllegalArgumentException(
                        file + " can't be read as saved results: " + e.getOriginalMessage(), e);
            }
        }
        List<Result> results = new ArrayList<>();
        for (Scenario scenario : chosen) {
            if (saved.containsKey(scenario.name())) {
                results.add(report(saved.get(scenario.name())));
            }
        }
        return results;
    }

    private Result report(Result result) throws IOException {
        String line = JSON.writeValueAsString(result);
        (json ? List.of(line) : result.lines()).forEach(spec.commandLine().getOut()::println);
        if (save != null) {
            Files.writeString(save, line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        }
        return result;
    }
}
