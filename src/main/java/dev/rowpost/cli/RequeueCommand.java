package dev.rowpost.cli;

import dev.rowpost.monitor.Json;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "requeue",
        description = "Makes failed and retrying events pending again, with what is held behind them.")
final class RequeueCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "QUEUE", description = "The queue.")
    private String queue = "";

    @Parameters(index = "1..*", paramLabel = "ID", description = "Ids from rowpost.events. Default: all.")
    private List<Long> ids = new ArrayList<>();

    @Option(names = "--route", paramLabel = "ROUTE", description = "Only those of this route.")
    private @Nullable String route;

    @Mixin
    private final JsonOption json = new JsonOption();

    @Override
    int run(Context context) throws SQLException {
        String sql =
                "SELECT rowpost.requeue(?" + (ids.isEmpty() ? "" : ", ?") + (route == null ? ")" : ", route => ?)");
        List<Object> arguments = new ArrayList<>(List.of(queue));
        if (!ids.isEmpty()) {
            arguments.add(ids.toArray(Long[]::new));
        }
        if (route != null) {
            arguments.add(route);
        }
        long count;
        List<String> warnings;
        try (SqlSession session = new SqlSession(context.connect())) {
            count = session.queryAndCommit(sql, arguments, row -> row.getLong(1))
                    .get(0);
            warnings = session.lastWarnings();
        }
        warnings.forEach(context.terminal()::note);
        if (json.wanted()) {
            context.terminal().json(Json.object().with("queue", queue).with("requeued", count));
        } else {
            context.terminal().result("Requeued " + Terminal.count(count, "event") + " in " + queue + ".");
        }
        return Exit.OK;
    }
}
