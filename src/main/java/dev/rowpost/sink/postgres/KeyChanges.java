package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.Quote;
import dev.rowpost.sink.DatabaseCopy;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Plans an index over the source's key, and the end of those over a key that the source has replaced. */
record KeyChanges(PlanContext context, Binding binding) {
    List<SchemaChange> plan() throws SQLException {
        List<SchemaChange> changes = new ArrayList<>();
        if (!context.createTables()) {
            return changes; // TargetChecks names the statement.
        }
        CatalogTable copy = binding.target();
        List<CatalogTable.Unique> obsolete =
                copy.uniques().stream().filter(this::isObsolete).toList();
        boolean hasKey = binding.table().hasKey();
        boolean isMissing = hasKey
                && (copy.partitionKey().isEmpty()
                        ? !binding.hasUniqueKey()
                        : !TargetChecks.hasKeyIndex(context.target(), binding));
        if (obsolete.isEmpty() && !isMissing) {
            return changes;
        }
        String problem = "%s has another key than the source's (%s)"
                .formatted(binding.label(), String.join(", ", binding.table().key()));
        for (Constraint constraint : new ConstraintChanges(context, binding).dropped(false)) {
            if (!constraint.referenced().isEmpty()) {
                changes.add(new SchemaChange(problem, constraint.dropSql()));
            }
        }
        for (Constraint constraint :
                obsolete.isEmpty() ? List.<Constraint>of() : Constraint.of(context.target(), copy)) {
            if (constraint.kind() != Constraint.Kind.FOREIGN_KEY
                    && obsolete.stream().anyMatch(old -> old.name().equals(constraint.name()))) {
                changes.add(new SchemaChange(problem, constraint.dropSql()));
            }
        }
        // In a partitioned copy, the index that was dropped may have been the one that found the key.
        if (isMissing || (hasKey && !binding.hasUniqueKey())) {
            changes.add(
                    add(problem, copy.uniques().stream().anyMatch(key -> key.primary() && !obsolete.contains(key))));
        }
        return changes;
    }

    private SchemaChange add(String problem, boolean keepsPrimary) {
        CatalogTable copy = binding.target();
        String key = Quote.names("", binding.keyNames());
        String sql = "%s ADD %s (%s)".formatted(binding.alter(), keepsPrimary ? "UNIQUE" : "PRIMARY KEY", key);
        boolean isReplaced = formerKeys().size() > 1
                || (copy.uniques().isEmpty() && copy.comment().startsWith(DatabaseCopy.CREATED_BY_ROWPOST));
        return new SchemaChange(problem, sql, target -> {
            target.run("LOCK " + copy.sql());
            if (isReplaced) {
                // No event can find these rows. They got their new key with no event, or their events have that key
                // already.
                OldValues.moveRows(
                        target,
                        copy,
                        binding.rowsSql(),
                        "num_nulls(%1$s) > 0 OR (%1$s) IN (SELECT %1$s FROM %2$s GROUP BY %1$s HAVING count(*) > 1)"
                                .formatted(key, binding.rowsSql()));
            }
            if (copy.partitionKey().isEmpty()) {
                target.run(sql);
            } else if (!SchemaChange.attempt(target, sql)) {
                target.run("CREATE INDEX ON %s (%s)".formatted(copy.sql(), key));
            }
        });
    }

    /** Whether it is over a former key of the source, and could refuse one of today's rows. */
    private boolean isObsolete(CatalogTable.Unique index) {
        Set<String> columns = Set.copyOf(index.columns());
        if (columns.equals(Set.copyOf(binding.keyNames())) || !formerKeys().contains(columns)) {
            return false;
        }
        CatalogTable original = context.original().orElseThrow().catalog();
        return original.uniqueOver(columns).isEmpty()
                || !binding.columns().keySet().containsAll(columns)
                || (index.primary()
                        && !columns.stream()
                                .flatMap(name -> original.column(name).stream())
                                .allMatch(CatalogColumn::notNull));
    }

    /** With today's. */
    private Collection<Set<String>> formerKeys() {
        return context.original().stream()
                .flatMap(original -> original.seen(Original.Kind.KEY).stream())
                .collect(Collectors.groupingBy(
                        Original.Seen::subject, Collectors.mapping(Original.Seen::name, Collectors.toSet())))
                .values();
    }
}
