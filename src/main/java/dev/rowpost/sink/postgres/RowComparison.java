package dev.rowpost.sink.postgres;

import static dev.rowpost.postgres.TextRows.TABLE;

import dev.rowpost.api.Column;
import dev.rowpost.api.Row;
import dev.rowpost.api.Table;
import dev.rowpost.postgres.BadValues;
import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.KeyedTable;
import dev.rowpost.postgres.TextRows;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Compares the source's rows with the copy's, in a query on the target. Values are the same if their texts are. Where
 * the target has another type, they are also the same if the source's text, read as that type without its length or
 * precision, gives the value.
 */
final class RowComparison {
    private final KeyedTable copy;
    private final Map<String, CatalogColumn> paired;

    /** The source's columns, with the key's first. */
    private final List<Column> columns;

    RowComparison(Table table, KeyedTable copy, Map<String, CatalogColumn> paired) {
        this.copy = copy;
        this.paired = paired;
        columns = table.columns().stream()
                .sorted(Comparator.comparing(column -> table.key().indexOf(column.name()), Integer::compareUnsigned))
                .toList();
    }

    List<Optional<List<String>>> compare(List<Row> rows) throws SQLException {
        List<Optional<List<String>>> answers = new ArrayList<>();
        for (List<TextRows.Values> chunk : TextRows.chunks(values(rows, columns.size()), columns.size())) {
            answers.addAll(BadValues.bisect(
                    chunk,
                    some -> compare(some, true),
                    one -> BadValues.attempt(() -> compare(one, false)).orElse(List.of(Optional.empty()))));
        }
        return answers;
    }

    List<Boolean> contains(List<Row> keys) throws SQLException {
        int width = copy.key().size();
        return BadValues.bisect(
                values(keys, width),
                some -> {
                    List<Boolean> present = new ArrayList<>(Collections.nCopies(some.size(), false));
                    copy.lookUp(new TextRows(some, IntStream.range(0, width)), "true", row -> row.getInt(1))
                            .forEach(position -> present.set(position, true));
                    return present;
                },
                one -> List.of(false));
    }

    private List<Optional<List<String>>> compare(List<TextRows.Values> rows, boolean converting) throws SQLException {
        String differing = IntStream.range(0, columns.size())
                .mapToObj(i -> "CASE WHEN " + differs(i, converting) + " THEN " + i + " END")
                .collect(Collectors.joining(", ", "array_to_string(ARRAY[", "], ',')"));
        List<Optional<List<String>>> answers = new ArrayList<>(Collections.nCopies(rows.size(), Optional.empty()));
        for (Map.Entry<Integer, String> found : copy.lookUp(
                new TextRows(rows, IntStream.range(0, columns.size())),
                differing,
                row -> Map.entry(row.getInt(1), row.getString(2)))) {
            // Of rows that share a key, one that differs counts.
            if (answers.get(found.getKey()).map(List::isEmpty).orElse(true)) {
                answers.set(found.getKey(), Optional.of(names(found.getValue())));
            }
        }
        return answers;
    }

    private List<String> names(String positions) {
        return positions.isEmpty()
                ? List.of()
                : Stream.of(positions.split(",", -1))
                        .map(position -> columns.get(Integer.parseInt(position)).name())
                        .toList();
    }

    private String differs(int position, boolean converting) {
        CatalogColumn there = paired.get(columns.get(position).name());
        String given = TextRows.text(position);
        if (there == null) {
            return given + " IS NOT NULL";
        }
        String differsFrom = there.textOf(TABLE) + " COLLATE \"C\" IS DISTINCT FROM ";
        if (!converting || there.type().equals(columns.get(position).sqlType())) {
            return differsFrom + given;
        }
        // A scale or a length pads the text, and leaves the value as it is.
        String converted = there.base().matches("numeric|bpchar")
                ? "(" + there.matches(TABLE, given) + ") IS NOT TRUE"
                : differsFrom + "concat(" + there.parse(given) + ")";
        return "CASE WHEN %1$s%2$s THEN %2$s IS NULL OR %3$s END".formatted(differsFrom, given, converted);
    }

    /** The first {@code width} of {@link #columns}, from rows that have them in any order. */
    @SuppressWarnings("ReferenceEquality")
    private List<TextRows.Values> values(List<Row> rows, int width) {
        List<TextRows.Values> values = new ArrayList<>(rows.size());
        List<Column> mapping = List.of();
        int[] positions = {};
        for (Row row : rows) {
            if (row.columns() != mapping) {
                mapping = row.columns();
                positions = positions(mapping, width);
            }
            int[] places = positions;
            values.add(column -> row.utf8(places[column]));
        }
        return values;
    }

    private int[] positions(List<Column> mapping, int width) {
        List<String> names = mapping.stream().map(Column::name).toList();
        int[] positions = columns.stream()
                .limit(width)
                .mapToInt(column -> names.indexOf(column.name()))
                .toArray();
        if (IntStream.of(positions).anyMatch(position -> position < 0)) {
            throw new IllegalStateException("the table's columns changed meanwhile; run verify again");
        }
        return positions;
    }
}
