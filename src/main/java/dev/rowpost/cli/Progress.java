package dev.rowpost.cli;

import dev.rowpost.verify.VerifyOptions;
import java.time.Duration;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;

/** Shows on stderr how many rows a task has done: as a bar on a terminal, and as a line now and then in a log. */
interface Progress extends VerifyOptions.Meter {

    static Progress start(Terminal terminal, String task) {
        return terminal.interactive() ? new Bar(terminal, task) : new Lines(terminal, task);
    }

    /** One line, redrawn. */
    final class Bar implements Progress {
        private static final int WIDTH = 79;

        private final Terminal terminal;
        private final ProgressBar bar;

        private Bar(Terminal terminal, String task) {
            this.terminal = terminal;
            bar = new ProgressBarBuilder()
                    .setTaskName(Terminal.printable(task))
                    .setStyle(ProgressBarStyle.ASCII)
                    .setInitialMax(-1)
                    .setUpdateIntervalMillis(200)
                    .setConsumer(new DelegatingProgressBarConsumer(
                            line -> terminal.err().print("\r" + line + "\033[K"), WIDTH))
                    .build();
        }

        @Override
        public void update(long done, long estimate) {
            bar.maxHint(estimate > 0 ? Math.max(done, estimate) : -1).stepTo(done);
        }

        @Override
        public void close() {
            bar.close();
            terminal.err().println();
        }
    }

    /** A line at the start and the end, and every few seconds between. */
    final class Lines implements Progress {
        private static final Duration EVERY = Duration.ofSeconds(5);

        private final Terminal terminal;
        private final String task;
        private long due = System.nanoTime();
        private long done;
        private long estimate;
        private long printed = -1;

        private Lines(Terminal terminal, String task) {
            this.terminal = terminal;
            this.task = task;
        }

        @Override
        public synchronized void update(long done, long estimate) {
            this.done = done;
            this.estimate = estimate;
            if (System.nanoTime() - due >= 0) {
                due = System.nanoTime() + EVERY.toNanos();
                print();
            }
        }

        @Override
        public synchronized void close() {
            if (printed != done) {
                print();
            }
        }

        private void print() {
            printed = done;
            terminal.note(task + ": " + Terminal.count(done, "row")
                    + (estimate > done ? " of about " + Terminal.count(estimate) : ""));
        }
    }
}
