package dev.rowpost.api;

import java.util.List;

/**
 * A captured table.
 *
 * @param name its name: today's for a copy sink, and the one it had when the row changed for a stream sink
 * @param capturedAs its name when it was first captured, which a rename doesn't change; name destinations by this
 * @param columns the captured columns, in the table's order
 * @param key the names of the key's columns, in the key's order. With none, the whole row stands for the key, and equal
 *     rows count: an insert adds one, and a delete removes one.
 * @param formerColumns for a copy sink, the names that rows once had and no longer have: those of dropped, renamed and
 *     excluded columns
 * @param hasChildren whether it has had inheritance children, whose rows are not among its own
 */
public record Table(
        TableName name,
        TableName capturedAs,
        List<Column> columns,
        List<String> key,
        List<String> formerColumns,
        boolean hasChildren) {
    /** Copies the lists. */
    public Table {
        columns = List.copyOf(columns);
        key = List.copyOf(key);
        formerColumns = List.copyOf(formerColumns);
    }

    /** A table with no former columns and no children. */
    public Table(TableName name, TableName capturedAs, List<Column> columns, List<String> key) {
        this(name, capturedAs, columns, key, List.of(), false);
    }

    /** Whether {@link #key} has a column. */
    public boolean hasKey() {
        return !key.isEmpty();
    }
}
