package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Writes changes table by table: deletes with children first, then upserts with parents first. A conflict is an error. */
record PlainWriter(SqlSession session, ForeignKeys keys, InsertPredictor.Guesses guesses) {
    void write(List<Change> changes) throws SQLException {
        List<Long> order =
                keys.parentsFirst(Change.group(changes, ColumnMapping::root).keySet());
        List<List<Change>> groups = new ArrayList<>(Change.byMapping(changes));
        groups.sort(Comparator.comparingInt(group -> {
            ColumnMapping mapping = group.get(0).mapping();
            return mapping.isDelete() ? -1 - order.indexOf(mapping.root()) : order.indexOf(mapping.root());
        }));
        for (List<Change> group : groups) {
            new WriteStatements(session, group.get(0).mapping()).write(group, guesses);
        }
    }
}
