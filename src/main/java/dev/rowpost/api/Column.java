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
 */
public record Column(String name, String sqlType, String baseSqlType, List<String> formerNames) {
    /** Copies the list. */
    public Column {
        formerNames = List.copyOf(formerNames);
    }
}
