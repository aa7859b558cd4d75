package dev.rowpost.values;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A captured table {@code t} with a column for each sample. */
final class SampleTable {
    private final Feed feed;
    private final List<Sample> samples;

    SampleTable(Feed feed, List<Sample> samples) {
        this.feed = feed;
        this.samples = samples;
        feed.table("id int PRIMARY KEY, "
                + each(i -> "c" + i + " " + samples.get(i).type()) + ", last int");
    }

    /** Puts the samples through every kind of event. Two rows are left, one inserted and one updated. */
    String writes() {
        return """
                INSERT INTO public.t VALUES (1, %1$s); TRUNCATE public.t;
                INSERT INTO public.t VALUES (2, %1$s); DELETE FROM public.t;
                INSERT INTO public.t VALUES (3, %1$s); UPDATE public.t SET last = 1; UPDATE public.t SET id = 4;
                INSERT INTO public.t (id) VALUES (5);
                UPDATE public.t SET (%2$s) = ROW(%1$s) WHERE id OPERATOR(pg_catalog.=) 5;
                """.formatted(each(i -> samples.get(i).sql()), each(i -> "c" + i));
    }

    /** Takes how many backfilled rows to expect after the {@link #writes}. */
    void assertDelivered(int backfilled) throws IOException {
        assertThat(feed.source.lines("TABLE rowpost.problems")).isEmpty();
        assertThat(feed.undelivered()).isEmpty();
        feed.assertCopyIsExact();
        assertEvents(feed.lines("plain"), "cdcdcudccu" + "r".repeat(backfilled), Sample::json);
        assertEvents(feed.lines("quoted"), "cdcdcudccu" + "r".repeat(backfilled), Sample::quoted);
    }

    private void assertEvents(List<String> lines, String ops, Function<Sample, String> form) {
        assertThat(lines.stream()
                        .map(line -> line.substring(line.indexOf("\"op\":") + 6).substring(0, 1))
                        .collect(joining()))
                .isEqualTo(ops);
        for (int event = 0; event < lines.size(); event++) {
            char op = ops.charAt(event);
            String line = lines.get(event);
            // Row 5 begins without the samples.
            if (op != 'd' && event != 8) {
                assertRow(line.substring(line.indexOf("\"after\":")), form);
            }
            if ((op == 'd' || op == 'u') && event != 9) {
                assertRow(line.substring(line.indexOf("\"before\":")), form);
            }
        }
    }

    // By text, since a parser would hide lost digits and duplicate keys.
    private void assertRow(String row, Function<Sample, String> form) {
        List<String> found = IntStream.range(0, samples.size())
                .mapToObj(i -> {
                    String name = ",\"c" + i + "\":";
                    String next = i + 1 < samples.size() ? ",\"c" + (i + 1) + "\":" : ",\"last\":";
                    return samples.get(i).type() + " "
                            + row.substring(row.indexOf(name) + name.length(), row.indexOf(next));
                })
                .toList();
        assertThat(found)
                .containsExactlyElementsOf(samples.stream()
                        .map(s -> s.type() + " " + form.apply(s))
                        .toList());
    }

    private String each(IntFunction<String> text) {
        return IntStream.range(0, samples.size()).mapToObj(text).collect(joining(", "));
    }
}
