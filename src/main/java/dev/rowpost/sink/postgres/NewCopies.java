package dev.rowpost.sink.postgres;

import dev.rowpost.api.SourceDatabase;
import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps a table that following has added from overwriting one of the target's own. See {@code R__fn_new_copies.sql}. */
final class NewCopies {
    @FunctionalInterface
    interface Target {
        boolean hasRows(Table table) throws SQLException;
    }

    private final Set<TableName> accepted = ConcurrentHashMap.newKeySet();

    /** Finds out which of these tables the sink may write to. */
    void lookAt(List<Table> tables, SourceDatabase source, Target target) throws SQLException {
        List<Table> unknown = tables.stream()
                .filter(table -> !accepted.contains(table.capturedAs()))
                .toList();
        if (unknown.isEmpty()) {
            return;
        }
        List<TableName> added = source.transact(connection -> new SqlSession(connection)
                .query(
                        "SELECT * FROM rowpost._new_copies(?)",
                        List.of(source.queue()),
                        row -> new TableName(row.getString(1), row.getString(2))));
        for (Table table : unknown) {
            if (!added.contains(table.capturedAs()) || !isHeld(source, table.capturedAs(), target.hasRows(table))) {
                accepted.add(table.capturedAs());
            }
        }
    }

    void requireAccepted(Table table) {
        if (!accepted.contains(table.capturedAs())) {
            throw CopyBusyException.notAccepted(table.name());
        }
    }

    private static boolean isHeld(SourceDatabase source, TableName name, boolean hasRows) {
        return source.transact(connection -> new SqlSession(connection)
                .query(
                        "SELECT rowpost._note_new_copy(?, ?, ?, ?)",
                        List.of(source.queue(), name.schema(), name.table(), hasRows),
                        row -> row.getBoolean(1))
                .get(0));
    }
}
