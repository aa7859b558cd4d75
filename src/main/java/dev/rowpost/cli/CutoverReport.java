package dev.rowpost.cli;

import dev.rowpost.api.TableName;
import dev.rowpost.monitor.Json;
import dev.rowpost.monitor.Problem;
import dev.rowpost.move.Loss;
import dev.rowpost.move.SchemaComparison;
import dev.rowpost.move.Verified;
import dev.rowpost.postgres.Quote;
import dev.rowpost.sink.DatabaseCopy;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects what keeps a cut-over from being safe, prints it, and returns the exit code. */
final class CutoverReport {
    private final Terminal terminal;
    private final String queue;
    private final String repair;
    private final @Nullable String repairKind;
    private final List<Problem> problems = new ArrayList<>();
    private long tables;
    private long rows;
    private List<String> comparedWhole = List.of();
    private String warning = "Don't switch to the target yet";

    /** Takes the fix for a copy that differs, and its kind as in {@link Problem}. */
    CutoverReport(Terminal terminal, String queue, String repair, @Nullable String repairKind) {
        this.repairKind = repairKind;
        this.repair = repair;
        this.terminal = terminal;
        this.queue = queue;
    }

    void add(String problem, String advice) {
        add(problem, advice, null);
    }

    private void add(String problem, String fix, @Nullable String fixKind) {
        problems.add(new Problem("error", queue, problem, fix, fixKind));
    }

    boolean isClean() {
        return problems.isEmpty();
    }

    void addLosses(List<Loss> losses) {
        for (Loss loss : losses) {
            add(loss.problem(), loss.fix() + "  -- or accept the loss: --leave-behind " + loss.name());
        }
    }

    void addVerify(Verified verified, List<DatabaseCopy.Flaw> flaws) {
        flaws.forEach(flaw -> add(flaw.problem(), flaw.fix() + "  -- in the target", Problem.SQL));
        tables = verified.results().size();
        rows = verified.results().stream()
                .mapToLong(result -> result.found().sourceRows())
                .sum();
        comparedWhole =
                verified.comparedWhole().stream().map(TableName::toString).toList();
        verified.wrongRows().forEach((table, wrong) -> {
            if (wrong > 0) {
                add("the copy of " + table + " differs in " + Terminal.count(wrong, "row"), repair, repairKind);
            }
        });
    }

    /** Sets the last line's text for problems, which is followed by their number. */
    void setWarning(String warning) {
        this.warning = warning;
    }

    int print(SchemaComparison.Result result, boolean json) {
        if (json) {
            terminal.json(Json.object()
                    .with("ready", problems.isEmpty())
                    .with("queue", queue)
                    .with("tables", tables)
                    .with("rows", rows)
                    .with("compared_whole", comparedWhole)
                    .with("sequences_moved", result.sequences())
                    .with("lacking", result.lacking())
                    .with("notes", result.notes())
                    .with("problems", problems.stream().map(Problem::toJson).toList()));
        } else {
            printText(result);
        }
        return problems.isEmpty() ? Exit.OK : Exit.FOUND;
    }

    /** The terminal escapes control characters, such as a tab in a function. In a string, the escape means the same. */
    static Stream<String> lines(String sql) {
        List<String> lines = List.of(sql.split("\n", -1));
        return lines.stream().allMatch(line -> line.equals(Terminal.printable(line)))
                ? lines.stream()
                : Stream.of("DO $$ BEGIN EXECUTE " + Quote.literal(sql).replace("$", "\\044") + "; END $$;");
    }

    private void printText(SchemaComparison.Result result) {
        terminal.result("Compared %s in %s, and moved %s on."
                .formatted(
                        Terminal.count(rows, "row"),
                        Terminal.count(tables, "table"),
                        Terminal.count(result.sequences().size(), "sequence")));
        if (!result.lacking().isEmpty()) {
            terminal.result("");
            terminal.result("The target lacks these. Run them there before the application starts:");
            result.lacking().stream().flatMap(CutoverReport::lines).forEach(terminal::result);
        }
        if (!result.notes().isEmpty()) {
            terminal.result("");
            terminal.result("The schemas also differ in these, which have no statement:");
            result.notes().forEach(note -> terminal.result("  " + note));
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
                                + (result.lacking().isEmpty() ? "" : " Its schema still needs the statements above.")
                        : warning + ": " + Terminal.count(problems.size(), "problem") + ".");
    }
}
