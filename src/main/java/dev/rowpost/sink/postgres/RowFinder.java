package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.postgres.TextRows;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Finds the rows that one transaction's deletes of tables with no key stand for: one each, with the same text in every column.
 * If the copy has no index, each search reads it whole. So a transaction of many batches makes a temporary list of the rows' hashes.
 */
final class RowFinder {
    private static final int SCANS_PER_LIST = 4;
    private static final String FIND = """
            WITH wanted AS MATERIALIZED (SELECT s.n, %s AS line%s FROM %s WHERE true%s)
            SELECT n, table_id, place FROM (SELECT n, line, row_number() OVER (PARTITION BY line) AS nth FROM wanted) w
            JOIN (SELECT *, row_number() OVER (PARTITION BY line) AS nth FROM (%s) equal) found USING (line, nth)""";
    private static final String IN_TABLE = """
            SELECT * FROM (
                SELECT t.tableoid AS table_id, t.ctid AS place, %s AS line FROM %s WHERE EXISTS (SELECT FROM wanted w WHERE true%s) OFFSET 0
            ) candidates WHERE line IN (SELECT line FROM wanted)""";
    private static final String IN_LIST = """
            SELECT table_id, place, line FROM (SELECT line, count(*) AS deletes FROM wanted GROUP BY line) w, LATERAL (
                SELECT * FROM %3$s l WHERE hash = pg_catalog.hashtextextended(w.line, 0)
                    AND (SELECT %1$s FROM %2$s WHERE t.ctid = l.place AND t.tableoid = l.table_id) = w.line
                LIMIT w.deletes) listed""";
    private static final String MAKE_LIST = """
            DROP TABLE IF EXISTS %3$s; CREATE TEMPORARY TABLE %3$s ON COMMIT DROP AS
            SELECT pg_catalog.hashtextextended(%1$s, 0) AS hash, t.tableoid AS table_id, t.ctid AS place FROM %2$s;
            CREATE INDEX ON %3$s (hash); ANALYZE %3$s""";
    private static final String INDEXED = """
            SELECT attname, bool_or(attnum = indkey[0]) FROM pg_catalog.pg_index
            JOIN pg_catalog.pg_attribute ON attrelid = indrelid AND attnum = ANY ((indkey::int2[])[0 : indnkeyatts - 1])
            JOIN pg_catalog.pg_class i ON i.oid = indexrelid JOIN pg_catalog.pg_am m ON m.oid = relam
            WHERE indrelid = ?::int8::oid AND indisvalid AND indpred IS NULL AND amname IN ('btree', 'hash') GROUP BY 1""";

    /** How often each copy itself has been searched, by its OID. */
    private final Map<Long, Integer> scans = new HashMap<>();

    /** Takes deletes of one mapping. Returns those that have a row, each with its place. */
    List<Change> find(SqlSession session, List<Change> deletes) throws SQLException {
        Search search = new Search(session, deletes);
        long copy = deletes.get(0).mapping().binding().target().oid();
        if (scans.getOrDefault(copy, 0) >= SCANS_PER_LIST && search.hasList()) {
            List<Change> found = search.inList();
            // The list lacks the rows that this transaction has written since.
            if (found.size() == deletes.size()) {
                return found;
            }
        }
        if (scans.merge(copy, 1, Integer::sum) % SCANS_PER_LIST == 0 && !search.hasIndex()) {
            search.makeList();
            return search.inList();
        }
        return search.inTable();
    }

    private static final class Search {
        private final SqlSession session;
        private final List<Change> deletes;
        private final ColumnMapping mapping;
        private final List<Integer> all;
        private final List<Integer> comparable;

        /** For each column that an index has, whether one starts with it. */
        private final Map<String, Boolean> indexed = new HashMap<>();

        private final String line;
        private final String list;

        Search(SqlSession session, List<Change> deletes) throws SQLException {
            this.session = session;
            this.deletes = deletes;
            mapping = deletes.get(0).mapping();
            session.query(
                    INDEXED,
                    List.of(mapping.binding().target().oid()),
                    row -> indexed.merge(row.getString(1), row.getBoolean(2), Boolean::logicalOr));
            all = IntStream.range(mapping.key().size(), mapping.columns().size())
                    .boxed()
                    .toList();
            comparable = all.stream()
                    .filter(i -> isComparable(column(i)) && deletes.stream().allMatch(change -> change.utf8(i) != null))
                    .toList();
            line = line(i -> column(i).of(TextRows.TABLE));
            list = "pg_temp.rowpost_rows_" + mapping.binding().target().oid();
        }

        boolean hasIndex() {
            return comparable.stream()
                    .anyMatch(i -> indexed.getOrDefault(column(i).name(), false));
        }

        void makeList() throws SQLException {
            session.run(MAKE_LIST.formatted(line, mapping.tableSql(), list));
        }

        /** It goes if its batch is undone. */
        boolean hasList() throws SQLException {
            return !session.rows("SELECT WHERE pg_catalog.to_regclass(?) IS NOT NULL", list)
                    .isEmpty();
        }

        List<Change> inList() throws SQLException {
            return run(IN_LIST.formatted(line, mapping.tableSql(), list));
        }

        List<Change> inTable() throws SQLException {
            return run(IN_TABLE.formatted(
                    line,
                    mapping.tableSql(),
                    each(comparable, i -> " AND " + column(i).matches(TextRows.TABLE, "w.v" + i), "")));
        }

        private List<Change> run(String equalRows) throws SQLException {
            // The declared type rounds and pads a value as the insert did. A cast also cuts a text that the insert
            // would have refused.
            IntFunction<String> value = i -> TextRows.text(i) + "::" + column(i).type();
            List<Integer> limited = all.stream()
                    .filter(i -> column(i).base().matches("character varying|bpchar|bit varying|\"bit\""))
                    .toList();
            String uncut = each(
                    limited,
                    i -> " AND (pg_catalog.rtrim(%s::text) = pg_catalog.rtrim(%s)) IS NOT FALSE"
                            .formatted(value.apply(i), TextRows.text(i)),
                    "");
            TextRows rows = new TextRows(deletes, all.stream().mapToInt(i -> i));
            String sql = FIND.formatted(
                    line(value),
                    each(comparable, i -> ", " + value.apply(i) + " AS v" + i, ""),
                    rows.sql(),
                    uncut,
                    equalRows);
            return rows.query(session, sql, row -> deletes.get(row.getInt(1)).at(row.getLong(2), row.getString(3)));
        }

        /** Comparing such a column's values lets the planner use an index, and spares it making most rows' text. */
        private boolean isComparable(CatalogColumn column) {
            return !column.hasEquivalentTexts() || indexed.containsKey(column.name());
        }

        private String line(IntFunction<String> value) {
            return "ROW(" + each(all, value, ", ") + ")::text COLLATE \"C\"";
        }

        private CatalogColumn column(int place) {
            return mapping.columns().get(place);
        }

        private static String each(List<Integer> columns, IntFunction<String> part, String separator) {
            return columns.stream().map(part::apply).collect(Collectors.joining(separator));
        }
    }
}
