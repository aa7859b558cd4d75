package dev.rowpost.postgres;

import dev.rowpost.api.TableName;
import java.util.Collection;
import java.util.stream.Collectors;

/** Quotes users' text for the places in SQL that take no parameter. */
public final class Quote {
    private Quote() {}

    /** An identifier. */
    public static String name(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** A table with its schema. */
    public static String name(TableName name) {
        return name(name.schema()) + "." + name(name.table());
    }

    /** Identifiers with commas between, each after the prefix, such as {@code "t."}. */
    public static String names(String prefix, Collection<String> names) {
        return names.stream().map(name -> prefix + name(name)).collect(Collectors.joining(", "));
    }

    /** A string constant, whatever {@code standard_conforming_strings} says. */
    public static String literal(String text) {
        return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
    }
}
