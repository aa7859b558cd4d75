package dev.rowpost.cli;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Options;
import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.verify.QueueCopy;
import dev.rowpost.verify.QueueCopy.Mode;
import dev.rowpost.verify.TablePair;
import dev.rowpost.verify.VerifyOptions;
import dev.rowpost.worker.Assignment;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "verify",
        customSynopsis = {
            "rowpost verify QUEUE [TABLE] [--repair [--keep-extra]] [OPTIONS]",
            "       rowpost verify --table TABLE --against URL [OPTIONS]"
        },
        description = "Compares a queue's copy, or a table in another database, with the source, value by value.")
final class VerifyCommand extends Subcommand {
    private static final Duration QUEUE_WAIT = Duration.ofSeconds(10);
    private static final Duration AGAINST_WAIT = Duration.ofSeconds(2);
    private static final int MAX_EXAMPLES = 100_000;

    @Parameters(index = "0", arity = "0..1", paramLabel = "QUEUE", description = "A queue with a copy sink.")
    private @Nullable String queue;

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "TABLE",
            description = "One captured table, as SQL names it. Default: all.")
    private @Nullable String capturedTable;

    @Option(names = "--repair", description = "Queue an event for each wrong row, and compare again once delivered.")
    private boolean repair;

    @Option(names = "--keep-extra", description = "Make --repair delete nothing.")
    private boolean keepExtra;

    @Option(names = "--table", paramLabel = "TABLE", description = "The source's table, as SQL names it.")
    private @Nullable String table;

    @Option(
            names = "--against",
            paramLabel = "URL",
            description = "The database that holds the copy. Both are only read, and neither needs Rowpost.")
    private @Nullable String against;

    @Option(names = "--against-table", paramLabel = "TABLE", description = "The copy. Default: the same name.")
    private @Nullable String againstTable;

    @Option(
            names = "--key",
            split = ",",
            paramLabel = "COLUMN",
            description = "With --against: the unique columns to pair rows by. Default: the primary key.")
    private List<String> key = new ArrayList<>();

    @Option(
            names = "--except-columns",
            split = ",",
            paramLabel = "COLUMN",
            description = "With --against: columns not to compare.")
    private List<String> exceptColumns = new ArrayList<>();

    @Option(
            names = "--wait",
            paramLabel = "DURATION",
            description = "How long to wait for a queue that isn't moving (default: 10s). With --against, how long a"
                    + " difference must last (default: 2s); set it above the copy's lag.")
    private @Nullable String wait;

    @Option(names = "--limit", paramLabel = "N", description = "How many keys of each kind to list. Default: 20.")
    private int limit = 20;

    @Mixin
    private final JsonOption json = new JsonOption();

    @Override
    int run(Context context) throws SQLException, InterruptedException {
        refuseIf(limit < 0 || limit > MAX_EXAMPLES, "--limit must be from 0 to " + MAX_EXAMPLES);
        VerifyReport report = new VerifyReport(context.terminal(), json.wanted());
        if (against != null) {
            return report.print(pair(context, against).compare(options(context, AGAINST_WAIT)));
        }
        if (queue == null) {
            throw new ConfigurationException(
                    "name a queue, or give --table and --against; see `rowpost verify --help`");
        }
        refuseIf(
                againstTable != null || !key.isEmpty() || !exceptColumns.isEmpty(),
                "--against-table, --key and --except-columns go with --against; a queue has its capture's");
        refuseIf(keepExtra && !repair, "--keep-extra goes with --repair; without that nothing is deleted");
        refuseIf(table != null && capturedTable != null, "the table is named twice; give TABLE or --table");
        VerifyOptions options = options(context, QUEUE_WAIT);
        Mode mode = keepExtra ? Mode.REPAIR_KEEPING_EXTRA : repair ? Mode.REPAIR : Mode.REPORT;
        List<Assignment> assignments = Assignments.read(context.configuration(), List.of(queue));
        try {
            Assignment assignment = assignments.get(0);
            QueueCopy copy = new QueueCopy(
                    context.sourceUrl().dataSource(),
                    queue,
                    assignment.sink(),
                    assignment.settings().quoteBigNumbers());
            context.connect().close();
            List<QueueCopy.Result> results = copy.verify(table == null ? capturedTable : table, mode, options);
            return report.print(queue, mode, results, copy.flaws(results));
        } finally {
            Assignments.close(assignments);
        }
    }

    private TablePair pair(Context context, String url) {
        refuseIf(queue != null, "--against takes no queue; name the table with --table");
        refuseIf(repair || keepExtra, "--against only reads; to repair, capture the table and verify its queue");
        if (table == null) {
            throw new ConfigurationException("--against needs --table, the source's table to compare");
        }
        return new TablePair(
                context.sourceUrl(),
                table,
                PostgresUrl.parse("--against", url, context.environment()),
                againstTable,
                key,
                exceptColumns);
    }

    private VerifyOptions options(Context context, Duration usual) {
        Duration maxWait = Optional.ofNullable(wait)
                .flatMap(text -> text.matches("0(ms|s)?")
                        ? Optional.of(Duration.ZERO)
                        : new Options("", Map.of("--wait", text)).duration("--wait"))
                .orElse(usual);
        return new VerifyOptions(maxWait, limit, task -> Progress.startComparison(context.terminal(), task));
    }

    private static void refuseIf(boolean wrong, String message) {
        if (wrong) {
            throw new ConfigurationException(message);
        }
    }
}
