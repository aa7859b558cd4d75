package dev.rowpost.sink.postgres;

import dev.rowpost.api.Op;
import dev.rowpost.api.Row;
import dev.rowpost.postgres.TextRows;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An event, as values for its mapping's columns.
 *
 * @param index its position in the batch
 */
record Change(int index, Op op, Row key, Row row, ColumnMapping mapping) implements TextRows.Values {
    @Override
    public @Nullable ByteBuffer utf8(int column) {
        return (column < mapping.key().size() ? key : row).utf8(mapping.position(column));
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
