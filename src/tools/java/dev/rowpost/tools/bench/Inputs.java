package dev.rowpost.tools.bench;

import static dev.rowpost.tools.bench.Input.DELAY;
import static dev.rowpost.tools.bench.Input.HOT_KEY;
import static dev.rowpost.tools.bench.Input.MANY_TABLES;
import static dev.rowpost.tools.bench.Input.PLAIN;
import static dev.rowpost.tools.bench.Input.WIDE;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Each feature through each interface, on each {@link Input} at a small size and at ten times that. Only this checkout's
 * build runs. {@code -Drowpost.cells=REGEX} picks cells by names such as {@code handler/hot-key}, and
 * {@code -Drowpost.delayAll=true} adds the network delay to every input.
 */
final class Inputs {
    @FunctionalInterface
    private interface Trial {
        void run(InputRun run) throws Exception;
    }

    /** Has the smaller number of events for each input that applies. */
    private record Feature(String name, Trial trial, Map<Input, Integer> sizes) {}

    private static final Map<Input, Integer> CHANGES =
            Map.of(PLAIN, 5000, WIDE, 500, MANY_TABLES, 5000, HOT_KEY, 5000, DELAY, 5000);
    private static final Map<Input, Integer> ROWS =
            Map.of(PLAIN, 10_000, WIDE, 500, MANY_TABLES, 10_000, DELAY, 10_000);
    private static final Map<Input, Integer> EMITS = Map.of(PLAIN, 500, WIDE, 200, HOT_KEY, 500, DELAY, 20);

    /** A feature that takes a round trip for each event of an input gets fewer of them. */
    private static final List<Feature> FEATURES = List.of(
            new Feature("file", CommandLineTrials::toFile, CHANGES),
            new Feature("copy", CommandLineTrials::toCopy, CHANGES),
            new Feature("backfill", CommandLineTrials::backfillAndVerify, ROWS),
            new Feature("handler", JavaTrials::handler, CHANGES),
            new Feature(
                    "transactional",
                    JavaTrials::transactionalHandler,
                    Map.of(PLAIN, 500, WIDE, 500, MANY_TABLES, 500, HOT_KEY, 500, DELAY, 20)),
            new Feature("listener", SpringTrials::listener, CHANGES),
            new Feature("receive", SqlTrials::receive, with(with(CHANGES, HOT_KEY, 100), DELAY, 500)),
            new Feature("emit-sql", SqlTrials::emit, EMITS),
            new Feature("emit-java", JavaTrials::emit, EMITS),
            new Feature("emit-spring", SpringTrials::emit, EMITS),
            new Feature("replay", SqlTrials::replay, CHANGES),
            new Feature("requeue", SqlTrials::requeue, CHANGES));

    private Inputs() {}

    static void run(Bench bench) throws Exception {
        Pattern chosen = Pattern.compile(System.getProperty("rowpost.cells", ""));
        Set<Feature> warmedUp = new HashSet<>();
        for (Feature feature : FEATURES) {
            for (Input input : Input.values()) {
                Integer size = feature.sizes().get(input);
                if (size != null
                        && chosen.matcher(feature.name() + "/" + input.label()).find()) {
                    if (warmedUp.add(feature)) {
                        costs(bench, feature, input, bench.scaled(size));
                    }
                    measure(bench, feature, input, bench.scaled(size));
                }
            }
        }
        if (warmedUp.isEmpty()) {
            throw new IllegalArgumentException("rowpost.cells matches no cell; their names are like handler/hot-key");
        }
    }

    private static void measure(Bench bench, Feature feature, Input input, int size) throws Exception {
        String name = "%s, %s and %s".formatted(input.label(), Rows.count(size), Rows.count(size * 10));
        bench.once(new Contestant(name, round -> {
            record(round, "small", size, costs(bench, feature, input, size));
            record(round, "large", size * 10, costs(bench, feature, input, size * 10));
        }));
    }

    private static void record(Round round, String size, int events, Map<String, InputRun.Cost> costs) {
        costs.forEach((title, cost) -> {
            round.record(Metric.rate(title + ", " + size), events / cost.seconds());
            if (cost.roundTrips() > 0) {
                round.record(Metric.cost(title + ", " + size, "round trips"), cost.roundTrips());
            }
        });
    }

    private static Map<String, InputRun.Cost> costs(Bench bench, Feature feature, Input input, int events)
            throws Exception {
        InputRun run = new InputRun(bench.builds().get(0), input, events);
        try {
            feature.trial().run(run);
        } finally {
            run.end();
        }
        return run.costs();
    }

    private static Map<Input, Integer> with(Map<Input, Integer> sizes, Input input, int size) {
        Map<Input, Integer> changed = new HashMap<>(sizes);
        changed.put(input, size);
        return changed;
    }
}
