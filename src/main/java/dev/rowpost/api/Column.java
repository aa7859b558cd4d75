package dev.rowpost.api;

import java.util.List;

/**
 * A column of a captured table.
 *
 * @param name the name, unquoted
 * @param sqlType the type as {@code format_type} prints it, with its schema unless it is built in
 * @param baseSqlType the same with domains replaced by their base types and enums by {@code text}, for a database
 *     that lacks the source's own types
 * @param formerNames what it was called before, newest first
 * @param formerTypes the other types, in both forms, that it has had, or that an earlier column of its name had
 */
public record Column(
        String name, String sqlType, String baseSqlType, List<String> formerNames, List<String> formerTypes) {
    /** Copies the lists. */
    public Column {
        formerNames = List.copyOf(formerNames);
        formerTypes = List.copyOf(formerTypes);
    }

    /** A column whose type has never changed. */
    public Column(String name, String sqlType, String baseSqlType, List<String> formerNames) {
        this(name, sqlType, baseSqlType, formerNames, List.of());
    }
}
