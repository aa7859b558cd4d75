package dev.rowpost.tools.bench;

import java.time.Duration;
import java.util.function.ObjDoubleConsumer;

/** One run of one contestant. A warm-up is smaller than the others, and its figures are dropped. */
public final class Round {
    private final boolean warmUp;
    private final ObjDoubleConsumer<Metric> figures;

    Round(boolean warmUp, ObjDoubleConsumer<Metric> figures) {
        this.warmUp = warmUp;
        this.figures = figures;
    }

    public boolean isWarmUp() {
        return warmUp;
    }

    /** How many of these rows this round takes. */
    public int share(int rows) {
        return warmUp ? warmUpShare(rows) : rows;
    }

    static int warmUpShare(int rows) {
        return Math.max(1, Math.min(rows / 10, 100_000));
    }

    /** How much of this time this round takes. */
    public Duration share(Duration time) {
        return warmUp ? time.dividedBy(2) : time;
    }

    public void record(Metric metric, double value) {
        if (!Double.isFinite(value)) {
            throw new IllegalStateException("\"" + metric.title() + "\" is no number; raise --scale or --duration");
        }
        if (!warmUp) {
            figures.accept(metric, value);
        }
    }

    /** Refuses a run that lost events. */
    public static void requireAll(long expected, long arrived) {
        if (arrived != expected) {
            throw new IllegalStateException(
                    "The run doesn't count: " + arrived + " of " + expected + " events arrived");
        }
    }
}
