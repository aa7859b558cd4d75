package dev.rowpost.tools.bench;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.ObjDoubleConsumer;

/** Measures costs at one size and at ten times that, and gives their ratio. Each build has one run of each size. */
final class Tenfold {
    /** Gives each figure to {@code costs}. A metric counts if both sizes have it. */
    @FunctionalInterface
    interface Trial {
        void run(Build build, int size, ObjDoubleConsumer<Metric> costs) throws Exception;
    }

    private Tenfold() {}

    /** Takes the smaller size, and the name of what it counts. */
    static void compare(Bench bench, int size, String counted, Trial trial) throws Exception {
        for (Build build : bench.builds()) {
            bench.once(new Contestant(build.name(), round -> {
                Map<Metric, Double> small = new LinkedHashMap<>();
                Map<Metric, Double> large = new LinkedHashMap<>();
                trial.run(build, size, small::put);
                trial.run(build, size * 10, large::put);
                small.keySet().retainAll(large.keySet());
                small.forEach((metric, cost) -> {
                    String title = metric.title() + ", ";
                    round.record(Metric.cost(title + Rows.count(size) + " " + counted, metric.unit()), cost);
                    round.record(
                            Metric.cost(title + Rows.count(size * 10) + " " + counted, metric.unit()),
                            large.get(metric));
                    if (cost > 0) {
                        round.record(Metric.cost(title + "larger to smaller", "ratio"), large.get(metric) / cost);
                    }
                });
            }));
        }
    }
}
