package dev.rowpost.cli;

import dev.rowpost.monitor.Json;
import dev.rowpost.move.Uninstall;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "uninstall",
        description = "Removes Rowpost's triggers, grants and schema from the source. Stop the workers first.")
final class UninstallCommand extends Subcommand {
    @Option(names = "--force", description = "Also if events are undelivered, or your own objects use the schema.")
    private boolean force;

    @Mixin
    private final JsonOption json = new JsonOption();

    @Override
    int run(Context context) throws SQLException {
        Uninstall.Result result;
        try (SqlSession session = new SqlSession(context.connect())) {
            result = Uninstall.run(session, force);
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
            terminal.result(
                    result.removed()
                            ? "Rowpost is removed. The extension hstore stays, unless it was in schema rowpost."
                            : "Nothing was removed. Mend this, or add --force.");
            if (!result.revokes().isEmpty()) {
                terminal.result(
                        "This role can't revoke what the tables' owners granted for Rowpost. Run as those owners:");
                result.revokes().forEach(terminal::result);
            }
        }
        return result.removed() && result.revokes().isEmpty() ? Exit.OK : Exit.FOUND;
    }
}
