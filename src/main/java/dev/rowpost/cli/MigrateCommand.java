package dev.rowpost.cli;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.monitor.Json;
import dev.rowpost.schema.Migrator;
import dev.rowpost.schema.PrintedScript;
import dev.rowpost.schema.SchemaVersion;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "migrate", description = "Installs or upgrades schema rowpost, then applies your capture scripts.")
final class MigrateCommand extends Subcommand {
    @Option(
            names = "--locations",
            paramLabel = "DIR",
            description = "A folder of your own Flyway scripts, such as V1__capture_products.sql. May be repeated.")
    private List<Path> locations = new ArrayList<>();

    @Option(names = "--print", description = "Print the schema as one SQL script, without connecting.")
    private boolean print;

    @Option(
            names = "--from",
            paramLabel = "VERSION",
            description = "With --print: the installed version to upgrade from. Default: 0, for none.")
    private @Nullable Integer from;

    @Mixin
    private final JsonOption json = new JsonOption();

    @Override
    int run(Context context) {
        if (print) {
            if (!locations.isEmpty() || json.wanted()) {
                throw new ConfigurationException("--print gives Rowpost's own SQL only; remove --locations and --json");
            }
            context.terminal().out().print(PrintedScript.from(from == null ? 0 : from));
            return Exit.OK;
        }
        if (from != null) {
            throw new ConfigurationException("--from goes with --print; migrate itself finds the installed version");
        }
        for (Path folder : locations) {
            if (!Files.isDirectory(folder) || !Files.isReadable(folder)) {
                throw new ConfigurationException(
                        "--locations " + folder + " is not a readable folder; give the folder that holds the scripts");
            }
        }
        migrate(new Migrator(context.sourceUrl().dataSource()), context.terminal());
        return Exit.OK;
    }

    private void migrate(Migrator migrator, Terminal terminal) {
        Migrator.Result result = migrator.upgrade();
        say(terminal, describe(result));
        List<String> scripts = new ArrayList<>();
        if (!locations.isEmpty()) {
            migrator.applyScripts(locations, script -> {
                scripts.add(script);
                say(terminal, "Applied " + script + ".");
            });
            if (scripts.isEmpty()) {
                say(terminal, "--locations holds no new script.");
            }
        }
        if (json.wanted()) {
            terminal.json(Json.object()
                    .with("version_before", result.before())
                    .with("version", result.after())
                    .with("scripts", scripts));
        }
    }

    private void say(Terminal terminal, String line) {
        if (!json.wanted()) {
            terminal.result(line);
        }
    }

    private static String describe(Migrator.Result result) {
        if (result.before() > SchemaVersion.CURRENT) {
            return "Schema rowpost is at version " + result.before() + ", from a later release, and was left alone.";
        }
        if (result.before() == 0) {
            return "Installed schema rowpost, version " + result.after() + ".";
        }
        if (result.before() < result.after()) {
            return "Upgraded schema rowpost from version " + result.before() + " to " + result.after() + ".";
        }
        return "Schema rowpost is up to date, at version " + result.after() + ".";
    }
}
