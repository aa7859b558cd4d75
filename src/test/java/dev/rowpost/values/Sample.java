package dev.rowpost.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;

/**
 * A value, and the JSON that it must become.
 *
 * @param quoted the JSON under {@code big_numbers: string}
 */
record Sample(String type, String sql, String json, String quoted) {
    static List<Sample> read(String resource) throws IOException {
        try (InputStream in = Objects.requireNonNull(Sample.class.getResourceAsStream(resource))) {
            return new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith("#"))
                    .map(line -> line.split(" ⇒ ", -1))
                    .map(parts -> new Sample(parts[0], parts[1], parts[2], parts[parts.length - 1]))
                    .toList();
        }
    }
}
