package dev.rowpost.tools.bench;

/** What a figure means. Figures of one metric in one scenario stand side by side. */
public record Metric(String title, String unit, boolean higherIsBetter) {
    public static Metric rate(String title) {
        return new Metric(title, "events/s", true);
    }

    public static Metric cost(String title, String unit) {
        return new Metric(title, unit, false);
    }
}
