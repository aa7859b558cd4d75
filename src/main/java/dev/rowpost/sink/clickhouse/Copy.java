package dev.rowpost.sink.clickhouse;

import dev.rowpost.api.Column;
import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A table that the sink keeps in ClickHouse: the copy of a captured table, or its history.
 *
 * @param name what users query: a view, or a table of their own
 * @param table its columns and key, in PostgreSQL's terms
 */
record Copy(TableName name, Table table, boolean isHistory) {
    static final String OWN_PREFIX = "_rowpost_";
    static final String VERSION = OWN_PREFIX + "version";
    static final String DELETED = OWN_PREFIX + "deleted";

    /** The table beneath the view. */
    TableName rows() {
        return new TableName(name.schema(), name.table() + "__rows");
    }

    /** Exists only during a rebuild. It is the new table until the two are exchanged, and then the former one. */
    TableName spare() {
        return new TableName(name.schema(), name.table() + "__spare");
    }

    List<TableName> allNames() {
        return List.of(name, rows(), spare());
    }

    /** The table that has the rows, if one of these does. */
    Optional<StoredTable> storage(Map<TableName, StoredTable> stored) {
        return Optional.ofNullable(stored.get(name))
                .filter(found -> !found.isView())
                .or(() -> Optional.ofNullable(stored.get(rows())));
    }

    /** The column that says whether this array column is NULL. */
    static String nullFlag(String column) {
        return OWN_PREFIX + "null_" + column;
    }

    /** The types by name, as Rowpost makes them, without the version and the delete column. */
    Map<String, String> columns() {
        Map<String, String> columns = new LinkedHashMap<>();
        for (Column column : table.columns()) {
            String type = ColumnTypes.natural(column, table.key().contains(column.name()));
            columns.put(column.name(), type);
            if (type.startsWith("Array(")) {
                columns.put(nullFlag(column.name()), "Bool");
            }
        }
        return columns;
    }

    /** For each of {@link #columns()}, the names that it once had and no column has today, newest first. */
    Map<String, List<String>> formerNames() {
        Map<String, List<String>> names = new HashMap<>();
        for (Column column : table.columns()) {
            List<String> former = column.formerNames().stream()
                    .filter(table.formerColumns()::contains)
                    .toList();
            names.put(column.name(), former);
            names.put(
                    nullFlag(column.name()), former.stream().map(Copy::nullFlag).toList());
        }
        return names;
    }

    /** For each of {@link #columns()} that the stored table has, the name that it has there. */
    Map<String, String> namesIn(StoredTable stored) {
        Map<String, List<String>> former = formerNames();
        Map<String, String> names = new LinkedHashMap<>();
        for (String column : columns().keySet()) {
            Stream.concat(Stream.of(column), former.getOrDefault(column, List.of()).stream())
                    .filter(one -> stored.columns().containsKey(one) && !names.containsValue(one))
                    .findFirst()
                    .ifPresent(one -> names.put(column, one));
        }
        return names;
    }
}
