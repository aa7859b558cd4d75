package dev.rowpost.sink;

import dev.rowpost.api.CopyReader;
import dev.rowpost.postgres.Digest;
import dev.rowpost.postgres.KeyRange;
import java.util.List;
import java.util.Optional;

/** A copy that can checksum a range of keys as the source does, so that equal rows need not be transferred. */
public interface SortedCopy extends CopyReader {
    /**
     * Checksums these columns in at most {@code limit} rows. Empty if the copy lacks a column, can't parse a bound,
     * or has a type in which equal texts prove nothing.
     */
    Optional<Digest> digest(KeyRange range, List<String> columns, long limit);

    /** The range of the scan's next {@code rows} rows, or empty if it has passed the last key. */
    Optional<KeyRange> peek(int rows);

    /** Moves the scan past a range that {@link #peek} returned. */
    void skip(KeyRange range);
}
