package dev.rowpost.cli;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(name = "completion", description = "Prints tab completion for bash and zsh: source <(rowpost completion)")
final class CompletionCommand extends Subcommand {
    @Spec
    private @Nullable CommandSpec spec;

    @Override
    int run(Context context) {
        CommandSpec root = Objects.requireNonNull(spec).root();
        context.terminal().out().print(AutoComplete.bash(root.name(), root.commandLine()));
        return Exit.OK;
    }
}
