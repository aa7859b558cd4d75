package dev.rowpost.sink.postgres;

import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Op;
import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.postgres.TextRows;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The writes, for changes of one mapping. Under the fence no one else writes these keys, so an upsert needs no
 * {@code ON CONFLICT}: rows that are there get an {@code UPDATE}, and the others go through {@code COPY}. That is
 * faster, and also works with a deferrable key and with an event that lacks a NOT NULL column.
 */
record WriteStatements(SqlSession session, ColumnMapping mapping, InsertPredictor.Guesses guesses) {

    void write(List<Change> changes) throws SQLException {
        if (mapping.isDelete()) {
            TextRows keys = Change.keys(changes);
            keys.positions(
                    session,
                    "DELETE FROM " + mapping.tableSql() + " USING " + keys.sql() + " WHERE " + mapping.hasKeySql());
            return;
        }
        requireSameIdentities(changes);
        List<Change> mayBeNew = new ArrayList<>(update(updates(changes, true)));
        mayBeNew.addAll(updates(changes, false));
        if (mayBeNew.isEmpty()) {
            return;
        }
        mayBeNew.sort(Comparator.comparingInt(Change::index));
        if (guesses.areNew(mapping.binding().target(), mayBeNew.size())) {
            CopyInWriter.insert(session, mayBeNew);
            return;
        }
        TextRows keys = Change.keys(mayBeNew);
        BitSet present = keys.positions(
                session,
                "SELECT s.n FROM " + keys.sql() + " JOIN " + mapping.tableSql() + " ON " + mapping.hasKeySql());
        guesses.lookedUp(mapping.binding().target(), mayBeNew.size(), present.isEmpty());
        update(updates(Change.at(mayBeNew, present), false));
        List<Change> absent = Change.except(mayBeNew, present);
        if (!absent.isEmpty()) {
            CopyInWriter.insert(session, absent);
        }
    }

    private static List<Change> updates(List<Change> changes, boolean wanted) {
        return changes.stream()
                .filter(change -> (change.op() == Op.UPDATE) == wanted)
                .toList();
    }

    /** Returns the changes that touched no row: there is none, or a trigger found the update needless. */
    private List<Change> update(List<Change> changes) throws SQLException {
        List<CatalogColumn> columns = mapping.columns();
        // Naming a key column strengthens the row's lock, so it is set only where its text can change.
        String assignments = IntStream.range(0, columns.size())
                .filter(i -> i >= mapping.key().size() || columns.get(i).hasEquivalentTexts())
                .filter(i -> !columns.get(i).isGenerated() && columns.get(i).fill() != CatalogColumn.Fill.IDENTITY)
                .mapToObj(i -> Quote.name(columns.get(i).name()) + " = "
                        + columns.get(i).parse(TextRows.text(i)))
                .collect(Collectors.joining(", "));
        if (assignments.isEmpty()) {
            return changes;
        }
        List<Change> untouched = new ArrayList<>();
        for (List<Change> chunk : TextRows.chunks(changes, columns.size())) {
            TextRows rows = new TextRows(chunk, IntStream.range(0, columns.size()));
            String sql = "UPDATE %s SET %s FROM %s WHERE %s RETURNING s.n"
                    .formatted(mapping.tableSql(), assignments, rows.sql(), mapping.hasKeySql());
            untouched.addAll(Change.except(chunk, rows.positions(session, sql)));
        }
        return untouched;
    }

    /** No update can set such a column, and to leave it would be a silent difference. */
    private void requireSameIdentities(List<Change> changes) throws SQLException {
        for (int i = mapping.key().size(); i < mapping.columns().size(); i++) {
            CatalogColumn column = mapping.columns().get(i);
            if (column.fill() == CatalogColumn.Fill.IDENTITY) {
                TextRows rows = new TextRows(
                        changes,
                        IntStream.concat(IntStream.range(0, mapping.key().size()), IntStream.of(i)));
                String sql = "SELECT s.n FROM %s JOIN %s ON %s WHERE NOT %s"
                        .formatted(
                                rows.sql(),
                                mapping.tableSql(),
                                mapping.hasKeySql(),
                                column.matches(TextRows.TABLE, TextRows.text(i)));
                if (!rows.positions(session, sql).isEmpty()) {
                    throw new EventRejectedException(("%s has changed, and is GENERATED ALWAYS in the target;"
                                    + " run there: ALTER TABLE %s ALTER %s SET GENERATED BY DEFAULT, then requeue")
                            .formatted(column.name(), mapping.binding().target().sql(), Quote.name(column.name())));
                }
            }
        }
    }
}
