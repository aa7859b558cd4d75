package dev.rowpost.sink.clickhouse;

import dev.rowpost.api.Column;
import dev.rowpost.api.TableName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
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
        StoredTable spare = stored.get(copy.spare());
        if (rows == null) {
            return List.of(Ddl.createOwn(copy, copy.rows()), Ddl.createView(copy));
        } else if (needsRebuild(copy, rows)) {
            return prepareSpare(copy, rows, spare);
        }
        List<String> statements = new ArrayList<>();
        Map<String, String> names = copy.namesIn(rows);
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
            statements.add(Ddl.createView(copy));
        }
        formerColumns(copy)
                .filter(name -> rows.columns().containsKey(name) && !names.containsValue(name))
                .forEach(name -> statements.add(alter + " DROP COLUMN IF EXISTS " + Sql.name(name)));
        if (spare != null) {
            statements.add(removeFormer(copy, spare));
        }
        return statements;
    }

    /** None once the spare table is ready for the rows. It also gets the columns that the user has added. */
    private static List<String> prepareSpare(Copy copy, StoredTable rows, @Nullable StoredTable spare) {
        if (spare == null) {
            return List.of(Ddl.createOwn(copy, copy.spare()));
        } else if (needsRebuild(copy, spare)) {
            return List.of(Ddl.dropTable(spare.name()));
        }
        Map<String, String> added = new LinkedHashMap<>(rows.columns());
        added.keySet().removeAll(copy.namesIn(rows).values());
        added.keySet().removeAll(spare.columns().keySet());
        formerColumns(copy).forEach(added::remove);
        return added.entrySet().stream()
                .filter(column -> !column.getKey().startsWith(Copy.OWN_PREFIX))
                .map(column -> Ddl.addColumn(spare.name(), column.getKey(), column.getValue()))
                .toList();
    }

    /** If it lacks a column of the new key, none of its rows could be copied. It is then kept under another name. */
    private static String removeFormer(Copy copy, StoredTable former) {
        TableName kept = new TableName(
                copy.name().schema(),
                copy.name().table() + "__former_" + former.uuid().substring(0, 8));
        return copy.namesIn(former).keySet().containsAll(copy.table().key())
                ? Ddl.dropTable(former.name())
                : "RENAME TABLE " + Sql.name(former.name()) + " TO " + Sql.name(kept);
    }

    private static Stream<String> formerColumns(Copy copy) {
        return copy.table().formerColumns().stream().flatMap(name -> Stream.of(name, Copy.nullFlag(name)));
    }

    /** A view that a user has put in the place of Rowpost's stays as it is. */
    static boolean mayReplaceView(Copy copy, Map<TableName, StoredTable> stored) {
        StoredTable view = stored.get(copy.name());
        return view == null || view.isOwn();
    }

    /** ClickHouse can't alter a key's column, and its change of a type stops at the first value that it can't convert. */
    private static boolean needsRebuild(Copy copy, StoredTable rows) {
        Map<String, String> types = copy.columns();
        return !rows.sortedBy().equals(Set.copyOf(copy.table().key()))
                || copy.namesIn(rows).entrySet().stream()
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
