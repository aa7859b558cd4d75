package dev.rowpost.sink;

import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Compares rows with a copy that holds them as JSON, a few megabytes at a time. */
public final class JsonComparison {
    private static final int CHARACTERS_AT_ONCE = 4 << 20;

    /** Compares one row with what the copy holds for it, and answers as {@link CopyReader#compare} does. */
    @FunctionalInterface
    public interface RowComparer<S> {
        /** The JSON is empty if the row has none, as when it is nested too deeply. */
        Optional<List<String>> compare(Row row, String json, S stored);
    }

    private JsonComparison() {}

    /**
     * Does the work of {@link CopyReader#compare}.
     *
     * @param toJson gives a row as the sink would write it
     * @param lookUp gives what the copy holds for each of these rows
     */
    public static <S> List<Optional<List<String>>> compare(
            List<Row> rows,
            Function<Row, String> toJson,
            Function<List<Row>, List<S>> lookUp,
            RowComparer<S> comparer) {
        List<Optional<List<String>>> results = new ArrayList<>();
        while (results.size() < rows.size()) {
            List<Row> left = rows.subList(results.size(), rows.size());
            List<String> expected = new ArrayList<>();
            for (long size = 0; size < CHARACTERS_AT_ONCE && expected.size() < left.size(); ) {
                String json = jsonOf(left.get(expected.size()), toJson);
                expected.add(json);
                size += json.length();
            }
            List<S> stored = lookUp.apply(left.subList(0, expected.size()));
            for (int i = 0; i < expected.size(); i++) {
                results.add(comparer.compare(left.get(i), expected.get(i), stored.get(i)));
            }
        }
        return results;
    }

    private static String jsonOf(Row row, Function<Row, String> toJson) {
        try {
            return toJson.apply(row);
        } catch (EventRejectedException e) {
            return "";
        }
    }
}
