package dev.rowpost.sink.clickhouse;

import dev.rowpost.api.Column;
import dev.rowpost.api.Options;
import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.sink.TableMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Says which tables in ClickHouse belong to a captured table. Users' data lives under these names, so they must never change. */
final class CopyNames {
    private final Options options;
    private final String database;
    private final TableMap entries;
    private final boolean history;

    CopyNames(Options options) {
        this.options = options;
        database = options.text("database").orElse("default");
        entries = new TableMap(options);
        history = options.flag("history").orElse(false);
    }

    Copy copyOf(Table table) {
        TableName first = table.capturedAs();
        String name = first.schema().equals("public") ? first.table() : first.schema() + "_" + first.table();
        return new Copy(entries.mapped(table).orElse(new TableName(database, name)), table, false);
    }

    Optional<Copy> historyOf(Copy copy) {
        return history ? Optional.of(History.of(copy)) : Optional.empty();
    }

    /** The copies and the histories. */
    List<Copy> allOf(List<Table> tables) {
        return tables.stream()
                .map(this::copyOf)
                .flatMap(copy -> Stream.concat(Stream.of(copy), historyOf(copy).stream()))
                .toList();
    }

    /** Refuses names that would be used twice. */
    void check(List<Table> tables) {
        entries.refuseMisspelling(tables);
        Map<TableName, TableName> users = new HashMap<>();
        for (Table table : tables) {
            for (TableName name : allOf(List.of(table)).stream()
                    .flatMap(copy -> copy.allNames().stream())
                    .toList()) {
                TableName other = users.put(name, table.name());
                if (other != null) {
                    throw entries.shared(other, table.name(), name);
                }
            }
            for (Column column : table.columns()) {
                if (column.name().startsWith(Copy.OWN_PREFIX)) {
                    throw options.invalid(
                            "type",
                            "keeps names that start with _rowpost_ for its own columns; rename the column "
                                    + column.name() + " of " + table.name() + ", or leave it out of the capture");
                }
            }
        }
    }
}
