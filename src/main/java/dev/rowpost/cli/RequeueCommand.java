package dev.rowpost.cli;

import dev.rowpost.monitor.Json;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "requeue",
        description = "Makes failed and retrying events pending again, with what is held behind them.")
final class RequeueCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "QUEUE", description = "The queue.")
    private String queue = "";

    @Parameters(index = "1..*", paramLabel = "ID", description = "Ids from rowpost.events. Default: all.")
    private List<Long> ids = new ArrayList<>();

    @Mixin
    private final JsonOption json = new JsonOption();

    @Override
    int run(Context context) throws SQLException {
        long count;
        try (Connection connection = context.connect()) {
            count = Transactions.readCommitted(connection, () -> requeue(connection));
        }
        if (json.wanted()) {
            context.terminal().json(Json.object().with("queue", queue).with("requeued", count));
        } else {
            context.terminal().result("Requeued " + Terminal.count(count, "event") + " in " + queue + ".");
        }
        return Exit.OK;
    }

    private long requeue(Connection connection) throws SQLException {
        try (PreparedStatement call = connection.prepareStatement(
                ids.isEmpty() ? "SELECT rowpost.requeue(?)" : "SELECT rowpost.requeue(?, ?)")) {
            call.setString(1, queue);
            if (!ids.isEmpty()) {
                call.setArray(2, connection.createArrayOf("bigint", ids.toArray(Long[]::new)));
            }
            try (ResultSet row = call.executeQuery()) {
                row.next();
                return row.getLong(1);
            }
        }
    }
}
