package dev.rowpost.worker;

import java.util.List;
import java.util.OptionalInt;
import java.util.function.IntConsumer;

/**
 * The most connections that a worker opens to the source, and to each server of its copies.
 *
 * @param configured {@code source.max_connections}, if it is set
 * @param reserved how many of them something else in the process uses, such as the monitor
 * @param listener is told the limit once it is known, so that a pool can be sized by it
 * @param perTarget {@code target_connections}, if it is set
 */
public record ConnectionLimit(OptionalInt configured, int reserved, IntConsumer listener, OptionalInt perTarget) {
    public static final int MAX = 10_000;

    /** For a pool that isn't Rowpost's own. */
    public static ConnectionLimit of(OptionalInt configured, OptionalInt perTarget) {
        return new ConnectionLimit(configured, 0, limit -> {}, perTarget);
    }

    /** Returns how many the queues and the janitor may use. The default is never less than one queue needs. */
    int resolve(int shareOfServer, List<Assignment> assignments) {
        int oneQueue =
                1 + assignments.stream().map(one -> one.settings().threads()).reduce(0, Math::max);
        int limit = configured.orElse(Math.max(shareOfServer, oneQueue + reserved));
        listener.accept(limit);
        return limit - reserved;
    }
}
