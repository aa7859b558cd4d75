package dev.rowpost.sink.postgres;

import static dev.rowpost.postgres.TextRows.TABLE;

import dev.rowpost.api.Column;
import dev.rowpost.api.Row;
import dev.rowpost.api.Table;
import dev.rowpost.postgres.BadValues;
import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.KeyedTable;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.postgres.TextRows;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Compares the source's rows with the copy's, in a query on the target. Values are the same if their texts are. Where
 * the target has another type, a {@link Conversion} decides.
 */
final class RowComparison {
    /** Each refused value takes queries of its own. Past this many in a column, its texts alone decide. */
    private static final int MAX_REFUSALS = 20;

    private final KeyedTable copy;
    private final Map<String, CatalogColumn> paired;
    private final Map<String, Conversion> conversions = new HashMap<>();
    private final Map<Integer, Integer> refusals = new HashMap<>();
    private final SqlSession session;

    /** The source's columns, with the key's first. */
    private final List<Column> columns;

    /** Call it inside a transaction of the session. */
    RowComparison(SqlSession session, Table table, KeyedTable copy, Map<String, CatalogColumn> paired)
            throws SQLException {
        this.session = session;
        this.copy = copy;
        this.paired = paired;
        columns = table.columns().stream()
                .sorted(Comparator.comparing(column -> table.key().indexOf(column.name()), Integer::compareUnsigned))
                .toList();
        for (Column column : columns) {
            CatalogColumn there = paired.get(column.name());
            if (there != null && !there.type().equals(column.sqlType())) {
                conversions.put(column.name(), Conversion.of(session, column, there));
            }
        }
    }

    boolean trustsEqualTexts(String column) {
        Conversion conversion = conversions.get(column);
        return conversion == null || conversion.trustsEqualTexts();
    }

    /**
     * For each of the copy's keys, whether the source's type would change it, as {@code date} does a time of day. A
     * look-up in the source would then find another key's row.
     */
    List<Boolean> changedBySourceType(List<List<String>> keys) throws SQLException {
        List<String> changes = new ArrayList<>();
        for (int i = 0; i < copy.key().size(); i++) {
            Conversion conversion = conversions.get(columns.get(i).name());
            if (conversion != null) {
                changes.add(conversion.changesKey(TextRows.text(i)));
            }
        }
        if (changes.isEmpty()) {
            return Collections.nCopies(keys.size(), false);
        }
        return BadValues.bisect(
                keys.stream().map(TextRows.Values::of).toList(),
                some -> {
                    TextRows rows =
                            new TextRows(some, IntStream.range(0, copy.key().size()));
                    String sql = "SELECT %s FROM %s ORDER BY s.n".formatted(String.join(" OR ", changes), rows.sql());
                    return session.read(() -> rows.query(session, sql, row -> row.getBoolean(1)));
                },
                refused -> List.of(true));
    }

    List<Optional<List<String>>> compare(List<Row> rows) throws SQLException {
        List<Optional<List<String>>> answers = new ArrayList<>();
        for (List<TextRows.Values> chunk : TextRows.chunks(values(rows, columns.size()), columns.size())) {
            Optional<List<Optional<List<String>>>> whole = BadValues.attempt(() -> compare(chunk, true));
            answers.addAll(whole.isPresent() ? whole.get() : compareByColumn(chunk));
        }
        return answers;
    }

    /** For rows of which a type refuses some value. It compares texts, and then converts those that differ. */
    private List<Optional<List<String>>> compareByColumn(List<TextRows.Values> rows) throws SQLException {
        List<Optional<List<String>>> answers =
                new ArrayList<>(BadValues.bisect(rows, some -> compare(some, false), one -> List.of(Optional.empty())));
        for (int position = 0; position < columns.size(); position++) {
            String name = columns.get(position).name();
            List<Integer> suspects = IntStream.range(0, rows.size())
                    .filter(i -> conversions.containsKey(name)
                            && answers.get(i).orElse(List.of()).contains(name))
                    .boxed()
                    .toList();
            for (int i : kept(position, rows, suspects)) {
                answers.set(
                        i,
                        answers.get(i)
                                .map(names -> names.stream()
                                        .filter(other -> !other.equals(name))
                                        .toList()));
            }
        }
        return answers;
    }

    /** Those of the suspects whose value in this column is the same after all. */
    private List<Integer> kept(int position, List<TextRows.Values> rows, List<Integer> suspects) throws SQLException {
        if (suspects.isEmpty()) {
            return List.of();
        }
        TextRows some = new TextRows(
                suspects.stream().map(rows::get).toList(),
                IntStream.concat(IntStream.range(0, copy.key().size()), IntStream.of(position)));
        Optional<List<Map.Entry<Integer, Boolean>>> found = BadValues.attempt(() -> copy.lookUp(
                some, differs(position, true), row -> Map.entry(suspects.get(row.getInt(1)), row.getBoolean(2))));
        if (found.isPresent()) {
            Map<Integer, Boolean> differs = new HashMap<>();
            found.get().forEach(row -> differs.merge(row.getKey(), row.getValue(), Boolean::logicalOr));
            return suspects.stream().filter(i -> !differs.getOrDefault(i, true)).toList();
        }
        if (suspects.size() == 1) {
            refusals.merge(position, 1, Integer::sum);
        }
        if (suspects.size() == 1 || refusals.getOrDefault(position, 0) >= MAX_REFUSALS) {
            return List.of();
        }
        List<Integer> kept = new ArrayList<>(kept(position, rows, suspects.subList(0, suspects.size() / 2)));
        kept.addAll(kept(position, rows, suspects.subList(suspects.size() / 2, suspects.size())));
        return kept;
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
        String text = there.textOf(TABLE);
        String textsDiffer = text + " COLLATE \"C\" IS DISTINCT FROM " + given;
        Conversion conversion = conversions.get(columns.get(position).name());
        if (conversion == null) {
            return textsDiffer;
        }
        return "CASE WHEN num_nulls(%s, %s) > 0 THEN %s WHEN %s THEN NOT %s ELSE false END"
                .formatted(
                        text,
                        given,
                        textsDiffer,
                        conversion.trustsEqualTexts() ? textsDiffer : "true",
                        converting ? conversion.keeps(text, given) : "false");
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
