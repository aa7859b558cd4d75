package dev.rowpost.postgres;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The keys between two, in the order of whichever database is asked. A key is its columns' texts.
 *
 * @param after the last key before the range, or null if it starts at the beginning
 * @param last the last key in it, or null if it goes to the end
 */
public record KeyRange(
        @Nullable List<String> after, @Nullable List<String> last) {}
