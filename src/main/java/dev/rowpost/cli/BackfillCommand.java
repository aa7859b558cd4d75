package dev.rowpost.cli;

import dev.rowpost.monitor.BackfillStatus;
import dev.rowpost.monitor.Json;
import dev.rowpost.monitor.Views;
import dev.rowpost.postgres.SqlSession;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "backfill",
        description = "Asks the workers to send a queue's existing rows, and waits until they have.")
final class BackfillCommand extends Subcommand {
    private static final Duration POLL = Duration.ofMillis(250);

    @Parameters(index = "0", paramLabel = "QUEUE", description = "The queue.")
    private String queue = "";

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "TABLE",
            description = "One captured table, as SQL names it. Default: all.")
    private @Nullable String table;

    @Option(
            names = "--filter",
            paramLabel = "CONDITION",
            description = "Only the rows that meet it, such as \"tenant = 7\".")
    private @Nullable String filter;

    @Option(names = "--no-wait", description = "Return once the backfill is asked for.")
    private boolean noWait;

    @Mixin
    private final JsonOption json = new JsonOption();

    @Override
    int run(Context context) throws SQLException, InterruptedException {
        Terminal terminal = context.terminal();
        List<BackfillStatus> backfills;
        try (Connection connection = context.connect()) {
            List<Long> ids = new SqlSession(connection)
                    .queryAndCommit(
                            "SELECT * FROM rowpost.backfill(?, ?::regclass, ?::text)",
                            Arrays.asList(queue, table, filter),
                            row -> row.getLong(1));
            backfills = noWait ? read(connection, ids) : follow(connection, ids, terminal);
        }
        if (json.wanted()) {
            terminal.json(Json.object()
                    .with(
                            "backfills",
                            backfills.stream().map(BackfillStatus::toJson).toList()));
        } else {
            StatusTables.backfills(backfills).print(terminal);
        }
        return noWait || backfills.stream().allMatch(BackfillStatus::isDone) ? Exit.OK : Exit.UNFINISHED;
    }

    private List<BackfillStatus> follow(Connection connection, List<Long> ids, Terminal terminal)
            throws SQLException, InterruptedException {
        StallWarning stall = new StallWarning(terminal, "backfill");
        try (Progress progress = Progress.start(terminal, "Backfill")) {
            while (true) {
                List<BackfillStatus> backfills = read(connection, ids);
                long sent =
                        backfills.stream().mapToLong(BackfillStatus::rowsSent).sum();
                progress.update(
                        sent,
                        backfills.stream()
                                .mapToLong(BackfillStatus::rowsExpected)
                                .sum());
                if (backfills.stream().noneMatch(BackfillStatus::isRunning)) {
                    return backfills;
                }
                stall.update(sent);
                Thread.sleep(POLL.toMillis());
            }
        }
    }

    private List<BackfillStatus> read(Connection connection, List<Long> ids) throws SQLException {
        List<BackfillStatus> backfills = new Views(connection)
                .backfills().stream().filter(each -> ids.contains(each.id())).toList();
        if (backfills.size() < ids.size()) {
            throw new IllegalStateException("the backfill is gone from rowpost.backfills; was " + queue + " dropped?");
        }
        return backfills;
    }
}
