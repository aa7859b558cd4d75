package dev.rowpost.cli;

import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(name = "completion", description = "Prints tab completion for bash and zsh: source <(rowpost completion)")
final class CompletionCommand extends Subcommand {
    @Override
    int run(Context context) {
        CommandLine all = Main.parser(context, "");
        context.terminal().out().print(AutoComplete.bash(all.getCommandName(), all));
        return Exit.OK;
    }
}
