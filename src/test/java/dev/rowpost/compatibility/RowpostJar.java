package dev.rowpost.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The released jar or this build's, run as a process. */
record RowpostJar(Path path, Scratch scratch) {
    private static final int NO_GIT_HISTORY = 4;

    /** A process, with the file that gets its stdout and stderr. */
    record Run(Child child, Path log) {
        int awaitExit() {
            return child.process().onExit().join().exitValue();
        }

        String output() {
            try {
                return Files.readString(log);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    static RowpostJar current(Scratch scratch) {
        return new RowpostJar(Path.of("target/rowpost.jar"), scratch);
    }

    /** Builds the jar on first use. Skips the calling test if the checkout has no git history. */
    static RowpostJar released(Scratch scratch) {
        Run build = launch(scratch, List.of("bash", "src/tools/scripts/build-released-jar"));
        assumeFalse(build.awaitExit() == NO_GIT_HISTORY, build::output);
        assertThat(build.awaitExit()).as(build.output()).isZero();
        return new RowpostJar(Path.of(build.output().strip()), scratch);
    }

    Run start(String... arguments) {
        List<String> command = new ArrayList<>(
                List.of(Child.JAVA, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", path.toString()));
        command.addAll(List.of(arguments));
        return launch(scratch, command);
    }

    /** Runs a command that must exit 0, and returns its output. */
    String succeed(String... arguments) {
        Run run = start(arguments);
        assertThat(run.awaitExit()).as(run::output).isZero();
        return run.output();
    }

    /** Starts {@code run} on this database with this configuration. */
    Run startWorker(String url, String yaml) {
        try {
            Path config = Files.writeString(scratch.path("rowpost.yaml"), yaml);
            return start("run", "--url", url, "--config", config.toString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Run launch(Scratch scratch, List<String> command) {
        Path log = scratch.path("output.log");
        return new Run(scratch.launch(command, log), log);
    }
}
