package dev.rowpost.sink.postgres;

import dev.rowpost.api.Column;
import dev.rowpost.api.Event;
import dev.rowpost.api.Op;
import dev.rowpost.api.Row;
import dev.rowpost.api.Table;
import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.TextRows;
import dev.rowpost.sink.Failures;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Maps a copy's columns to their positions in events that all have the same columns. The key's columns come first. If the table
 * has no key, a row's place in the copy stands for one: {@link CountedRows} finds it for a delete, and an insert has none.
 */
final class ColumnMapping {
    private static final List<CatalogColumn> PLACE =
            List.of(systemColumn("tableoid", "oid"), systemColumn("ctid", "tid"));

    private final Binding binding;
    private final Table table;
    private final boolean delete;
    private final List<Column> keyColumns;
    private final List<Column> rowColumns;
    private final List<CatalogColumn> key;
    private final List<CatalogColumn> columns;
    private final int[] positions;
    private final boolean keyFromRow;

    ColumnMapping(Binding binding, Event sample) {
        this.binding = binding;
        table = Objects.requireNonNull(sample.table());
        delete = sample.op() == Op.DELETE;
        keyColumns = key(sample).columns();
        key = hasKey() ? binding.key() : PLACE;
        columns = new ArrayList<>(key);
        List<String> keyNames = binding.table().key();
        List<String> given = names(key(sample));
        keyFromRow = !hasKey() || !Set.copyOf(given).equals(Set.copyOf(keyNames));
        rowColumns = delete && !keyFromRow ? keyColumns : row(sample).columns();
        // An event from before the key was widened has the new key in its row. Any other key might merge two rows.
        List<String> keySource = keyFromRow ? names(row(sample)) : given;
        if (hasKey() && !(keyNames.containsAll(given) && keySource.containsAll(keyNames))) {
            throw Failures.rejected(
                    "a key that the table no longer has",
                    "Discard it, and run rowpost verify --repair",
                    "this event has the key (%s), and the table now has (%s); discard it, and run verify --repair"
                            .formatted(String.join(", ", given), String.join(", ", keyNames)));
        }
        IntStream.Builder places = IntStream.builder();
        IntStream.range(0, key.size()).forEach(i -> places.add(hasKey() ? keySource.indexOf(keyNames.get(i)) : i));
        List<String> values = delete && hasKey() ? List.of() : names(row(sample));
        for (int i = 0; i < values.size(); i++) {
            CatalogColumn column = binding.column(values.get(i));
            if (!keyNames.contains(values.get(i)) && !column.isGenerated()) {
                columns.add(column);
                places.add(i);
            }
        }
        positions = places.build().toArray();
    }

    /** The event's table, with any column that its row has and that the worker has not yet seen in the catalog. */
    static Table tableOf(Event event) {
        Table table = Objects.requireNonNull(event.table());
        Set<String> known =
                Set.copyOf(table.columns().stream().map(Column::name).toList());
        List<Column> columns = new ArrayList<>(table.columns());
        if (event.after() != null) {
            row(event).columns().stream()
                    .filter(column -> !known.contains(column.name()))
                    .forEach(columns::add);
        }
        return new Table(
                table.name(), table.capturedAs(), columns, table.key(), table.formerColumns(), table.hasChildren());
    }

    /** Null if the event has other columns. Rows of one mapping share their list of them, so that this is cheap. */
    @Nullable
    @SuppressWarnings("ReferenceEquality")
    Change change(int index, Event event) {
        if ((event.op() == Op.DELETE) != delete || !(event.table() == table || table.equals(event.table()))) {
            return null;
        }
        Row given = key(event);
        Row row = delete && !keyFromRow ? given : row(event);
        if (given.columns() != keyColumns || row.columns() != rowColumns) {
            return null;
        }
        Row keyRow = keyFromRow ? row : given;
        return new Change(index, event.op(), hasKey() ? keyRow::utf8 : column -> null, row, this);
    }

    /** Where a column of the copy is in a change's key or row. */
    int position(int column) {
        return positions[column];
    }

    Binding binding() {
        return binding;
    }

    /** The OID of the copy, or of its top table if it is a partition. */
    long root() {
        return binding.target().root();
    }

    /** The copy with its alias, for a {@code FROM} clause. */
    String tableSql() {
        return binding.rowsSql() + " " + TextRows.TABLE;
    }

    String hasKeySql() {
        return TextRows.hasKey(key);
    }

    boolean hasKey() {
        return table.hasKey();
    }

    boolean isDelete() {
        return delete;
    }

    /** Whether the worker may have taken two events of one row for events of two. */
    boolean mayRepeatKeys() {
        return hasKey() && (keyFromRow || key.stream().anyMatch(CatalogColumn::hasEquivalentTexts));
    }

    List<CatalogColumn> key() {
        return key;
    }

    List<CatalogColumn> columns() {
        return columns;
    }

    private static CatalogColumn systemColumn(String name, String type) {
        return new CatalogColumn(0, name, type, type, "pg_catalog", "", false, true, CatalogColumn.Fill.VIRTUAL);
    }

    private static Row key(Event event) {
        return Objects.requireNonNull(event.key());
    }

    private static Row row(Event event) {
        Row after = event.after();
        return after != null ? after : Objects.requireNonNullElseGet(event.before(), () -> key(event));
    }

    private static List<String> names(Row row) {
        return row.columns().stream().map(Column::name).toList();
    }
}
