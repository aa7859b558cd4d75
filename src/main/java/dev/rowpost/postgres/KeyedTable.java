package dev.rowpost.postgres;

import static dev.rowpost.postgres.TextRows.TABLE;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table by its key, each time in a short read-only transaction. Rows with a NULL in the key are in no range.
 */
public final class KeyedTable {
    private final SqlSession session;
    private final List<CatalogColumn> key;
    private final String from;
    private final String order;
    private final boolean unique;

    /** The key's columns that are not in the table's primary key. A search for NULL may read the whole table. */
    private final List<CatalogColumn> nullable;

    /** @param rows the table as a {@code FROM} clause names it, with or without its children */
    public KeyedTable(SqlSession session, CatalogTable table, String rows, List<CatalogColumn> key) {
        this.session = session;
        this.key = key;
        from = rows + " " + TABLE;
        order = each(i -> key.get(i).of(TABLE), ", ");
        unique =
                table.uniqueOver(key.stream().map(CatalogColumn::name).toList()).isPresent();
        nullable = key.stream()
                .filter(column -> table.uniques().stream()
                        .noneMatch(index -> index.primary() && index.columns().contains(column.name())))
                .toList();
    }

    public List<CatalogColumn> key() {
        return key;
    }

    public long count() throws SQLException {
        return session.read(() -> session.query("SELECT count(*) FROM " + from, List.of(), row -> row.getLong(1)))
                .get(0);
    }

    /** The range of the next {@code rows} rows. */
    public KeyRange next(@Nullable List<String> after, int rows) throws SQLException {
        List<List<String>> last = keys(after, rows - 1, 1);
        return new KeyRange(after, last.isEmpty() ? null : last.get(0));
    }

    public List<List<String>> keys(@Nullable List<String> after, int offset, int limit) throws SQLException {
        return queryByIndex(
                "SELECT %s FROM (SELECT %s FROM %s WHERE %s ORDER BY %2$s OFFSET %5$s LIMIT %6$s) t ORDER BY %2$s"
                        .formatted(keyTexts(), order, from, within(new KeyRange(after, null)), offset, limit),
                this::readKey);
    }

    /** Reads at most {@code limit} rows, since a range from a database with another sort order can have any number. */
    public Digest digest(KeyRange range, List<CatalogColumn> columns, long limit) throws SQLException {
        String values = columns.stream().map(column -> column.of(TABLE)).collect(Collectors.joining(", "));
        String lines = "SELECT ROW(%s)::text FROM %s WHERE %s LIMIT %s".formatted(values, from, within(range), limit);
        return queryByIndex(Digest.query(lines), Digest::read).get(0);
    }

    /** Selects expressions over {@link TextRows#TABLE}, in key order. */
    public <T> List<T> select(KeyRange range, String values, SqlSession.Reader<T> reader) throws SQLException {
        return queryByIndex(
                "SELECT %s FROM %s WHERE %s ORDER BY %s".formatted(values, from, within(range), order), reader);
    }

    /**
     * Selects a position and then the expressions, for each given row that this table has. The key comes first in each.
     */
    public <T> List<T> lookUp(TextRows rows, String values, SqlSession.Reader<T> reader) throws SQLException {
        String sql = "SELECT s.n, %s FROM %s JOIN %s ON %s".formatted(values, rows.sql(), from, TextRows.hasKey(key));
        return session.read(() -> rows.query(session, sql, reader));
    }

    /**
     * Describes the rows that no key identifies: all but one of those that share a key in the range, and, if the range
     * goes to the end, those with a NULL in the key.
     */
    public List<String> unmatchable(KeyRange range, long offset, int limit) throws SQLException {
        String label = each(i -> "coalesce(" + key.get(i).textOf(TABLE) + ", 'NULL')", " || ', ' || ");
        List<String> parts = new ArrayList<>();
        if (!unique) {
            parts.add("""
                    SELECT label || ' (again)' FROM (
                        SELECT %s AS label, row_number() OVER (PARTITION BY %s) AS n FROM %s WHERE %s) r
                    WHERE n > 1""".formatted(label, order, from, within(range)));
        }
        if (range.last() == null && !nullable.isEmpty()) {
            String hasNull = nullable.stream()
                    .map(column -> column.of(TABLE) + " IS NOT DISTINCT FROM NULL")
                    .collect(Collectors.joining(" OR "));
            parts.add("SELECT %s FROM %s WHERE %s".formatted(label, from, hasNull));
        }
        String sql = String.join(" UNION ALL ", parts) + " ORDER BY 1 OFFSET " + offset + " LIMIT " + limit;
        return parts.isEmpty() ? List.of() : session.read(() -> session.query(sql, List.of(), row -> row.getString(1)));
    }

    private String keyTexts() {
        return each(i -> key.get(i).textOf(TABLE) + " AS \"rowpost key " + i + "\"", ", ");
    }

    private List<String> readKey(ResultSet row) throws SQLException {
        List<String> texts = new ArrayList<>(key.size());
        for (int i = 1; i <= key.size(); i++) {
            texts.add(row.getString(i));
        }
        return texts;
    }

    /** With stale statistics the planner would scan or sort the whole table for each range. */
    private <T> List<T> queryByIndex(String sql, SqlSession.Reader<T> reader) throws SQLException {
        return session.read(() -> {
            if (unique) {
                session.run("SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off;"
                        + " SET LOCAL max_parallel_workers_per_gather = 0");
            }
            return session.query(sql, List.of(), reader);
        });
    }

    private String within(KeyRange range) {
        return each(i -> key.get(i).of(TABLE) + " IS DISTINCT FROM NULL", " AND ")
                + (range.after() == null ? "" : " AND " + compare(">", range.after()))
                + (range.last() == null ? "" : " AND " + compare("<=", range.last()));
    }

    private String compare(String operator, List<String> texts) {
        IntFunction<String> mine = i -> key.get(i).parse(key.get(i).of(TABLE));
        IntFunction<String> other = i -> key.get(i).parse(Quote.literal(texts.get(i)));
        if (key.stream().map(CatalogColumn::operators).distinct().count() == 1) {
            return "(%s) OPERATOR(%s.%s) (%s)"
                    .formatted(each(mine, ", "), key.get(0).operators(), operator, each(other, ", "));
        }
        // A row comparison takes all its operators from one schema.
        String strict = operator.substring(0, 1);
        IntFunction<String> left =
                i -> mine.apply(i) + " OPERATOR(" + key.get(i).operators() + ".";
        IntFunction<String> right = i -> ") " + other.apply(i);
        String sql = String.valueOf(operator.endsWith("="));
        for (int i = key.size() - 1; i >= 0; i--) {
            sql = "(%1$s%3$s%2$s OR %1$s=%2$s AND %4$s)".formatted(left.apply(i), right.apply(i), strict, sql);
        }
        return left.apply(0) + strict + "=" + right.apply(0) + " AND " + sql;
    }

    private String each(IntFunction<String> part, String separator) {
        return IntStream.range(0, key.size()).mapToObj(part).collect(Collectors.joining(separator));
    }
}
