package dev.rowpost.sink.clickhouse;

import dev.rowpost.api.Column;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.api.TableName;
import dev.rowpost.sink.Failures;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Checks that a table which Rowpost may not alter can hold an exact copy. */
final class UsersTables {
    private static final Pattern DISTRIBUTED =
            Pattern.compile("Distributed\\('[^']*', '([^']*)', '([^']*)'(.*)\\)( SETTINGS .*)?");
    private static final Pattern VERSIONED = Pattern.compile(
            "(Replicated|Shared)?ReplacingMergeTree\\(('[^']*', )*" + Copy.VERSION + "(, " + Copy.DELETED + ")?\\).*",
            Pattern.DOTALL);

    private UsersTables() {}

    /** The table that decides how rows are sorted and replaced: this one, or the one beneath a {@code Distributed} table. */
    static StoredTable local(Server server, StoredTable table, Supplier<Duration> left) {
        Matcher distributed = DISTRIBUTED.matcher(table.definition());
        if (!distributed.matches()) {
            return table;
        }
        TableName name = new TableName(distributed.group(1), distributed.group(2));
        return Optional.ofNullable(StoredTable.read(server, List.of(name), left).get(name))
                .orElseThrow(() -> unfit(
                        table,
                        "its shards' table " + name + " isn't on this server",
                        "Give the url of a server that has a shard"));
    }

    /** Throws an outage that says what to change. */
    static void check(Copy copy, StoredTable table, StoredTable local) {
        checkColumns(copy, table);
        if (!VERSIONED.matcher(local.definition()).matches()) {
            throw unfit(
                    local,
                    "its engine doesn't keep the row with the highest " + Copy.VERSION,
                    "Use ReplacingMergeTree(" + Copy.VERSION + ", " + Copy.DELETED
                            + "), or its Replicated or Shared form");
        }
        List<String> key = copy.table().key();
        for (String column : key) {
            if (local.placeInOrder(column) < 0) {
                throw unfit(
                        local,
                        "its ORDER BY lacks the key's column " + column + ", so rows would merge",
                        "Make the table again with that column in its ORDER BY");
            }
        }
        Matcher distributed = DISTRIBUTED.matcher(table.definition());
        if (distributed.matches()
                && !distributed.group(3).isEmpty()
                && !dependsOnlyOn(key, table, Expression.of(distributed.group(3)))) {
            throw unfit(
                    table,
                    "its sharding key could put two versions of a row on different shards",
                    "Shard it by a hash of the key's columns");
        }
    }

    /** Whether ClickHouse's index finds a row by its key. */
    static boolean isSortedByKey(Copy copy, StoredTable local) {
        return copy.table().key().stream().anyMatch(column -> local.placeInOrder(column) == 0);
    }

    private static void checkColumns(Copy copy, StoredTable table) {
        for (Map.Entry<String, String> own :
                List.of(Map.entry(Copy.VERSION, "UInt128"), Map.entry(Copy.DELETED, "UInt8"))) {
            if (!own.getValue().equals(table.columns().get(own.getKey()))) {
                throw unfit(
                        table,
                        "it has no column " + own.getKey() + " of type " + own.getValue(),
                        "Make the table again with that column, or give the copy another name in tables");
            }
        }
        for (Column column : copy.table().columns()) {
            boolean isKey = copy.table().key().contains(column.name());
            String natural = ColumnTypes.natural(column, isKey);
            String type = table.columns().get(column.name());
            if (type == null) {
                throw Failures.outage(
                        "the table " + table.name() + " in ClickHouse lacks the column " + column.name(),
                        "Add it",
                        Ddl.addColumn(table.name(), column.name(), natural));
            } else if (ColumnTypes.parse(type, column.baseSqlType())
                    .filter(found -> !isKey || found.keyText("").isPresent())
                    .isEmpty()) {
                throw unfit(
                        table,
                        "its column " + column.name() + " is " + type + ", which Rowpost can't fill exactly from "
                                + column.sqlType(),
                        "Make it " + natural);
            }
        }
    }

    private static boolean dependsOnlyOn(List<String> key, StoredTable table, Expression expression) {
        List<String> used =
                table.columns().keySet().stream().filter(expression::mentions).toList();
        return !used.isEmpty()
                && key.containsAll(used)
                && Stream.of("rand", "rand32", "rand64").noneMatch(expression::mentions);
    }

    private static SinkUnavailableException unfit(StoredTable table, String reason, String advice) {
        return Failures.outage("the table " + table.name() + " in ClickHouse can't hold the copy: " + reason, advice);
    }
}
