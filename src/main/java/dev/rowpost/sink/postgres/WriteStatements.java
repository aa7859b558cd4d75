package dev.rowpost.sink.postgres;

import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Failure;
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
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The writes, for changes of one mapping. Under the fence no one else writes these keys, so an upsert needs no
 * {@code ON CONFLICT}: rows that are there get an {@code UPDATE}, and the others go through {@code COPY}. That is
 * faster, and also works with a deferrable key and with an event that lacks a NOT NULL column.
 */
record WriteStatements(SqlSession session, ColumnMapping mapping) {
    void write(List<Change> changes, InsertPredictor.Guesses guesses) throws SQLException {
        if (mapping.isDelete()) {
            delete(changes);
            return;
        } else if (!mapping.hasKey()) {
            CopyInWriter.insert(session, changes);
            return;
        }
        requireSameIdentities(changes);
        List<Change> mayBeNew = new ArrayList<>(update(updates(changes, true)));
        mayBeNew.addAll(updates(changes, false));
        if (mayBeNew.isEmpty()) {
            return;
        }
        mayBeNew.sort(Comparator.comparingInt(Change::index));
        if (guesses.areNew(mapping.binding(), mayBeNew.size())) {
            CopyInWriter.insert(session, mayBeNew);
            return;
        }
        BitSet present = present(mayBeNew);
        guesses.lookedUp(mapping.binding().target(), mayBeNew.size(), present.isEmpty());
        update(updates(Change.at(mayBeNew, present), false));
        List<Change> absent = Change.except(mayBeNew, present);
        if (!absent.isEmpty()) {
            CopyInWriter.insert(session, absent);
        }
    }

    void delete(List<Change> changes) throws SQLException {
        TextRows keys = Change.keys(changes);
        keys.positions(session, deleteSql(mapping.tableSql(), keys));
    }

    /** The positions of the changes whose keys the copy has. */
    BitSet present(List<Change> changes) throws SQLException {
        TextRows keys = Change.keys(changes);
        return keys.positions(
                session,
                "SELECT s.n FROM " + keys.sql() + " JOIN " + mapping.tableSql() + " ON " + mapping.hasKeySql());
    }

    TextRows rows(List<Change> changes) {
        return new TextRows(changes, IntStream.range(0, mapping.columns().size()));
    }

    String deleteSql(String table, TextRows keys) {
        return "DELETE FROM %s USING %s WHERE %s RETURNING s.n".formatted(table, keys.sql(), mapping.hasKeySql());
    }

    String insertSql(TextRows rows) {
        List<CatalogColumn> columns = mapping.columns();
        List<Integer> given = IntStream.range(0, columns.size())
                .filter(i -> !columns.get(i).isGenerated())
                .boxed()
                .toList();
        return "INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM %s RETURNING 0"
                .formatted(
                        mapping.binding().target().sql(),
                        Quote.names(
                                "",
                                given.stream().map(i -> columns.get(i).name()).toList()),
                        given.stream()
                                .map(i -> columns.get(i).parse(TextRows.text(i)))
                                .collect(Collectors.joining(", ")),
                        rows.sql());
    }

    private static List<Change> updates(List<Change> changes, boolean wanted) {
        return changes.stream()
                .filter(change -> (change.op() == Op.UPDATE) == wanted)
                .toList();
    }

    /** Empty if the copy has no column that an update could change. */
    Optional<String> updateSql(String table, TextRows rows) {
        List<CatalogColumn> columns = mapping.columns();
        // Naming a key column strengthens the row's lock, so it is set only where its text can change.
        String assignments = IntStream.range(0, columns.size())
                .filter(i -> i >= mapping.key().size() || columns.get(i).hasEquivalentTexts())
                .filter(i -> !columns.get(i).isGenerated() && columns.get(i).fill() != CatalogColumn.Fill.IDENTITY)
                .mapToObj(i -> Quote.name(columns.get(i).name()) + " = "
                        + columns.get(i).parse(TextRows.text(i)))
                .collect(Collectors.joining(", "));
        return assignments.isEmpty()
                ? Optional.empty()
                : Optional.of("UPDATE %s SET %s FROM %s WHERE %s RETURNING s.n"
                        .formatted(table, assignments, rows.sql(), mapping.hasKeySql()));
    }

    /** Returns the changes that touched no row: there is none, or a trigger found the update needless. */
    private List<Change> update(List<Change> changes) throws SQLException {
        List<Change> untouched = new ArrayList<>();
        for (List<Change> chunk : TextRows.chunks(changes, mapping.columns().size())) {
            TextRows rows = rows(chunk);
            Optional<String> sql = updateSql(mapping.tableSql(), rows);
            untouched.addAll(sql.isEmpty() ? chunk : Change.except(chunk, rows.positions(session, sql.get())));
        }
        return untouched;
    }

    /** No update can set such a column, and to leave it would be a silent difference. */
    void requireSameIdentities(List<Change> changes) throws SQLException {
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
                    String fix = "ALTER TABLE %s ALTER %s SET GENERATED BY DEFAULT"
                            .formatted(mapping.binding().target().sql(), Quote.name(column.name()));
                    throw new EventRejectedException(Failure.of(
                                    Failure.Kind.REJECTED,
                                    "a change of the column \"" + column.name()
                                            + "\", which is GENERATED ALWAYS in the target")
                            .withMessage(
                                    column.name() + " has changed, and is GENERATED ALWAYS in the target; run there: "
                                            + fix + ", then requeue")
                            .withAdvice("Let the target's column take the source's values")
                            .withFix(fix));
                }
            }
        }
    }
}
