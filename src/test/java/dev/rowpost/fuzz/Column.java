package dev.rowpost.fuzz;

import java.util.ArrayDeque;
import java.util.Deque;

/** A column as it is now. It keeps its identity through DDL. */
final class Column {
    final Deque<String> formerNames = new ArrayDeque<>();
    String name;
    Type type;

    /** Whether the capture's options include it. */
    boolean sent = true;

    Column(String name, Type type) {
        this.name = name;
        this.type = type;
    }

    void rename(String newName) {
        formerNames.push(name);
        name = newName;
    }

    String sql() {
        return quote(name);
    }

    static String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    String definition() {
        return sql() + " " + type.sql();
    }
}
