package dev.rowpost.sink;

import dev.rowpost.api.Options;
import java.time.Duration;
import java.util.Optional;

/**
 * A sink's option {@code timeout}.
 *
 * @param limit the time for one request: the user's, or the sink's default
 * @param givenOrZero the answer to {@link dev.rowpost.api.Sink#timeout}
 */
public record TimeoutOption(Duration limit, Duration givenOrZero) {
    public static TimeoutOption read(Options options, Duration byDefault) {
        Optional<Duration> given = options.duration("timeout");
        return new TimeoutOption(given.orElse(byDefault), given.orElse(Duration.ZERO));
    }
}
