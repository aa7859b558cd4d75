package dev.rowpost.tools;

import dev.rowpost.tools.bench.BenchCommand;
import dev.rowpost.tools.crash.CrashCommand;
import dev.rowpost.tools.demo.DemoCommand;
import dev.rowpost.tools.lab.LabCommand;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The commands that only a checkout has. Their exit codes are the jar's. */
@Command(
        name = "rowpost",
        subcommands = {DemoCommand.class, LabCommand.class, BenchCommand.class, CrashCommand.class})
public final class Tools {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    private Tools() {}

    public static void main(String[] arguments) {
        // The tools break things on purpose, and a worker's warnings about that would tear their reports apart.
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "error");
        System.exit(commandLine().execute(arguments));
    }

    public static CommandLine commandLine() {
        return new CommandLine(new Tools()).setExecutionExceptionHandler((e, command, parsed) -> {
            if (e instanceof IllegalArgumentException && !(e instanceof NumberFormatException)) {
                command.getErr().println(e.getMessage());
                return 2;
            }
            e.printStackTrace(command.getErr());
            return 3;
        });
    }
}
