package dev.rowpost.sink.clickhouse;

import dev.rowpost.api.TableName;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Quotes names and texts for ClickHouse, which escapes with a backslash in both. */
final class Sql {
    private Sql() {}

    static String name(String name) {
        return '`' + name.replace("\\", "\\\\").replace("`", "\\`") + '`';
    }

    static String name(TableName table) {
        return name(table.schema()) + "." + name(table.table());
    }

    static String names(List<String> names) {
        return names.stream().map(Sql::name).collect(Collectors.joining(", "));
    }

    static String literal(String text) {
        return '\'' + text.replace("\\", "\\\\").replace("'", "\\'") + '\'';
    }

    /** A query for rows that are given in {@code RowBinary}, as hex digits. It selects these expressions of the columns c0, c1 and so on. */
    static String rows(String selected, List<ColumnType> types, String hex) {
        String structure = IntStream.range(0, types.size())
                .mapToObj(i -> "c" + i + " " + types.get(i).name())
                .collect(Collectors.joining(", "));
        return "(SELECT " + selected + " FROM format(RowBinary, " + literal(structure) + ", unhex(" + literal(hex)
                + ")))";
    }
}
