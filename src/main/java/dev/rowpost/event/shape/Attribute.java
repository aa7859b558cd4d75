package dev.rowpost.event.shape;

import dev.rowpost.event.json.ScalarType;
import dev.rowpost.event.json.ValueType;

/**
 * A column in one {@link Shape}.
 *
 * @param id stays the same through renames, and is never reused
 * @param name the name in this shape
 * @param sqlType see {@link dev.rowpost.api.Column}
 * @param baseSqlType likewise
 * @param captured whether the capture's options include it
 * @param virtual whether it is a virtual generated column, which a trigger sees as NULL
 * @param type how its values become JSON
 */
record Attribute(
        int id, String name, String sqlType, String baseSqlType, boolean captured, boolean virtual, ValueType type) {
    private static final int UNKNOWN = Integer.MAX_VALUE;

    /** A column for a name in an image that no shape has. */
    static Attribute unknown(String name) {
        return new Attribute(UNKNOWN, name, "text", "text", true, false, ScalarType.TEXT);
    }

    boolean isSent() {
        return captured && !virtual;
    }

    Attribute renamed(String newName) {
        return new Attribute(id, newName, sqlType, baseSqlType, captured, virtual, type);
    }
}
