package dev.rowpost.sink.postgres;

import dev.rowpost.api.Column;
import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.Quote;
import dev.rowpost.sink.DatabaseCopy;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Plans renames, new columns and new types. */
record ColumnChanges(PlanContext context, Binding binding) {
    List<SchemaChange> plan() throws SQLException {
        List<SchemaChange> changes = new ArrayList<>();
        Map<String, CatalogColumn> paired = new HashMap<>(binding.columns());
        renames().forEach((old, name) -> {
            changes.add(new SchemaChange(
                    "%s has no column %s, which was %s".formatted(binding.label(), name, old),
                    binding.alter() + " RENAME " + Quote.name(old) + " TO " + Quote.name(name)));
            CatalogColumn column = binding.target().column(old).orElseThrow();
            paired.remove(old, column);
            paired.put(name, column);
        });
        for (Column column : binding.table().columns()) {
            CatalogColumn there = paired.get(column.name());
            if (there == null) {
                changes.add(add(column));
            } else if (needsType(there, column)) {
                String type = context.type(column.sqlType(), column.baseSqlType());
                if (!type.equals(there.type())) {
                    changes.add(new Retype(context, binding, there, column.name(), type).plan());
                }
            }
        }
        return changes;
    }

    private Map<String, String> renames() {
        Map<String, List<String>> formerNames = new LinkedHashMap<>();
        binding.table()
                .columns()
                .forEach(column -> formerNames.put(
                        column.name(),
                        column.formerNames().stream()
                                .filter(name -> binding.target().column(name).isPresent())
                                .toList()));
        Set<String> present = new LinkedHashSet<>(binding.columns().keySet());
        binding.target().columns().forEach(column -> present.add(column.name()));
        return Renames.find(
                List.copyOf(formerNames.keySet()),
                name -> formerNames.getOrDefault(name, List.of()),
                new ArrayList<>(present));
    }

    /** PostgreSQL stores a constant default once, for the rows that exist, and keeps that value when the default is dropped. */
    private SchemaChange add(Column column) throws SQLException {
        String name = Quote.name(column.name());
        String add = binding.alter() + " ADD " + name + " " + context.type(column.sqlType(), column.baseSqlType());
        Optional<String> withValue = context.original()
                .filter(original -> context.createTables())
                .flatMap(original -> original.storedDefault(column.name()))
                .map(value -> "%s DEFAULT %s; %s ALTER %s DROP DEFAULT"
                        .formatted(add, Quote.literal(value), binding.alter(), name));
        return new SchemaChange(binding.label() + " has no column " + column.name(), add, target -> {
            if (withValue.isEmpty() || !SchemaChange.attempt(target, withValue.get())) {
                target.run(add);
            }
        });
    }

    private boolean needsType(CatalogColumn there, Column column) {
        String type = there.type();
        String base = column.baseSqlType();
        if (type.equals(column.sqlType())
                || type.equals(base)
                || !context.wants(context.refusal().isBadValue())) {
            return false;
        }
        if (column.formerTypes().contains(type)
                || binding.target().comment().startsWith(DatabaseCopy.CREATED_BY_ROWPOST)) {
            return !TypeWidths.keepsTexts(type, base);
        }
        // A person has chosen this type. It stays until the source's values outgrow it.
        return !TypeWidths.holds(type, base)
                && (column.formerTypes().stream().anyMatch(former -> TypeWidths.holds(type, former))
                        || (context.createTables() && context.refusal().isTooLarge() && TypeWidths.holds(base, type)));
    }
}
