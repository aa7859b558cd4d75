package dev.rowpost.sink;

import dev.rowpost.postgres.Digest;
import dev.rowpost.postgres.KeyRange;
import java.util.List;
import java.util.Optional;

/** A copy that can sum up a range of keys as the source does, so that rows which agree need not travel. */
public interface SortedCopy extends CopyReader {
    /** Sums up these of the source's columns, over at most so many rows. Empty if it lacks one, or can't read a bound. */
    Optional<Digest> digest(KeyRange range, List<String> columns, long limit);

    /** The range of the next so many rows of the walk, or empty if it has passed the last key. */
    Optional<KeyRange> ahead(int rows);

    /** Moves the walk past the range that is ahead. */
    void skip(KeyRange range);
}
