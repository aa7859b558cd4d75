package dev.rowpost.tools.bench;

import dev.rowpost.tools.Database;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The features of {@link Inputs} that run as commands. Each time includes the JVM's start. */
final class CommandLineTrials {
    private CommandLineTrials() {}

    static void toFile(InputRun run) throws Exception {
        Path file = run.build.bench().scratch().path("events.jsonl");
        Path config = config(run, run.backlog(), Backlog.fileSink(file));
        run.time("Command line: deliver to a file", () -> run.build.jar().time(config, "run", "--until-idle"));
        try (Stream<String> lines = Files.lines(file)) {
            Round.requireAll(run.events, lines.count());
        }
        Files.delete(file);
    }

    static void toCopy(InputRun run) throws Exception {
        fillCopy(run, "Command line: deliver to a postgres copy", run.backlog());
    }

    static void backfillAndVerify(InputRun run) throws Exception {
        Path config = fillCopy(run, "Command line: backfill", run.existingRows().run("SELECT rowpost.backfill('q')"));
        run.time("Command line: verify", () -> run.build.jar().time(config, "verify", "q"));
    }

    private static Path fillCopy(InputRun run, String title, Database source) throws Exception {
        Database copy = run.emptyCopy();
        Path config = config(run, source, Backlog.postgresSink(run.forClient(copy)));
        run.time(title, () -> run.build.jar().time(config, "run", "--until-idle"));
        if (!source.text(run.input.digest()).equals(copy.text(run.input.digest()))) {
            throw new IllegalStateException("The run doesn't count: the copy differs from the source");
        }
        return config;
    }

    private static Path config(InputRun run, Database source, String sink) throws Exception {
        return new Backlog(run.build, run.forClient(source)).config(sink);
    }
}
