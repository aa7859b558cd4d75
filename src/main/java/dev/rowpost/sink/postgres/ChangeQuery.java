package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.postgres.TextRows;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Builds one query about changes and the target's rows. Each relation that it makes has the change's index as
 * {@code _rowpost_n}, and those of the copy's columns that a given piece of SQL names.
 */
final class ChangeQuery {
    /** A change, and the change that it needs, if the batch has that one. */
    record Pair(int index, int other) {
        boolean hasOther() {
            return other >= 0;
        }
    }

    private static final String GENERATED = """
            SELECT attname, pg_get_expr(adbin, adrelid) FROM pg_attribute JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
            WHERE attrelid = ?::int8::oid AND attgenerated <> ''""";

    private final SqlSession session;
    private final List<String> relations = new ArrayList<>();
    private final List<@Nullable Object> parameters = new ArrayList<>();

    ChangeQuery(SqlSession session) {
        this.session = session;
    }

    /** Whether the SQL has the column's name as a word. A string constant may match too, which does no harm. */
    static boolean names(String sql, CatalogColumn column) {
        return Pattern.compile("(?<!\\w)" + Pattern.quote(column.name().replace("\"", "\"\"")) + "(?!\\w)")
                .matcher(sql)
                .find();
    }

    /** SQL that is true if a row of {@link #stored} is the table's row with the other alias. */
    static String isRow(String stored, String row) {
        return "%1$s._rowpost_table = %2$s.tableoid AND %1$s._rowpost_place = %2$s.ctid".formatted(stored, row);
    }

    /** The rows that these changes of one table will replace or delete. With no changes it has the side's columns. */
    String stored(List<Change> changes, String table, String reading) {
        if (changes.isEmpty()) {
            return add(List.of("SELECT 0 AS _rowpost_n, tableoid AS _rowpost_table, ctid AS _rowpost_place, * FROM "
                    + table + " WHERE false"));
        }
        List<String> parts = new ArrayList<>();
        for (List<Change> group : Change.byMapping(changes)) {
            ColumnMapping mapping = group.get(0).mapping();
            String columns = named(mapping, reading).stream()
                    .map(column -> ", " + column.of("t"))
                    .collect(Collectors.joining());
            parts.add("SELECT %s, t.tableoid AS _rowpost_table, t.ctid AS _rowpost_place%s FROM %s JOIN %s ON %s"
                    .formatted(
                            index(group), columns, send(Change.keys(group)), mapping.tableSql(), mapping.hasKeySql()));
        }
        return add(parts);
    }

    /** The rows as these upserts of one table will leave them. */
    String proposed(List<Change> upserts, String table, String reading) throws SQLException {
        if (upserts.isEmpty()) {
            return stored(upserts, table, reading);
        }
        List<String> parts = new ArrayList<>();
        for (List<Change> group : Change.byMapping(upserts)) {
            parts.add(proposed(group, reading));
        }
        return add(parts);
    }

    /** Runs a query that gives two indexes, of which the second may be NULL. */
    List<Pair> pairs(String select) throws SQLException {

        return session.query(
                "WITH " + String.join(", ", relations) + " " + TargetSql.escape(select),
                parameters,
                row -> new Pair(row.getInt(1), row.getObject(2) == null ? -1 : row.getInt(2)));
    }

    private String proposed(List<Change> group, String reading) throws SQLException {
        ColumnMapping mapping = group.get(0).mapping();
        List<CatalogColumn> wanted = named(mapping, reading);
        Map<String, String> generated = new HashMap<>();
        if (wanted.stream().anyMatch(CatalogColumn::isGenerated)) {
            session.query(
                            GENERATED,
                            List.of(mapping.root()),
                            row -> Map.entry(row.getString(1), TargetSql.escape(row.getString(2))))
                    .forEach(entry -> generated.put(entry.getKey(), entry.getValue()));
        }
        List<CatalogColumn> inputs = named(mapping, reading + " " + String.join(" ", generated.values()));
        StringBuilder values = new StringBuilder();
        for (CatalogColumn column : inputs) {
            int place = mapping.columns().indexOf(column);
            // A column that the events lack keeps its value.
            values.append(", %s AS %s"
                    .formatted(
                            place < 0 ? column.of("t") : column.parse(TextRows.text(place)),
                            Quote.name(column.name())));
        }
        TextRows rows = new TextRows(
                group,
                IntStream.concat(
                        IntStream.range(0, mapping.key().size()),
                        inputs.stream().mapToInt(mapping.columns()::indexOf).filter(place -> place >= 0)));
        String outputs = wanted.stream()
                .map(column -> ", %s AS %s"
                        .formatted(
                                generated.getOrDefault(column.name(), Quote.name(column.name())),
                                Quote.name(column.name())))
                .collect(Collectors.joining());
        return "SELECT _rowpost_n%s FROM (SELECT %s%s FROM %s LEFT JOIN %s ON %s) given"
                .formatted(outputs, index(group), values, send(rows), mapping.tableSql(), mapping.hasKeySql());
    }

    private static List<CatalogColumn> named(ColumnMapping mapping, String sql) {
        return mapping.binding().target().columns().stream()
                .filter(column -> names(sql, column))
                .toList();
    }

    // These two add parameters, so they are called in the order in which their SQL appears.

    private String index(List<Change> changes) {
        parameters.add(changes.stream().mapToInt(Change::index).toArray());
        return "(?::int4[])[s.n + 1] AS _rowpost_n";
    }

    private String send(TextRows rows) {
        parameters.addAll(rows.parameters());
        return rows.sql();
    }

    private String add(List<String> parts) {
        String name = "_rowpost_" + relations.size();
        relations.add(name + " AS MATERIALIZED (" + String.join(" UNION ALL ", parts) + ")");
        return name;
    }
}
