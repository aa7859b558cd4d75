package dev.rowpost.sink.postgres;

import dev.rowpost.api.Op;
import dev.rowpost.api.Row;
import dev.rowpost.postgres.TextRows;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An event, as values for its mapping's columns.
 *
 * @param index its position in the batch
 * @param key for a table with no key, the place of the copy's row that a delete removes
 */
record Change(int index, Op op, TextRows.Values key, Row row, ColumnMapping mapping) implements TextRows.Values {
    @Override
    public @Nullable ByteBuffer utf8(int column) {
        int position = mapping.position(column);
        return column < mapping.key().size() ? key.utf8(position) : row.utf8(position);
    }

    Change at(long table, String place) {
        return new Change(index, op, TextRows.Values.of(List.of(String.valueOf(table), place)), row, mapping);
    }

    // A batch has one change at each index, and comparing rows would read all their values.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Change change && index == change.index;
    }

    @Override
    public int hashCode() {
        return index;
    }

    /** Groups changes by something of their mappings, and keeps their order. */
    static <K> Map<K, List<Change>> group(Collection<Change> changes, Function<ColumnMapping, K> by) {
        Map<K, List<Change>> groups = new LinkedHashMap<>();
        Map<ColumnMapping, List<Change>> byMapping = new HashMap<>();
        Function<ColumnMapping, List<Change>> groupOf =
                mapping -> groups.computeIfAbsent(by.apply(mapping), first -> new ArrayList<>());
        for (Change change : changes) {
            byMapping.computeIfAbsent(change.mapping, groupOf).add(change);
        }
        return groups;
    }

    static Collection<List<Change>> byMapping(Collection<Change> changes) {
        return group(changes, Function.identity()).values();
    }

    static List<Change> upserts(List<Change> changes) {
        return changes.stream().filter(change -> !change.mapping.isDelete()).toList();
    }

    static List<Change> deletes(List<Change> changes) {
        return changes.stream().filter(change -> change.mapping.isDelete()).toList();
    }

    /** The keys of changes to one table. */
    static TextRows keys(List<Change> changes) {
        return new TextRows(
                changes, IntStream.range(0, changes.get(0).mapping.key().size()));
    }

    static List<Change> at(List<Change> changes, BitSet positions) {
        return positions.stream().mapToObj(changes::get).toList();
    }

    static List<Change> except(List<Change> changes, BitSet positions) {
        return IntStream.range(0, changes.size())
                .filter(i -> !positions.get(i))
                .mapToObj(changes::get)
                .toList();
    }
}
