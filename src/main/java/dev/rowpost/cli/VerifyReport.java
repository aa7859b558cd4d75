package dev.rowpost.cli;

import dev.rowpost.monitor.Json;
import dev.rowpost.sink.DatabaseCopy;
import dev.rowpost.verify.Difference;
import dev.rowpost.verify.Difference.Kind;
import dev.rowpost.verify.Findings;
import dev.rowpost.verify.QueueCopy;
import dev.rowpost.verify.TablePair;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints what verify found, and returns the exit code. Keys are shown, and no other value. */
record VerifyReport(Terminal terminal, boolean json) {
    int print(TablePair.Result result) {
        Findings found = result.findings();
        boolean clean = found.differences() == 0;
        if (json) {
            Json table = toJson(found).with("absent_columns", result.absentColumns());
            terminal.json(Json.object().with("clean", clean).with("tables", List.of(table)));
        } else {
            print(found);
            if (!result.absentColumns().isEmpty()) {
                terminal.result(
                        "  Not compared, since the copy lacks them: " + String.join(", ", result.absentColumns()));
            }
        }
        return clean ? Exit.OK : Exit.FOUND;
    }

    int print(String queue, QueueCopy.Mode mode, List<QueueCopy.Result> results, List<DatabaseCopy.Flaw> flaws) {
        boolean clean = results.stream().allMatch(QueueCopy.Result::clean) && flaws.isEmpty();
        boolean differed = results.stream().anyMatch(result -> result.found().differences() > 0);
        boolean repaired = mode != QueueCopy.Mode.REPORT;
        if (json) {
            List<Json> tables = results.stream()
                    .map(result -> repaired ? toJson(result) : toJson(result.found()))
                    .toList();
            terminal.json(Json.object()
                    .with("clean", clean)
                    .with("queue", queue)
                    .with("tables", tables)
                    .with(
                            "problems",
                            flaws.stream()
                                    .map(flaw -> Json.object()
                                            .with("problem", flaw.problem())
                                            .with("fix", flaw.fix()))
                                    .toList()));
        } else {
            for (QueueCopy.Result result : results) {
                print(result.found());
                if (repaired && result.found().differences() > 0) {
                    printRepair(
                            result,
                            flaws.stream()
                                    .anyMatch(flaw -> flaw.table()
                                            .equals(result.left().table().name())));
                }
            }
            for (DatabaseCopy.Flaw flaw : flaws) {
                terminal.result("Problem: " + flaw.problem());
                terminal.result("  fix, in the target: " + flaw.fix());
            }
            if (differed && !repaired) {
                terminal.result("To repair the copy, run this again with --repair.");
            }
        }
        return clean ? Exit.OK : differed || !flaws.isEmpty() ? Exit.FOUND : Exit.UNFINISHED;
    }

    private void print(Findings found) {
        terminal.result("%s: %s in the source, %s in the copy; %s"
                .formatted(
                        found.table().name(),
                        Terminal.count(found.sourceRows(), "row"),
                        Terminal.count(found.copyRows()),
                        summary(found)));
        for (Kind kind : Kind.values()) {
            List<Difference> examples = found.examples(kind);
            examples.forEach(example -> terminal.result("  %-9s  %s".formatted(name(kind), describe(found, example))));
            if (!examples.isEmpty() && found.count(kind) > examples.size()) {
                terminal.result("  %-9s  and %s more; --limit lists them"
                        .formatted(name(kind), Terminal.count(found.count(kind) - examples.size())));
            }
        }
        if (found.count(Kind.DIFFERENT) > found.examples(Kind.DIFFERENT).size()) {
            terminal.result(found.columns().entrySet().stream()
                    .map(column -> column.getKey() + " in " + Terminal.count(column.getValue(), "row"))
                    .collect(Collectors.joining(", ", "  Columns that differ: ", "")));
        }
        if (found.changing() > 0) {
            terminal.result("  " + Terminal.count(found.changing(), "row") + " changed too often to be compared.");
        }
        printWaiting(found);
    }

    private void printWaiting(Findings found) {
        if (found.waiting() > 0) {
            terminal.result("  Events of " + Terminal.count(found.waiting(), "row") + " aren't being delivered. Start"
                    + " `rowpost run`, or see `rowpost doctor`, and then verify again.");
        }
    }

    private void printRepair(QueueCopy.Result result, boolean explained) {
        Findings left = result.left();
        String queued = left.table().hasKey()
                ? "  Repair queued " + Terminal.count(result.queued(), "event") + ". "
                : "  Repair added or deleted " + Terminal.count(result.queued(), "row") + ". ";
        if (left.differences() > 0) {
            terminal.result(queued + (result.clean() ? "Kept: " : "Left: ") + summary(left) + ".");
        } else {
            terminal.result((queued + (result.clean() ? "The copy now equals the source." : "")).stripTrailing());
        }
        if (result.queued() > 0) {
            printWaiting(left);
        }
        if (result.tableBusy()) {
            terminal.result("  Extra rows stay while a transaction that wrote to the table is open, since it may be"
                    + " inserting them. Run this again once it has ended.");
        } else if (!result.clean() && left.differences() > 0 && !explained) {
            terminal.result(
                    "  See `rowpost doctor` for failed events. A row that a writer had locked needs another run.");
        }
    }

    private static String summary(Findings found) {
        if (found.differences() == 0) {
            return found.waiting() == 0 ? "no differences" : "not settled";
        }
        return Stream.of(Kind.values())
                .map(kind -> Terminal.count(found.count(kind)) + " " + name(kind))
                .collect(Collectors.joining(", "));
    }

    private static String describe(Findings found, Difference difference) {
        if (difference.key() == null) {
            return difference.label() + " (it has no valid key; delete it by hand)";
        }
        List<String> parts = new ArrayList<>();
        key(found, difference.key()).forEach((column, text) -> parts.add(column + "=" + text));
        return String.join(", ", parts)
                + (difference.columns().isEmpty() ? "" : "  in " + String.join(", ", difference.columns()))
                + (difference.failedEvent() ? "  (an event of it has failed)" : "");
    }

    private static Json toJson(QueueCopy.Result result) {
        return toJson(result.found())
                .with(
                        "repair",
                        Json.object()
                                .with("queued", result.queued())
                                .with("table_busy", result.tableBusy())
                                .with("left", counts(Json.object(), result.left())));
    }

    private static Json toJson(Findings found) {
        List<Json> keys = Stream.of(Kind.values())
                .flatMap(kind -> found.examples(kind).stream())
                .map(example -> Json.object()
                        .with("kind", name(example.kind()))
                        .with("key", example.key() == null ? null : key(found, example.key()))
                        .with("label", example.label())
                        .with("columns", example.columns())
                        .with("failed_event", example.failedEvent()))
                .toList();
        return counts(Json.object().with("table", found.table().name().toString()), found)
                .with("columns", found.columns())
                .with("keys", keys);
    }

    private static Json counts(Json object, Findings found) {
        return object.with("source_rows", found.sourceRows())
                .with("copy_rows", found.copyRows())
                .with("missing", found.count(Kind.MISSING))
                .with("extra", found.count(Kind.EXTRA))
                .with("different", found.count(Kind.DIFFERENT))
                .with("changing", found.changing())
                .with("waiting", found.waiting());
    }

    private static Map<String, String> key(Findings found, List<String> texts) {
        Map<String, String> key = new LinkedHashMap<>();
        for (int i = 0; i < texts.size(); i++) {
            key.put(found.table().key().get(i), texts.get(i));
        }
        return key;
    }

    private static String name(Kind kind) {
        return kind.name().toLowerCase(Locale.ROOT);
    }
}
