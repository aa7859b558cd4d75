package dev.rowpost.cli;

import dev.rowpost.monitor.Json;
import dev.rowpost.monitor.Problem;
import dev.rowpost.move.Cutover;
import dev.rowpost.move.Loss;
import dev.rowpost.sink.DatabaseCopy;
import dev.rowpost.verify.Findings;
import dev.rowpost.verify.QueueCopy;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects what keeps a cut-over from being safe, prints it, and returns the exit code. */
final class CutoverReport {
    private final Terminal terminal;
    private final String queue;
    private final List<Problem> problems = new ArrayList<>();
    private long tables;
    private long rows;

    CutoverReport(Terminal terminal, String queue) {
        this.terminal = terminal;
        this.queue = queue;
    }

    void add(String problem, String advice) {
        add(problem, advice, null);
    }

    private void add(String problem, String fix, @Nullable String fixKind) {
        problems.add(new Problem("error", queue, problem, fix, fixKind));
    }

    void addVerify(List<QueueCopy.Result> results, List<DatabaseCopy.Flaw> flaws) {
        flaws.forEach(flaw -> add(flaw.problem(), flaw.fix() + "  -- in the target", Problem.SQL));
        for (QueueCopy.Result result : results) {
            Findings found = result.found();
            tables++;
            rows += found.sourceRows();
            long wrong = found.differences() + found.waiting() + found.changing();
            if (wrong > 0) {
                add(
                        "the copy of " + found.table().name() + " differs in " + Terminal.count(wrong, "row"),
                        "rowpost verify " + queue + " --repair",
                        Problem.SHELL);
            }
        }
    }

    int print(Cutover.Result result, boolean json) {
        for (Loss loss : result.losses()) {
            add(loss.problem(), loss.fix() + "  -- or accept the loss: --leave-behind " + loss.name());
        }
        if (json) {
            terminal.json(Json.object()
                    .with("ready", problems.isEmpty())
                    .with("queue", queue)
                    .with("tables", tables)
                    .with("rows", rows)
                    .with("sequences_moved", result.sequences())
                    .with("lacking", result.lacking())
                    .with("problems", problems.stream().map(Problem::toJson).toList()));
        } else {
            printText(result);
        }
        return problems.isEmpty() ? Exit.OK : Exit.FOUND;
    }

    private void printText(Cutover.Result result) {
        terminal.result("Compared %s in %s, and moved %s on."
                .formatted(
                        Terminal.count(rows, "row"),
                        Terminal.count(tables, "table"),
                        Terminal.count(result.sequences().size(), "sequence")));
        if (!result.lacking().isEmpty()) {
            terminal.result("");
            terminal.result("The target lacks these. Run them there before the application starts:");
            result.lacking().stream().flatMap(String::lines).forEach(line -> terminal.result(line.replace('\t', ' ')));
        }
        for (Problem problem : problems) {
            terminal.result("");
            terminal.result("Problem: " + problem.problem());
            terminal.result("  fix: " + problem.fix());
        }
        terminal.result("");
        terminal.result(
                problems.isEmpty()
                        ? "The copy is exact, and the source didn't change meanwhile."
                        : "Don't switch to the target yet: " + Terminal.count(problems.size(), "problem") + ".");
    }
}
