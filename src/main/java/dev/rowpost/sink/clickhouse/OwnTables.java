package dev.rowpost.sink.clickhouse;

import dev.rowpost.api.Column;
import dev.rowpost.api.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans how a table that Rowpost made, or is to make, comes to fit its source. Each plan can be broken off, and made again. */
final class OwnTables {
    private OwnTables() {}

    /** The next statements, or none if the table and its view fit. They may begin a {@link Rebuild}. */
    static List<String> plan(Copy copy, Map<TableName, StoredTable> stored) {
        StoredTable rows = stored.get(copy.rows());
        if (rows == null) {
            return stored.containsKey(copy.oldRows())
                    ? List.of(Ddl.createRows(copy))
                    : List.of(Ddl.createRows(copy), currentView(copy));
        } else if (stored.containsKey(copy.oldRows())) {
            return List.of();
        }
        List<String> statements = new ArrayList<>();
        Map<String, String> names = copy.namesIn(rows);
        if (needsRebuild(copy, rows, names)) {
            statements.add("RENAME TABLE " + Sql.name(copy.rows()) + " TO " + Sql.name(copy.oldRows()));
            if (mayReplaceView(copy, stored)) {
                statements.add(Ddl.createView(copy, copy.oldRows(), Ddl.shownColumns(rows)));
            }
            return statements;
        }
        String alter = "ALTER TABLE " + Sql.name(copy.rows());
        copy.columns().forEach((name, type) -> {
            String was = names.get(name);
            if (was == null) {
                statements.add(Ddl.addColumn(copy.rows(), name, type));
            } else if (!was.equals(name)) {
                statements.add(alter + " RENAME COLUMN IF EXISTS " + Sql.name(was) + " TO " + Sql.name(name));
            }
        });
        if (mayReplaceView(copy, stored) && !viewFits(copy, stored.get(copy.name()))) {
            statements.add(currentView(copy));
        }
        copy.table().formerColumns().stream()
                .flatMap(name -> Stream.of(name, Copy.nullFlag(name)))
                .filter(name -> rows.columns().containsKey(name) && !names.containsValue(name))
                .forEach(name -> statements.add(alter + " DROP COLUMN IF EXISTS " + Sql.name(name)));
        return statements;
    }

    /** A view that a user has put in the place of Rowpost's stays as it is. */
    static boolean mayReplaceView(Copy copy, Map<TableName, StoredTable> stored) {
        StoredTable view = stored.get(copy.name());
        return view == null || view.isOwn();
    }

    static String currentView(Copy copy) {
        return Ddl.createView(
                copy,
                copy.rows(),
                copy.table().columns().stream().map(Column::name).toList());
    }

    /** ClickHouse can't alter a key's column, and its change of a type stops at the first value that it can't convert. */
    private static boolean needsRebuild(Copy copy, StoredTable rows, Map<String, String> names) {
        Map<String, String> types = copy.columns();
        return !rows.sortedBy().equals(Set.copyOf(copy.table().key()))
                || names.entrySet().stream()
                        .anyMatch(name -> !Objects.equals(
                                types.get(name.getKey()), rows.columns().get(name.getValue())));
    }

    private static boolean viewFits(Copy copy, @Nullable StoredTable view) {
        Map<String, String> types = copy.columns();
        return view != null
                && view.comment().equals(Ddl.viewComment(copy.rows()))
                && view.columns().size() == copy.table().columns().size()
                && copy.table().columns().stream()
                        .map(Column::name)
                        .allMatch(name ->
                                Objects.equals(types.get(name), view.columns().get(name)));
    }
}
