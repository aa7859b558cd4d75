package dev.rowpost.transform.jq;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.tools.peers.Installed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Runs many expressions in one process of the jq that is the reference. */
final class RealJq {
    /** The expression must give exactly one value for the input. */
    record Case(String expression, String input) {}

    private static final String REFUSED = "(jq doesn't compile it)";
    static final String CRASHED = "(jq crashes or hangs)";

    private static final int COMPILE_ERROR = 3;

    private final String program = Installed.require("jq", "1.6", new Installed.Version(1, 6)::equals);
    private final String later;
    private final Path folder;

    RealJq(Path folder) throws IOException {
        this.folder = folder;
        later = Files.readString(Generator.GRAMMAR.resolveSibling("later.jq"));
    }

    /** The printed result of each case. If the process fails, each half is tried by itself. */
    List<String> run(List<Case> cases) throws IOException, InterruptedException {
        // A function's size is limited, so each case gets its own.
        String source = cases.stream()
                .map(one -> "(def one: " + one.expression() + "; input | one)")
                .collect(Collectors.joining(",\n", later, ""));
        Path output = folder.resolve("output");
        ProcessBuilder builder = new ProcessBuilder(
                        program,
                        "-nc",
                        "-f",
                        Files.writeString(folder.resolve("source"), source).toString())
                .directory(folder.toFile())
                .redirectInput(Files.write(
                                folder.resolve("input"),
                                cases.stream().map(Case::input).toList())
                        .toFile())
                .redirectOutput(output.toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.environment().putAll(Map.of("TZ", "UTC", "LC_ALL", "C"));
        Process jq = builder.start();
        if (!jq.waitFor(5, TimeUnit.SECONDS)) {
            jq.destroyForcibly().waitFor();
        }
        if (jq.exitValue() == 0) {
            return new String(Files.readAllBytes(output), UTF_8).lines().toList();
        } else if (cases.size() == 1) {
            return List.of(jq.exitValue() == COMPILE_ERROR ? REFUSED : CRASHED);
        }
        List<String> results = new ArrayList<>(run(cases.subList(0, cases.size() / 2)));
        results.addAll(run(cases.subList(cases.size() / 2, cases.size())));
        return results;
    }
}
