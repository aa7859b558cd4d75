package dev.rowpost.api;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads one table's copy while it is being written to. One thread at a time uses a reader. */
public interface CopyReader extends AutoCloseable {
    /** How many rows the copy holds now, every delivered write included. */
    long count();

    /**
     * The next rows of one scan of the whole copy, in any order; none at its end. A row that is there from the first
     * call to the last comes exactly once.
     */
    List<Entry> scan(int limit);

    /**
     * About {@code limit} further rows of a scan that any reader can go on with, even hours later. Repairs use it to find
     * extra rows. A row that is there, and isn't written, from the first page to the last comes at least once.
     *
     * @param position from the page before, or null for the first
     * @return empty if this reader has no such scan
     */
    default Optional<Page> scanFrom(@Nullable List<String> position, int limit) {
        return Optional.empty();
    }

    /**
     * Compares rows with what the copy holds under their keys now, every delivered write included.
     *
     * @param rows whole rows of the source, which include their key's columns
     * @return for each row the names of the columns that differ, none if it is the same; or empty if the copy lacks it
     */
    List<Optional<List<String>>> compare(List<Row> rows);

    /** Whether the copy holds a row now under each of these keys, which have only the key's columns. */
    List<Boolean> contains(List<Row> keys);

    /**
     * Whether two keys are equal only if their texts are, even if the source treats {@code a} and {@code A} as equal.
     */
    default boolean matchesKeysByText() {
        return false;
    }

    @Override
    void close();

    /**
     * A row that a scan found.
     *
     * @param label what the destination calls it, such as a document's id
     * @param key the key's values in the key's order, each as a text that PostgreSQL reads as its column's type; null
     *     if no event could have written this row or can delete it, such as a document that lacks its key's fields
     */
    record Entry(String label, @Nullable List<String> key) {}

    /**
     * A part of a scan.
     *
     * @param entries may be empty before the end
     * @param next the position after it, or null at the end
     */
    record Page(List<Entry> entries, @Nullable List<String> next) {}
}
