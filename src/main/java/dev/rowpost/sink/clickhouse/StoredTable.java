package dev.rowpost.sink.clickhouse;

import dev.rowpost.api.TableName;
import dev.rowpost.sink.DatabaseCopy;
import dev.rowpost.sink.Failures;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A table or a view as ClickHouse describes it.
 *
 * @param definition the engine with its arguments, keys and settings
 * @param columns the types of the columns that an insert can give, by name and in order
 * @param sortedBy the columns that the sorting key depends on
 */
record StoredTable(
        TableName name,
        String uuid,
        String engine,
        String definition,
        String sortingKey,
        String comment,
        Map<String, String> columns,
        Set<String> sortedBy) {

    /** Those of these tables that exist. */
    static Map<TableName, StoredTable> read(Server server, Collection<TableName> names, Supplier<Duration> left) {
        Map<TableName, StoredTable> found = new HashMap<>();
        names.stream()
                .collect(Collectors.groupingBy(
                        TableName::schema,
                        Collectors.mapping(name -> Sql.literal(name.table()), Collectors.joining(", "))))
                .forEach((database, tables) -> read(server, database, tables, left, found));
        return found;
    }

    private static void read(
            Server server, String database, String tables, Supplier<Duration> left, Map<TableName, StoredTable> found) {
        Map<String, List<List<String>>> columnsByTable = server
                .texts(
                        List.of("table", "name", "type", "is_in_sorting_key", "default_kind IN ('', 'DEFAULT')"),
                        "FROM system.columns WHERE database = " + Sql.literal(database) + " AND table IN (" + tables
                                + ") ORDER BY position",
                        left)
                .stream()
                .collect(Collectors.groupingBy(row -> row.get(0)));
        for (List<String> row : server.texts(
                List.of("name", "uuid", "engine", "engine_full", "sorting_key", "comment"),
                "FROM system.tables WHERE database = " + Sql.literal(database) + " AND name IN (" + tables + ")",
                left)) {
            Map<String, String> columns = new LinkedHashMap<>();
            Set<String> sortedBy = new HashSet<>();
            for (List<String> column : columnsByTable.getOrDefault(row.get(0), List.of())) {
                if (column.get(4).equals("1")) {
                    columns.put(column.get(1), column.get(2));
                }
                if (column.get(3).equals("1")) {
                    sortedBy.add(column.get(1));
                }
            }
            if (columns.isEmpty()) {
                throw Failures.outage(
                        "ClickHouse has had the table " + database + "." + row.get(0)
                                + " created just now, or hides its columns",
                        "");
            }
            TableName name = new TableName(database, row.get(0));
            found.put(
                    name,
                    new StoredTable(
                            name, row.get(1), row.get(2), row.get(3), row.get(4), row.get(5), columns, sortedBy));
        }
    }

    /** The place in the sorting key of the term that has this column's whole value, or -1. */
    int placeInOrder(String column) {
        List<Expression> terms = Expression.of(sortingKey).terms();
        return IntStream.range(0, terms.size())
                .filter(place -> terms.get(place).isColumn(column)
                        || (isUuid(column) && terms.get(place).isUuidOrder(column)))
                .findFirst()
                .orElse(-1);
    }

    /** Turns a value of this column into what the table is sorted by. */
    String sortValue(String column, String value) {
        boolean converted =
                isUuid(column) && Expression.of(sortingKey).terms().stream().anyMatch(term -> term.isUuidOrder(column));
        return converted ? Expression.UUID_ORDER + "(" + value + ")" : value;
    }

    private boolean isUuid(String column) {
        return "UUID".equals(columns.get(column));
    }

    boolean isView() {
        return engine.equals("View");
    }

    /** Whether Rowpost made it, and so may alter it. A user's table may have a copy of the comment, but then has another order. */
    boolean isOwn() {
        return comment.startsWith(isView() ? DatabaseCopy.CREATED_BY_ROWPOST : Ddl.ownMark(sortedBy));
    }

    /** Whether other servers have its rows too, or in its place. */
    boolean isInCluster() {
        return engine.matches("(Replicated|Shared|Distributed).*");
    }
}
