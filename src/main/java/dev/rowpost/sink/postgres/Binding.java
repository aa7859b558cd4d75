package dev.rowpost.sink.postgres;

import dev.rowpost.api.Column;
import dev.rowpost.api.Table;
import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.CatalogTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A captured table, paired with its copy in the target.
 *
 * @param columns the copy's column for each of the source's names, where it has one
 */
record Binding(Table table, CatalogTable target, Map<String, CatalogColumn> columns) {
    /**
     * Pairs columns by name.
     *
     * @param earlier an earlier binding of the same version of the table. If one of its columns has another name now,
     *     a worker that knows a newer version has renamed it, and adding it again would split its values between two
     * columns.
     */
    static Binding of(Table table, CatalogTable target, @Nullable Binding earlier) {
        Map<String, CatalogColumn> byName = new HashMap<>();
        Map<Integer, CatalogColumn> byNumber = new HashMap<>();
        target.columns().forEach(column -> byName.put(column.name(), column));
        target.columns().forEach(column -> byNumber.put(column.number(), column));
        Map<String, CatalogColumn> columns = new HashMap<>();
        for (Column column : table.columns()) {
            CatalogColumn found = byName.get(column.name());
            CatalogColumn was = earlier != null && earlier.target.root() == target.root()
                    ? earlier.columns.get(column.name())
                    : null;
            if (found == null && was != null) {
                found = byNumber.get(was.number());
            }
            if (found != null) {
                columns.put(column.name(), found);
            }
        }
        return new Binding(table, target, columns);
    }

    CatalogColumn column(String sourceName) {
        return Objects.requireNonNull(columns.get(sourceName), sourceName);
    }

    /** The copy's key columns, in the order of the source's key. */
    List<CatalogColumn> key() {
        return table.key().stream().map(this::column).toList();
    }

    /** Whether an insert of a key that is there already fails. In a partitioned copy it may not. */
    boolean hasUniqueKey() {
        return target.uniqueOver(keyNames()).isPresent();
    }

    /** Whether the copy is a partition of one of these tables. */
    boolean liesIn(Set<Long> tables) {
        return target.root() != target.oid() && tables.contains(target.root());
    }

    /** Whether the copy has a column beside the one that it was renamed to. The new one then lacks the old values. */
    boolean hasOldAndNewName() {
        return table.columns().stream()
                .flatMap(column -> column.formerNames().stream())
                .anyMatch(name -> target.column(name).isPresent() && !columns.containsKey(name));
    }

    /** The copy's own rows, for a {@code FROM} clause. The source's children have copies of their own. */
    String rowsSql() {
        return (table.hasChildren() && target.partitionKey().isEmpty() ? "ONLY " : "") + target.sql();
    }

    /** Whether the copy's type keeps each value of a column as it is. */
    boolean keepsValues(Column source) {
        CatalogColumn copy = column(source.name());
        return copy.type().equals(source.sqlType())
                || copy.type().equals(source.baseSqlType())
                || copy.type().matches(TargetChecks.TEXT)
                || (copy.base().matches(TargetChecks.INTEGER)
                        && source.baseSqlType().matches(TargetChecks.INTEGER));
    }

    /** For messages. */
    String label() {
        return "the target's " + target.name();
    }

    String alter() {
        return "ALTER TABLE " + target.sql();
    }

    List<String> keyNames() {
        return key().stream().map(CatalogColumn::name).toList();
    }
}
