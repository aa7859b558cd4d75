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
        return start(terminal, task, "row");
    }

    /** For a task that counts something else. */
    static Progress start(Terminal terminal, String task, String unit) {
        return terminal.interactive() ? new Bar(terminal, task) : new Lines(terminal, task, unit, Duration.ZERO);
    }

    /** A comparison has two tasks for each table, and most are short. So in a log they have no line at the start. */
    static Progress startComparison(Terminal terminal, String task) {
        return terminal.interactive() ? new Bar(terminal, task) : new Lines(terminal, task, "row", Lines.EVERY);
    }

    /** Shows a few more words from the next update on, such as how many tables are done. */
    void describe(String detail);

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
        public void describe(String detail) {
            bar.setExtraMessage(detail);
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

    /** A line after a delay, then every few seconds, and at the end. */
    final class Lines implements Progress {
        private static final Duration EVERY = Duration.ofSeconds(5);

        private final Terminal terminal;
        private final String task;
        private final String unit;
        private long due;
        private String detail = "";
        private String printedDetail = "";
        private long firstDone = -1;
        private long firstAt;
        private long done;
        private long estimate;
        private long printed = -1;

        private Lines(Terminal terminal, String task, String unit, Duration delay) {
            due = System.nanoTime() + delay.toNanos();
            this.terminal = terminal;
            this.task = task;
            this.unit = unit;
        }

        @Override
        public synchronized void describe(String detail) {
            this.detail = detail;
        }

        @Override
        public synchronized void update(long done, long estimate) {
            this.done = done;
            this.estimate = estimate;
            if (firstDone < 0) {
                firstDone = done;
                firstAt = System.nanoTime();
            }
            if (System.nanoTime() - due >= 0) {
                due = System.nanoTime() + EVERY.toNanos();
                print();
            }
        }

        @Override
        public synchronized void close() {
            if (printed != done || !printedDetail.equals(detail)) {
                print();
            }
        }

        private void print() {
            printed = done;
            printedDetail = detail;
            terminal.note(task + ": " + Terminal.count(done, unit)
                    + (estimate > done ? " of about " + Terminal.count(estimate) : "")
                    + (detail.isEmpty() ? "" : ", " + detail + timeLeft()));
        }

        private String timeLeft() {
            if (estimate <= done || done <= firstDone) {
                return "";
            }
            long seconds = Math.round((System.nanoTime() - firstAt) / 1e9 * (estimate - done) / (done - firstDone));
            return ", about " + (seconds < 120 ? seconds + " s" : seconds / 60 + " min") + " left";
        }
    }
}
