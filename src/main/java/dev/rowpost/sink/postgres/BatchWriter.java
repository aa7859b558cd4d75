package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.postgres.TextRows;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes a batch's changes: in the plain order if that can work, and otherwise by what each one needs. */
final class BatchWriter {
    private record Repeat(Change earlier, Change last) {}

    private final SqlSession session;
    private final ForeignKeys keys;
    private final PendingOutcomes answers;
    private final InsertPredictor.Guesses guesses;
    private final List<Repeat> repeats = new ArrayList<>();

    BatchWriter(SqlSession session, ForeignKeys keys, PendingOutcomes answers, InsertPredictor.Guesses guesses) {
        this.guesses = guesses;
        this.session = session;
        this.keys = keys;
        this.answers = answers;
    }

    /**
     * Writes the last change of each key.
     *
     * @param resolveConflicts whether the plain order has failed. If not, a violation is an error.
     */
    void write(List<Change> changes, boolean resolveConflicts) throws SQLException {
        List<Change> todo = new ArrayList<>();
        for (List<Change> ofTable : Change.group(changes, ColumnMapping::root).values()) {
            todo.addAll(lastOfEachKey(ofTable));
        }
        PlainWriter plain = new PlainWriter(session, keys, guesses);
        if (resolveConflicts
                || (!keys.keys().isEmpty()
                        && todo.stream().map(Change::mapping).distinct().anyMatch(keys::mayCascade))) {
            new ConflictResolver(session, keys, answers, plain, todo).write();
        } else {
            session.run("SET CONSTRAINTS ALL DEFERRED");
            plain.write(todo);
            answers.set(todo, Optional.empty());
        }
        // Deferred checks and triggers run here, so that nothing slow comes between confirming the claim and the
        // commit.
        session.run("SET CONSTRAINTS ALL IMMEDIATE");
        repeats.forEach(repeat -> answers.share(repeat.earlier(), repeat.last()));
    }

    /** Drops all but the last change of each key. Only the target can tell which texts are the same key. */
    private List<Change> lastOfEachKey(List<Change> changes) throws SQLException {
        if (changes.size() == 1
                || changes.stream().map(Change::mapping).distinct().noneMatch(ColumnMapping::mayRepeatKeys)) {
            return changes;
        }
        List<CatalogColumn> key = changes.get(0).mapping().key();
        String values = IntStream.range(0, key.size())
                .mapToObj(i -> key.get(i).parse(TextRows.text(i)) + key.get(i).collation())
                .collect(Collectors.joining(", "));
        TextRows rows = Change.keys(changes);
        String sql =
                "SELECT * FROM (SELECT s.n, pg_catalog.max(s.n) OVER (PARTITION BY %s) AS last FROM %s) r WHERE n < last";
        BitSet earlier = new BitSet();
        for (int[] pair : rows.query(
                session, sql.formatted(values, rows.sql()), row -> new int[] {row.getInt(1), row.getInt(2)})) {
            earlier.set(pair[0]);
            repeats.add(new Repeat(changes.get(pair[0]), changes.get(pair[1])));
        }
        return Change.except(changes, earlier);
    }
}
