package dev.rowpost.cli;

import dev.rowpost.monitor.Json;
import dev.rowpost.move.Findings;
import dev.rowpost.move.MoveListener;
import java.util.concurrent.CancellationException;

/** What {@code move} prints. The methods for its endings return the exit code. */
final class MoveReport implements MoveListener {
    private final Terminal terminal;
    private final boolean json;
    private boolean isReady;
    private volatile boolean isCancelled;
    private volatile boolean showsBar;

    MoveReport(Terminal terminal, boolean json) {
        this.terminal = terminal;
        this.json = json;
    }

    @Override
    public void note(String line) {
        if (showsBar) {
            // This ends the progress bar's line.
            terminal.err().println();
        }
        terminal.note(line);
    }

    @Override
    public Meter start(String step, String unit) {
        Progress progress = Progress.start(terminal, step, unit);
        showsBar = terminal.interactive();
        return new Meter() {
            @Override
            public void update(long done, long estimate, String detail) {
                if (isCancelled) {
                    throw new CancellationException();
                }
                progress.describe(detail);
                progress.update(done, estimate);
            }

            @Override
            public void close() {
                showsBar = false;
                progress.close();
            }
        };
    }

    /** Makes a step that reports its progress end, as a comparison of rows doesn't otherwise. */
    void cancelMeters() {
        isCancelled = true;
    }

    @Override
    public void ready() {
        if (!isReady) {
            isReady = true;
            print(
                    "ready",
                    new Findings(),
                    "Ready: the copy is verified, and follows the source. Leave this running, and cut over with: rowpost cutover --to URL --live");
        }
    }

    int checked(Findings findings) {
        if (!findings.isClear()) {
            print(
                    "blocked",
                    findings,
                    Terminal.count(findings.obstacles().size(), "problem") + " would stop the move.");
            return Exit.FOUND;
        }
        print("checked", findings, "Nothing stops the move.");
        return Exit.OK;
    }

    int blocked(Findings findings) {
        print(
                "blocked",
                findings,
                Terminal.count(findings.obstacles().size(), "problem")
                        + " stopped the move. After the fix, run the same command again.");
        return Exit.FOUND;
    }

    int finished() {
        String line = "The cut-over has finished. To remove Rowpost from the source, run: rowpost uninstall";
        if (json && isReady) {
            terminal.note(line);
        } else {
            print("finished", new Findings(), line);
        }
        return Exit.OK;
    }

    int stopped() {
        note("Stopped. The same command resumes the move, and the source queues its changes until then."
                + " To give it up, run: rowpost uninstall --to URL");
        return isReady ? Exit.OK : Exit.UNFINISHED;
    }

    private void print(String outcome, Findings findings, String lastLine) {
        if (json) {
            terminal.json(Json.object()
                    .with("outcome", outcome)
                    .with(
                            "problems",
                            findings.obstacles().stream()
                                    .map(one -> Json.object()
                                            .with("problem", one.problem())
                                            .with("fix", one.fix()))
                                    .toList())
                    .with("notes", findings.notes()));
            return;
        }
        for (Findings.Obstacle obstacle : findings.obstacles()) {
            terminal.result("Problem: " + obstacle.problem());
            terminal.result("  fix: " + obstacle.fix());
        }
        findings.notes().forEach(note -> terminal.result("Note: " + note));
        terminal.result(lastLine);
    }
}
