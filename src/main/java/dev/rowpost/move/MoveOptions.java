package dev.rowpost.move;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.postgres.PostgresUrl;
import java.util.List;
import java.util.Map;

/**
 * What the user has asked {@code move} for.
 *
 * @param schemas those to move, or none for all
 * @param leftBehind the checks that may fail: {@link #LARGE_OBJECTS} and {@link #LOCALE}
 * @param jobs how many indexes are built at once
 * @param environment has the {@code PATH} on which {@code pg_dump} is looked for
 */
public record MoveOptions(
        PostgresUrl source,
        PostgresUrl target,
        List<String> schemas,
        List<String> leftBehind,
        int jobs,
        Map<String, String> environment) {
    static final String LARGE_OBJECTS = "large-objects";
    static final String LOCALE = "locale";
    private static final int MAX_JOBS = 64;

    public MoveOptions {
        if (!List.of(LARGE_OBJECTS, LOCALE).containsAll(leftBehind)) {
            throw new ConfigurationException("--leave-behind takes " + LARGE_OBJECTS + " or " + LOCALE
                    + " here; to move only some schemas, name them with --schema");
        }
        if (jobs < 1 || jobs > MAX_JOBS) {
            throw new ConfigurationException("--jobs must be from 1 to " + MAX_JOBS);
        }
    }

    Scope scope() {
        return new Scope(schemas);
    }

    /** The environment may have passwords. */
    @Override
    public String toString() {
        return source + " to " + target;
    }
}
