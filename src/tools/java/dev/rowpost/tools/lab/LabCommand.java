package dev.rowpost.tools.lab;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code ./rowpost lab}. */
@Command(name = "lab", description = "Runs each way of syncing a table against each hazard.")
public final class LabCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Option(
            names = "--explain",
            arity = "2",
            paramLabel = "METHOD HAZARD",
            hideParamSyntax = true,
            description = "Print one cell's timeline with its SQL.")
    List<String> explain = new ArrayList<>();

    @Override
    public void run() {
        PrintWriter out = spec.commandLine().getOut();
        if (explain.isEmpty()) {
            table(out);
        }
        for (int i = 0; i < explain.size(); i += 2) {
            Method method = find("method", explain.get(i), Method.ALL, Method::name);
            Hazard hazard = find("hazard", explain.get(i + 1), Hazard.ALL, Hazard::name);
            try (Lab lab = new Lab()) {
                lab.explain(method, hazard).forEach(out::println);
            }
        }
    }

    private static void table(PrintWriter out) {
        out.println("Methods");
        Method.ALL.forEach(method -> out.printf("  %-13s %s%n", method.name(), method.description()));
        out.println("Hazards");
        Hazard.ALL.forEach(hazard -> out.printf("  %-13s %s%n", hazard.name(), hazard.description()));
        out.printf("%n%s%n%n%s%n", Score.LEGEND, Lab.heading());
        try (Lab lab = new Lab()) {
            Method.ALL.forEach(method -> out.println(lab.row(method)));
            Lab.Gaps gaps = lab.gaps();
            out.printf("""

                    A transaction works for 100 ms before, within and after the statement that writes a row.
                    By pg_xact_commit_timestamp, the row became visible this long after its stamp:
                      now()                  %.0f ms
                      statement_timestamp()  %.0f ms
                      clock_timestamp()      %.0f ms

                    To see why a cell is so: ./rowpost lab --explain now late
                    """, gaps.now(), gaps.statement(), gaps.clock());
        }
    }

    private static <T> T find(String kind, String name, List<T> all, Function<T, String> naming) {
        List<String> names = all.stream().map(naming).toList();
        if (!names.contains(name)) {
            throw new IllegalArgumentException(
                    "There is no " + kind + " " + name + "; take one of " + String.join(", ", names));
        }
        return all.get(names.indexOf(name));
    }
}
