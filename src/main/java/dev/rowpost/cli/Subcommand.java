package dev.rowpost.cli;

import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ParentCommand;

/** What every command extends, to be handed the shared options. */
abstract class Subcommand implements Callable<Integer> {
    @ParentCommand
    private @Nullable Main main;

    /** Returns one of {@link Exit}'s codes. */
    abstract int run(Context context) throws Exception;

    @Override
    public final Integer call() throws Exception {
        return run(Objects.requireNonNull(main).context());
    }
}
