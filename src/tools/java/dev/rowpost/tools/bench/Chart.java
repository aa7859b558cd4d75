package dev.rowpost.tools.bench;

import dev.rowpost.tools.bench.Result.Measure;
import dev.rowpost.tools.bench.Result.Series;
import java.util.List;
import java.util.Locale;

/** Bars for the medians and whiskers for the spread. Each group has its own scale, which starts at zero. */
final class Chart {
    private static final int WIDTH = 820;
    private static final int LEFT = 230;
    private static final int LONGEST = 480;

    private final StringBuilder body = new StringBuilder();
    private int y = 8;

    private Chart() {}

    static String draw(List<Result> results) {
        Chart chart = new Chart();
        for (Result result : results) {
            result.measures().stream()
                    .filter(measure -> measure.series().size() > 1)
                    .forEach(chart::group);
        }
        chart.y += 8;
        results.stream().map(Result::setting).distinct().forEach(setting -> {
            chart.y += 16;
            chart.text(16, "fill='#59636e'", setting);
        });
        return """
                <svg xmlns='http://www.w3.org/2000/svg' width='%1$s' height='%2$s' viewBox='0 0 %1$s %2$s' \
                font-family='sans-serif' font-size='13' fill='#1f2328'>
                <rect width='100%%' height='100%%' fill='#fff'/>
                %3$s</svg>
                """.formatted(WIDTH, chart.y + 14, chart.body);
    }

    private void group(Measure measure) {
        Metric metric = measure.metric();
        y += 28;
        text(16, "font-weight='bold'", metric.title());
        y += 16;
        text(16, "fill='#59636e'", metric.unit() + (metric.higherIsBetter() ? ", more is better" : ", less is better"));
        double most = measure.series().stream().mapToDouble(Series::max).max().orElseThrow();
        double scale = most > 0 ? LONGEST / most : 0;
        for (Series series : measure.series()) {
            y += 22;
            String colour = series.name().startsWith("Rowpost") ? "#2f6fde" : "#a8b1bb";
            text(LEFT - 8, "text-anchor='end'", series.name());
            add(
                    "<rect x='%d' y='%d' width='%.1f' height='16' fill='%s'/>",
                    LEFT, y - 13, series.median() * scale, colour);
            add(
                    "<path d='M%.1f %dH%.1f' stroke='#1f2328'/>",
                    LEFT + series.min() * scale, y - 5, LEFT + series.max() * scale);
            text(LEFT + series.max() * scale + 6, "", Result.figure(series.median()));
        }
    }

    private void text(double x, String attributes, String text) {
        add(
                "<text x='%.1f' y='%d' %s>%s</text>",
                x, y, attributes, text.replace("&", "&amp;").replace("<", "&lt;"));
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation isn't on the classpath.
    private void add(String element, Object... values) {
        body.append(String.format(Locale.ROOT, element, values)).append('\n');
    }
}
