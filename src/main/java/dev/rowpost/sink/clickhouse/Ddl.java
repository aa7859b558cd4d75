package dev.rowpost.sink.clickhouse;

import dev.rowpost.api.Column;
import dev.rowpost.api.TableName;
import dev.rowpost.sink.DatabaseCopy;
import java.util.Collection;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The statements that make and alter Rowpost's own tables and views. */
final class Ddl {
    /** Without these, ClickHouse answers an insert before it is on disk. */
    static final String DURABLE = "fsync_after_insert = 1, fsync_part_directory = 1";

    private Ddl() {}

    static String createDatabase(String database) {
        return "CREATE DATABASE IF NOT EXISTS " + Sql.name(database);
    }

    static String createOwn(Copy copy, TableName name) {
        return createRows(copy, name) + " COMMENT "
                + Sql.literal(rowsComment(copy, copy.table().key()));
    }

    static String ownMark(Collection<String> sortedBy) {
        return DatabaseCopy.CREATED_BY_ROWPOST + " Its key has " + new TreeSet<>(sortedBy) + ".";
    }

    static String rowsComment(Copy copy, Collection<String> sortedBy) {
        return ownMark(sortedBy) + " Its source is " + copy.table().capturedAs() + ".";
    }

    static String dropTable(TableName name) {
        return "DROP TABLE IF EXISTS " + Sql.name(name) + " SETTINGS max_table_size_to_drop = 0";
    }

    /** With no comment, the table is its user's. */
    static String createRows(Copy copy, TableName table) {
        Map<String, String> types = copy.columns();
        String order = copy.table().key().stream()
                .map(name -> "UUID".equals(types.get(name))
                        ? Expression.UUID_ORDER + "(" + Sql.name(name) + ")"
                        : Sql.name(name))
                .collect(Collectors.joining(", "));
        String columns = types.entrySet().stream()
                .map(column -> column(column.getKey(), column.getValue()))
                .collect(Collectors.joining(", "));
        return "CREATE TABLE IF NOT EXISTS %s (%s, %s UInt128, %s UInt8) ENGINE = ReplacingMergeTree(%s, %s) ORDER BY (%s) SETTINGS %s"
                .formatted(
                        Sql.name(table),
                        columns,
                        Copy.VERSION,
                        Copy.DELETED,
                        Copy.VERSION,
                        Copy.DELETED,
                        order,
                        DURABLE);
    }

    /** A null flag is true for the rows from before its array was added. */
    static String column(String name, String type) {
        return Sql.name(name) + " " + type + (name.startsWith(Copy.nullFlag("")) ? " DEFAULT true" : "");
    }

    static String addColumn(TableName table, String name, String type) {
        return "ALTER TABLE " + Sql.name(table) + " ADD COLUMN IF NOT EXISTS " + column(name, type);
    }

    static String createView(Copy copy) {
        return "CREATE OR REPLACE VIEW %s AS (SELECT %s FROM %s FINAL WHERE %s = 0) COMMENT %s"
                .formatted(
                        Sql.name(copy.name()),
                        Sql.names(copy.table().columns().stream()
                                .map(Column::name)
                                .toList()),
                        Sql.name(copy.rows()),
                        Copy.DELETED,
                        Sql.literal(viewComment(copy.rows())));
    }

    static String viewComment(TableName rows) {
        return DatabaseCopy.CREATED_BY_ROWPOST + " Its rows are in " + rows.table() + ".";
    }
}
