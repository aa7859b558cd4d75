package dev.rowpost.cli;

import dev.rowpost.schema.SchemaVersion;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ScopeType;

/** The entry point of {@code rowpost.jar}. */
@Command(
        name = "rowpost",
        description = "Delivers a PostgreSQL database's committed changes, from queues that triggers feed.",
        scope = ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        synopsisSubcommandLabel = "COMMAND",
        usageHelpWidth = 100,
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {
            "0:Fine.",
            "1:It found differences or problems.",
            "2:Bad usage or configuration.",
            "3:It couldn't finish."
        })
public final class Main {
    private static final List<Class<? extends Subcommand>> COMMANDS = List.of(
            MigrateCommand.class,
            RunCommand.class,
            StatusCommand.class,
            DoctorCommand.class,
            RequeueCommand.class,
            BackfillCommand.class,
            ReplayCommand.class,
            PreviewCommand.class,
            VerifyCommand.class,
            MoveCommand.class,
            CutoverCommand.class,
            UninstallCommand.class,
            CompletionCommand.class);

    @Mixin
    private final Context context;

    private Main(Context context) {
        this.context = context;
    }

    // Only Java 22 to 24 give a console without a terminal, and Java 17 has no other way to ask.
    @SuppressWarnings("SystemConsoleNull")
    public static void main(String[] arguments) {
        Logging.configure(System.getenv());
        // No option has such a type, and picocli would load them all.
        System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
        System.setOut(new PrintStream(new FileOutputStream(FileDescriptor.out), true, StandardCharsets.UTF_8));
        Shutdown shutdown = new Shutdown();
        shutdown.install();
        int code = Exit.UNFINISHED;
        try {
            Terminal terminal = new Terminal(System.out, System.err, System.console() != null);
            code = execute(new Context(System.getenv(), terminal, shutdown), arguments);
        } catch (RuntimeException | Error e) {
            System.err.println("rowpost: " + e);
        } finally {
            shutdown.exit(code);
        }
    }

    /** Runs a command and returns its exit code. */
    static int execute(Context context, String... arguments) {
        Terminal terminal = context.terminal();
        ErrorReporter errors = new ErrorReporter(terminal, List.of(arguments), Logging.isDebug(context.environment()));
        if (String.join("", arguments).indexOf('\uFFFD') >= 0) {
            return errors.report(Exit.MISTAKE, "this locale can't decode an argument; run with LC_ALL=C.UTF-8");
        }
        CommandLine commandLine = parser(context, arguments.length == 0 ? "" : arguments[0])
                .setExpandAtFiles(false)
                .setExecutionStrategy(Main::runKnownCommand)
                .setOut(new PrintWriter(terminal.out(), true, StandardCharsets.UTF_8))
                .setErr(new PrintWriter(terminal.err(), true, StandardCharsets.UTF_8))
                .setParameterExceptionHandler((e, given) -> errors.badUsage(e))
                .setExecutionExceptionHandler((e, command, parsed) -> errors.failed(e));
        if (arguments.length == 0) {
            commandLine.usage(commandLine.getErr());
            return Exit.MISTAKE;
        }
        try {
            int code = commandLine.execute(arguments);
            return terminal.out().checkError()
                    ? errors.report(Exit.UNFINISHED, "the result could not be written; check where stdout leads")
                    : code;
        } catch (VirtualMachineError | LinkageError e) {
            return errors.failed(e);
        }
    }

    /** Has only the command of this name, or all if there is none. Reading all their annotations slows every start. */
    static CommandLine parser(Context context, String name) {
        CommandLine parser = new CommandLine(new Main(context));
        for (Class<? extends Subcommand> command : COMMANDS) {
            if (command.getAnnotation(Command.class).name().equals(name)) {
                return parser.addSubcommand(command);
            }
        }
        COMMANDS.forEach(parser::addSubcommand);
        return parser;
    }

    /** With {@code --help} or {@code --version}, picocli overlooks a word that it doesn't know. */
    private static int runKnownCommand(CommandLine.ParseResult parsed) {
        if (!parsed.unmatched().isEmpty()) {
            throw new CommandLine.UnmatchedArgumentException(
                    parsed.commandSpec().commandLine(), parsed.unmatched());
        }
        return new CommandLine.RunLast().execute(parsed);
    }

    Context context() {
        return context;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String release =
                    Objects.requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "unpackaged");
            return new String[] {"rowpost " + release + " (schema version " + SchemaVersion.CURRENT + ")"};
        }
    }
}
