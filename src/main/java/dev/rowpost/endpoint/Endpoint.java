package dev.rowpost.endpoint;

import dev.rowpost.api.Event;
import dev.rowpost.api.Table;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * An endpoint as one claim has read it.
 *
 * @param revision new after each change that may end its failures
 * @param secrets the current one, and during a rotation the one before it
 * @param types the patterns of the events that it takes
 * @param failingFor the time since its first failure, unless a request has got through since
 */
public record Endpoint(
        UUID id,
        UUID revision,
        String url,
        List<String> secrets,
        List<String> types,
        Map<String, String> headers,
        boolean disabled,
        Optional<Duration> failingFor) {

    /** A pattern matches an emitted type, or a table's name with or without its schema. */
    public boolean takes(Event event) {
        Table table = event.table();
        return types.stream()
                .anyMatch(pattern -> matches(pattern, event.source())
                        || (table != null && matches(pattern, table.name().table())));
    }

    private static boolean matches(String pattern, String name) {
        return pattern.endsWith("*") ? name.regionMatches(0, pattern, 0, pattern.length() - 1) : name.equals(pattern);
    }

    /** Leaves out the secrets, the headers and the URL. */
    @Override
    public String toString() {
        return "endpoint " + id;
    }
}
