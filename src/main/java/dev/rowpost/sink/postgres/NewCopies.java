package dev.rowpost.sink.postgres;

import dev.rowpost.api.SourceDatabase;
import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps a table that was added by following, or renamed, from overwriting one of the target's own. See {@code R__fn_new_copies.sql}. */
final class NewCopies {
    @FunctionalInterface
    interface Target {
        /** Whether the table that would be the copy has rows that may be the target's own. */
        boolean hasOwnRows(Table table, boolean isRenamed) throws SQLException;
    }

    private record Names(TableName first, TableName present) {
        static Names of(Table table) {
            return new Names(table.capturedAs(), table.name());
        }
    }

    private final Set<Names> accepted = ConcurrentHashMap.newKeySet();

    /** Finds out which of these tables the sink may write to. */
    void lookAt(List<Table> tables, SourceDatabase source, Target target) throws SQLException {
        List<Table> unknown = tables.stream()
                .filter(table -> !accepted.contains(Names.of(table)))
                .toList();
        if (unknown.isEmpty()) {
            return;
        }
        Map<TableName, Boolean> waiting = new HashMap<>();
        source.transact(connection -> new SqlSession(connection)
                .query(
                        "SELECT * FROM rowpost._new_copies(?)",
                        List.of(source.queue()),
                        row -> waiting.merge(
                                new TableName(row.getString(1), row.getString(2)),
                                row.getBoolean(3),
                                Boolean::logicalAnd)));
        for (Table table : unknown) {
            Boolean isRenamed = waiting.get(table.capturedAs());
            if (isRenamed == null || !isHeld(source, table.capturedAs(), target.hasOwnRows(table, isRenamed))) {
                accepted.add(Names.of(table));
            }
        }
    }

    void requireAccepted(Table table) {
        if (!accepted.contains(Names.of(table))) {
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
