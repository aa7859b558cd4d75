package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.postgres.TextRows;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Puts a transaction's changes in order: deletes with children first, then upserts with parents first. */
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
     * Writes the changes. One that waits for a row is tried again for as long as others get through.
     *
     * @param resolveConflicts whether to skip the changes that violate a foreign key or a unique constraint. If not, a
     *     violation ends the transaction, but deferrable constraints are checked last, so that rows which refer to each
     *     other can be written.
     */
    void write(List<Change> changes, boolean resolveConflicts) throws SQLException {
        Map<Long, List<Change>> tables = changes.stream()
                .collect(Collectors.groupingBy(
                        change -> root(change.mapping()), LinkedHashMap::new, Collectors.toList()));
        List<Long> order = keys.parentsFirst(tables.keySet());
        List<Change> todo = new ArrayList<>();
        for (List<Change> ofTable : tables.values()) {
            todo.addAll(lastOfEachKey(ofTable));
        }
        session.run(resolveConflicts ? "SET CONSTRAINTS ALL IMMEDIATE" : "SET CONSTRAINTS ALL DEFERRED");
        for (int before = -1; !todo.isEmpty() && todo.size() != before && !answers.shouldWrapUp(); ) {
            before = todo.size();
            Map<ColumnMapping, List<Change>> groups = todo.stream()
                    .collect(Collectors.groupingBy(Change::mapping, LinkedHashMap::new, Collectors.toList()));
            List<ColumnMapping> mappings = new ArrayList<>(groups.keySet());
            mappings.sort(Comparator.comparingInt(
                    mapping -> mapping.isDelete() ? -1 - order.indexOf(root(mapping)) : order.indexOf(root(mapping))));
            for (ColumnMapping mapping : mappings) {
                TableWriter writer = new TableWriter(session, mapping, keys, answers, guesses);
                List<Change> group = groups.getOrDefault(mapping, List.of());
                if (resolveConflicts) {
                    writer.writeResolvingConflicts(group);
                } else {
                    writer.writeAll(group);
                }
            }
            todo.removeIf(answers::isDelivered);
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

    private static long root(ColumnMapping mapping) {
        return mapping.binding().target().root();
    }
}
