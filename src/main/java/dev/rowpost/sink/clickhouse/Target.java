package dev.rowpost.sink.clickhouse;

import dev.rowpost.api.Column;
import dev.rowpost.api.Row;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A stored table with the way that each of its columns is written. It has only the source's columns that it can take. */
final class Target {
    /** A row's values, by their position among the source table's columns. */
    @FunctionalInterface
    interface Values {
        /** UTF-8 in a buffer with an accessible array, or null for NULL. */
        @Nullable
        ByteBuffer get(int column);
    }

    /** A column in ClickHouse, and the position of the source's column that fills it. */
    record Field(String name, ColumnType type, int column, boolean isKey) {
        void write(BinaryOutput out, Values values) {
            ByteBuffer text = values.get(column);
            if (text == null) {
                type.writeNull(out);
            } else {
                int from = text.arrayOffset() + text.position();
                type.write(out, text.array(), from, from + text.remaining());
            }
        }

        /** Writes nothing if the value doesn't fit. */
        boolean tryWrite(BinaryOutput out, Values values) {
            int start = out.size();
            try {
                write(out, values);
                return true;
            } catch (UnfitValueException e) {
                out.truncate(start);
                return false;
            }
        }
    }

    private final Copy copy;
    private final StoredTable stored;
    private final StoredTable local;
    private final List<Field> fields = new ArrayList<>();
    private final List<Field> key;

    /** Takes the table to write to, and {@link UsersTables#local the one} that has its rows. */
    Target(Copy copy, StoredTable stored, StoredTable local) {
        this.copy = copy;
        this.stored = stored;
        this.local = local;
        List<Column> columns = copy.table().columns();
        for (int i = 0; i < columns.size(); i++) {
            String name = columns.get(i).name();
            ColumnType type = ColumnTypes.parse(
                            stored.columns().getOrDefault(name, ""),
                            columns.get(i).baseSqlType())
                    .orElse(null);
            if (type != null) {
                fields.add(new Field(name, type, i, copy.table().key().contains(name)));
            }
            if (type instanceof ArrayType && "Bool".equals(stored.columns().get(Copy.nullFlag(name)))) {
                fields.add(new Field(Copy.nullFlag(name), new SimpleTypes.NullFlag("Bool", 1), i, false));
            }
        }
        key = copy.table().key().stream()
                .flatMap(name -> fields.stream().filter(field -> field.name().equals(name)))
                .toList();
    }

    Copy copy() {
        return copy;
    }

    StoredTable stored() {
        return stored;
    }

    StoredTable local() {
        return local;
    }

    List<Field> fields() {
        return fields;
    }

    /** In the key's order. */
    List<Field> key() {
        return key;
    }

    /** Whether the table is also sorted by a column that an update can change. ClickHouse then takes the two versions for two rows. */
    boolean rowsCanMove() {
        return !copy.table().key().containsAll(local.sortedBy());
    }

    /** Reads rows of any layout. A column that a row lacks, since it was added later, is NULL. */
    Function<Row, Values> newRowReader() {
        IdentityHashMap<List<Column>, int[]> byLayout = new IdentityHashMap<>();
        return row -> {
            int[] places = byLayout.computeIfAbsent(row.columns(), this::placesIn);
            return column -> places[column] < 0 ? null : row.utf8(places[column]);
        };
    }

    private int[] placesIn(List<Column> layout) {
        List<String> names = layout.stream().map(Column::name).toList();
        Map<String, List<String>> former = copy.formerNames();
        return copy.table().columns().stream()
                .mapToInt(column -> Stream.concat(
                                Stream.of(column.name()), former.getOrDefault(column.name(), List.of()).stream())
                        .mapToInt(names::indexOf)
                        .filter(place -> place >= 0)
                        .findFirst()
                        .orElse(-1))
                .toArray();
    }
}
