package dev.rowpost.sink;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Options;
import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.postgres.TableNames;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The {@code tables} option: where each table's copy is. */
public final class TableMap {
    private final Options options;
    private final Map<TableName, TableName> targets = new LinkedHashMap<>();
    private volatile Set<TableName> taken = Set.of();

    public TableMap(Options options) {
        this.options = options;
        options.texts("tables").forEach((source, target) -> targets.put(name(source, source), name(source, target)));
    }

    private TableName name(String entry, String text) {
        return TableNames.parse(text)
                .orElseThrow(() -> options.invalid(
                        "tables." + entry,
                        "must have schema.table on both sides, with double quotes around a name that holds a dot"));
    }

    /** A table that is renamed to one of these names stays with the copy that it had. */
    public void setTaken(Set<TableName> names) {
        taken = names;
    }

    public boolean hasEntry(TableName source) {
        return targets.containsKey(source);
    }

    /** The names to look under, in order. A missing copy is made under the last, which no rename changes. */
    public List<TableName> candidates(Table table) {
        return mapped(table)
                .map(List::of)
                .orElseGet(() -> ownName(table).equals(table.capturedAs())
                        ? List.of(table.capturedAs())
                        : List.of(table.name(), table.capturedAs()));
    }

    /** An entry may wait for a later capture, unless it looks like a misspelling of a table that has none. */
    public void refuseMisspelling(List<Table> tables) {
        Optional<Table> unmapped =
                tables.stream().filter(table -> mapped(table).isEmpty()).findFirst();
        for (TableName source : targets.keySet()) {
            if (unmapped.isPresent()
                    && tables.stream()
                            .noneMatch(table -> source.equals(table.name()) || source.equals(table.capturedAs()))) {
                throw options.invalid(
                        "tables." + source,
                        "is not captured by this queue, while " + unmapped.get().name()
                                + " is and has no entry; correct the name, capture it, or remove the entry");
            }
        }
    }

    public ConfigurationException shared(TableName one, TableName other, TableName target) {
        return options.invalid(
                "tables",
                "maps both %s and %s to %s, where their rows would merge; give each a table of its own"
                        .formatted(one, other, target));
    }

    /** The entry for the table, under its first name or today's. */
    public Optional<TableName> mapped(Table table) {
        return Optional.ofNullable(targets.getOrDefault(ownName(table), targets.get(table.capturedAs())));
    }

    private TableName ownName(Table table) {
        return taken.contains(table.name()) ? table.capturedAs() : table.name();
    }
}
