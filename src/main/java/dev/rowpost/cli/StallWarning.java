package dev.rowpost.cli;

import java.time.Duration;

/** Warns once if the workers make no progress with what a command is waiting for. */
final class StallWarning {
    private static final Duration AFTER = Duration.ofSeconds(10);

    private final Terminal terminal;
    private final String task;
    private long count = -1;
    private long changedAt;
    private boolean warned;

    /** Takes what is waited for, such as "backfill". */
    StallWarning(Terminal terminal, String task) {
        this.terminal = terminal;
        this.task = task;
    }

    /** Takes any count that changes when the workers send something. */
    void update(long newCount) {
        if (newCount != count) {
            count = newCount;
            changedAt = System.nanoTime();
        } else if (!warned && System.nanoTime() - changedAt > AFTER.toNanos()) {
            warned = true;
            if (terminal.interactive()) {
                // This ends the progress bar's line.
                terminal.err().println();
            }
            terminal.note("Nothing was sent for " + AFTER.toSeconds() + " s. Workers do the sending: check that"
                    + " `rowpost run` is running, and see `rowpost doctor`. Ctrl-C doesn't cancel the " + task + ".");
        }
    }
}
