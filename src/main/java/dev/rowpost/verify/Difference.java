package dev.rowpost.verify;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row in which a copy is wrong.
 *
 * @param kind how
 * @param key the texts of the key's columns; null for an extra row that has no key of the source's kind
 * @param label the key on one line, or what the destination calls a row without one
 * @param columns those that differ
 * @param failedEvent whether a failed event of this key explains it
 */
public record Difference(
        Kind kind, @Nullable List<String> key, String label, List<String> columns, boolean failedEvent) {
    /** How a copy can be wrong. */
    public enum Kind {
        MISSING,
        EXTRA,
        DIFFERENT
    }

    static Difference unmatchable(String label) {
        return new Difference(Kind.EXTRA, null, label, List.of(), false);
    }
}
