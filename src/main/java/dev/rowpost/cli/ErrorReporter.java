package dev.rowpost.cli;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.postgres.PostgresErrors;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns whatever ends a command into one line and an exit code. */
record ErrorReporter(Terminal terminal, List<String> arguments, boolean debug) {
    /** Bad values, names and rights, a read-only server, and what Rowpost's functions raise when they refuse. */
    private static final Pattern REFUSED = Pattern.compile("(0A|22|2B|3F|42|P0)...|25006|55000");

    private static final Pattern PLAIN_WORD = Pattern.compile("-{0,2}[\\w.-]{1,40}");

    int badUsage(ParameterException e) {
        CommandLine command = e.getCommandLine();
        String problem = e instanceof UnmatchedArgumentException unmatched ? unmatched(unmatched) : e.getMessage();
        return report(
                Exit.MISTAKE, problem + "; see `" + command.getCommandSpec().qualifiedName() + " --help`");
    }

    int failed(Throwable e) {
        if (debug) {
            e.printStackTrace(terminal.err());
        }
        if (e instanceof ConfigurationException) {
            return report(Exit.MISTAKE, String.valueOf(e.getMessage()));
        }
        if (e instanceof SinkUnavailableException) {
            return report(Exit.UNFINISHED, "the sink is unavailable: " + e.getMessage());
        }
        Optional<String> mistake = PostgresErrors.mistake(e);
        if (mistake.isPresent()) {
            return report(Exit.MISTAKE, mistake.get());
        }
        String message = PostgresErrors.message(e).replaceFirst("\\.$", "");
        if (PostgresErrors.isConnectionLoss(e)) {
            return report(
                    Exit.UNFINISHED,
                    "no connection to PostgreSQL: " + message.replaceFirst("\\. Check that the hostname.*", "")
                            + "; check that it is up, and the URL's host and port");
        }
        if (message.matches("permission denied for (function|view) \\w+")) {
            return report(
                    Exit.MISTAKE,
                    message + "; the schema's owner can give this role a higher level, as in"
                            + " SELECT rowpost.grant_access('ROLE', 'operator')");
        }
        if (REFUSED.matcher(PostgresErrors.state(e)).matches()) {
            return report(Exit.MISTAKE, message);
        }
        if (e instanceof OutOfMemoryError) {
            return report(Exit.UNFINISHED, "out of memory; raise -Xmx, or lower batch_bytes");
        }
        boolean explained =
                e instanceof IllegalStateException || PostgresErrors.find(e).isPresent();
        return report(Exit.UNFINISHED, explained ? message : e + "; ROWPOST_LOG=debug shows where");
    }

    int report(int exitCode, String line) {
        String safe = line;
        // A URL in the wrong place would otherwise come back as an unknown queue, file or number.
        for (String argument : arguments) {
            if (argument.matches("(?is).*(://|password=).*")) {
                safe = safe.replace(argument.replaceFirst("^--[\\w-]+=", ""), "<URL>");
            }
        }
        terminal.note("rowpost: " + safe);
        return exitCode;
    }

    /** Names only the first, since what follows a misspelt option may be its secret value. */
    private static String unmatched(UnmatchedArgumentException e) {
        String first = e.getUnmatched().get(0);
        String word = first.startsWith("-") ? first.split("=", 2)[0] : first;
        if (!PLAIN_WORD.matcher(word).matches()) {
            return "there is an argument too many; a URL goes after --url, and a file after --config";
        }
        String kind = e.isUnknownOption()
                ? "unknown option "
                : e.getCommandLine().getParent() == null ? "unknown command " : "unexpected argument ";
        return kind
                + word
                + e.getSuggestions().stream()
                        .findFirst()
                        .map(guess -> " (did you mean " + guess + "?)")
                        .orElse("");
    }
}
