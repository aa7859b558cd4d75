package dev.rowpost.queue;

import java.util.List;

/** The events that a claim is going to read. They are found without a lock, so their size is known before any is in memory. */
public record FoundEvents(List<InTable> tables, ClaimContext context) {
    /** Those in one segment, or in the parked table. */
    public record InTable(String table, int count, long bytes, String ctids) {}

    public int count() {
        return tables.stream().mapToInt(InTable::count).sum();
    }

    /** The size of the images that will be read. */
    public long bytes() {
        return tables.stream().mapToLong(InTable::bytes).sum();
    }
}
