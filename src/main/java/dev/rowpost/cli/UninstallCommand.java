package dev.rowpost.cli;

import dev.rowpost.monitor.Json;
import dev.rowpost.move.MoveRemoval;
import dev.rowpost.move.Uninstall;
import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "uninstall",
        description = "Removes Rowpost's triggers, grants and schema from the source. Stop the workers first.")
final class UninstallCommand extends Subcommand {
    @Option(names = "--force", description = "Also if events are undelivered, or your own objects use the schema.")
    private boolean force;

    @Option(
            names = "--to",
            paramLabel = "URL",
            description = "The target of a move. Gives the move up, and removes Rowpost's own objects there too.")
    private @Nullable String to;

    @Mixin
    private final JsonOption json = new JsonOption();

    @Override
    int run(Context context) throws SQLException {
        Uninstall.Result result;
        List<String> done = List.of(Uninstall.REMOVED);
        if (to == null) {
            try (SqlSession session = new SqlSession(context.connect())) {
                result = Uninstall.run(session, force);
            }
        } else {
            MoveRemoval.Result both =
                    MoveRemoval.run(context.sourceUrl(), PostgresUrl.parse("--to", to, context.environment()), force);
            result = both.source();
            done = both.lines();
        }
        Terminal terminal = context.terminal();
        if (json.wanted()) {
            terminal.json(Json.object()
                    .with("removed", result.removed())
                    .with("obstacles", result.obstacles())
                    .with("revokes", result.revokes()));
        } else {
            result.obstacles()
                    .forEach(obstacle -> terminal.result((result.removed() ? "Forced: " : "Problem: ") + obstacle));
            if (result.removed()) {
                done.forEach(terminal::result);
            } else {
                terminal.result("Nothing was removed. Mend this, or add --force."
                        + (to == null ? " To give up a move, add --to with its target." : ""));
            }
            if (!result.revokes().isEmpty()) {
                terminal.result(
                        "This role can't revoke what the tables' owners granted for Rowpost. Run as those owners:");
                result.revokes().forEach(terminal::result);
            }
        }
        return result.removed() && result.revokes().isEmpty() ? Exit.OK : Exit.FOUND;
    }
}
