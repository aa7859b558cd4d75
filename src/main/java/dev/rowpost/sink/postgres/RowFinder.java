package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.postgres.TextRows;
import java.sql.SQLException;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finds the rows that deletes of a table with no key stand for: one each, with the same text in every column. */
record RowFinder(SqlSession session, ColumnMapping mapping) {
    private static final String FIND = """
            WITH wanted AS MATERIALIZED (SELECT s.n, ROW(%s)::text COLLATE "C" AS line%s FROM %s)
            SELECT n, table_id, place FROM (SELECT n, line, row_number() OVER (PARTITION BY line) AS nth FROM wanted) w JOIN (
                SELECT *, row_number() OVER (PARTITION BY line) AS nth FROM (
                    SELECT t.tableoid AS table_id, t.ctid AS place, ROW(%s)::text COLLATE "C" AS line FROM %s
                    WHERE EXISTS (SELECT FROM wanted w WHERE %s) OFFSET 0
                ) candidates WHERE line IN (SELECT line FROM wanted)
            ) found USING (line, nth)""";

    /** Returns those that have a row, each with its place. */
    List<Change> find(List<Change> deletes) throws SQLException {
        List<CatalogColumn> columns = mapping.columns();
        List<Integer> all =
                IntStream.range(mapping.key().size(), columns.size()).boxed().toList();
        List<Integer> comparable = all.stream()
                .filter(i ->
                        isComparable(columns.get(i)) && deletes.stream().allMatch(change -> change.utf8(i) != null))
                .toList();
        // The declared type rounds and pads a value as the insert did.
        IntFunction<String> value =
                i -> TextRows.text(i) + "::" + columns.get(i).type();
        TextRows rows = new TextRows(deletes, all.stream().mapToInt(i -> i));
        String sql = FIND.formatted(
                each(all, value, ", "),
                each(comparable, i -> ", " + value.apply(i) + " AS v" + i, ""),
                rows.sql(),
                each(all, i -> columns.get(i).of(TextRows.TABLE), ", "),
                mapping.tableSql(),
                "true" + each(comparable, i -> " AND " + columns.get(i).matches(TextRows.TABLE, "w.v" + i), ""));
        return rows.query(session, sql, row -> deletes.get(row.getInt(1)).at(row.getLong(2), row.getString(3)));
    }

    /** Comparing such a column's values lets the planner use an index, and spares it making most rows' text. */
    private boolean isComparable(CatalogColumn column) {
        return !column.hasEquivalentTexts()
                || mapping.binding().target().uniques().stream()
                        .anyMatch(index -> index.columns().contains(column.name()));
    }

    private static String each(List<Integer> columns, IntFunction<String> part, String separator) {
        return columns.stream().map(part::apply).collect(Collectors.joining(separator));
    }
}
