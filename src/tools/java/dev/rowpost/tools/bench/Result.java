package dev.rowpost.tools.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * What one scenario measured, as {@code --json} prints it.
 *
 * @param setting the machine, the server and the options
 * @param skipped the reason for each contestant that didn't run
 */
record Result(String scenario, String setting, List<Measure> measures, Map<String, String> skipped) {
    /** The first series is the subject, which the others are compared with. */
    record Measure(Metric metric, List<Series> series) {
        /** How many times better the subject is than this one. */
        double advantageOver(Series other) {
            double ratio = series.get(0).median() / other.median();
            return metric.higherIsBetter() ? ratio : 1 / ratio;
        }
    }

    record Series(String name, double median, double min, double max, List<Double> samples) {
        static Series of(String name, List<Double> samples) {
            List<Double> sorted = samples.stream().sorted().toList();
            int count = sorted.size();
            double median = (sorted.get((count - 1) / 2) + sorted.get(count / 2)) / 2;
            return new Series(name, median, sorted.get(0), sorted.get(count - 1), List.copyOf(samples));
        }
    }

    List<String> lines() {
        List<String> lines = new ArrayList<>(List.of(scenario + " (" + setting + ")"));
        for (Measure measure : measures) {
            lines.add("  " + measure.metric().title() + ", " + measure.metric().unit());
            Series subject = measure.series().get(0);
            for (Series series : measure.series()) {
                double advantage = measure.advantageOver(series);
                boolean compared = !series.equals(subject) && Double.isFinite(advantage) && advantage > 0;
                lines.add(String.format(
                                Locale.ROOT,
                                "    %-34s %10s  %-30s %s",
                                series.name(),
                                figure(series.median()),
                                figure(series.min()) + " to " + figure(series.max()) + ", n="
                                        + series.samples().size(),
                                compared ? subject.name() + " is " + figure(advantage) + "x as good" : "")
                        .stripTrailing());
            }
        }
        skipped.forEach((name, reason) -> lines.add("  " + name + ": skipped, " + reason));
        return lines;
    }

    static String figure(double value) {
        return String.format(Locale.ROOT, value >= 100 ? "%,.0f" : value >= 10 ? "%.1f" : "%.2f", value);
    }
}
