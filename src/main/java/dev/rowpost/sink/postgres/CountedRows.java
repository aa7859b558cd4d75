package dev.rowpost.sink.postgres;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Op;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.sink.ClaimSource;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Prepares one transaction's changes of tables with no key, so that they are written like any others. It leaves out what the target
 * has {@linkplain AppliedEvents applied already}, cancels an insert against a delete of an equal row, and finds a row for each other delete.
 */
final class CountedRows {
    private static final int MAX_UNMATCHED = 100_000;

    /** The deletes of earlier batches that found no row. A nested statement can queue one before the insert of its row. */
    private final Map<RowDigest, Integer> unmatched = new HashMap<>();

    private final RowFinder finder = new RowFinder();
    private boolean hasBegun;
    private boolean mayHaveApplied;

    // These are of the batch that is being tried.
    private final Map<RowDigest, Integer> unmatchedChange = new HashMap<>();
    private List<Change> fresh = List.of();
    private boolean isPrepared;

    void beginBatch() {
        unmatchedChange.clear();
        isPrepared = false;
    }

    /** Deletes the rows that no foreign key refers to. Returns the changes that are still to be written, and answers for the others. */
    List<Change> prepare(
            SqlSession session, Batch batch, List<Change> changes, ForeignKeys keys, PendingOutcomes answers)
            throws SQLException {
        List<Change> counted =
                changes.stream().filter(change -> !change.mapping().hasKey()).toList();
        fresh = withoutApplied(session, batch, counted);
        List<Change> net = withoutPairs(fresh);
        List<Change> toWrite = new ArrayList<>(Change.upserts(net));
        for (List<Change> deletes : Change.byMapping(Change.deletes(net))) {
            ColumnMapping mapping = deletes.get(0).mapping();
            List<Change> found = finder.find(session, deletes);
            noteUnmatched(deletes, found);
            if (!keys.to(mapping.root()).isEmpty()) {
                toWrite.addAll(found);
            } else if (!found.isEmpty()) {
                // No row needs these, and a later write could move them.
                new WriteStatements(session, mapping).delete(found);
            }
        }
        Set<Change> open = new HashSet<>(toWrite);
        answers.set(counted.stream().filter(change -> !open.contains(change)).toList(), Optional.empty());
        changes.stream().filter(change -> change.mapping().hasKey()).forEach(toWrite::add);
        isPrepared = true;
        return toWrite;
    }

    /** Call it after the write. */
    void record(SqlSession session, Batch batch, PendingOutcomes answers) throws SQLException {
        applied(session, batch)
                .add(ids(batch, fresh.stream().filter(answers::isWritten).toList()));
    }

    void keepBatch() {
        hasBegun |= isPrepared;
        unmatchedChange.forEach((row, change) -> unmatched.merge(row, change, Integer::sum));
        unmatchedChange.keySet().forEach(row -> unmatched.remove(row, 0));
        fresh = List.of();
    }

    /** An update is from a time when the table had a key. The repair that follows that change brings its row. */
    private List<Change> withoutApplied(SqlSession session, Batch batch, List<Change> counted) throws SQLException {
        AppliedEvents applied = applied(session, batch);
        if (!hasBegun) {
            mayHaveApplied = applied.open(new ClaimSource(batch));
        }
        Set<Long> done = mayHaveApplied ? applied.among(ids(batch, counted)) : Set.of();
        return counted.stream()
                .filter(change -> change.op() != Op.UPDATE
                        && !done.contains(batch.events().get(change.index()).seq()))
                .toList();
    }

    private List<Change> withoutPairs(List<Change> changes) {
        if (unmatched.isEmpty() && Change.deletes(changes).isEmpty()) {
            return changes;
        }
        Map<RowDigest, Deque<Change>> byRow = new HashMap<>();
        Set<Change> cancelled = new HashSet<>();
        for (Change change : changes) {
            RowDigest row = RowDigest.of(change);
            Deque<Change> earlier = byRow.computeIfAbsent(row, first -> new ArrayDeque<>(1));
            boolean isDelete = change.mapping().isDelete();
            if (!earlier.isEmpty() && earlier.getLast().mapping().isDelete() != isDelete) {
                cancelled.addAll(List.of(change, earlier.removeLast()));
            } else if (!isDelete && unmatched.getOrDefault(row, 0) + unmatchedChange.getOrDefault(row, 0) > 0) {
                unmatchedChange.merge(row, -1, Integer::sum);
                cancelled.add(change);
            } else {
                earlier.add(change);
            }
        }
        return changes.stream().filter(change -> !cancelled.contains(change)).toList();
    }

    private void noteUnmatched(List<Change> deletes, List<Change> found) {
        Set<Change> matched = new HashSet<>(found);
        for (Change delete : deletes) {
            if (!matched.contains(delete) && unmatched.size() < MAX_UNMATCHED) {
                unmatchedChange.merge(RowDigest.of(delete), 1, Integer::sum);
            }
        }
    }

    private static AppliedEvents applied(SqlSession session, Batch batch) {
        return new AppliedEvents(session, batch.fences().get(0));
    }

    private static List<Long> ids(Batch batch, List<Change> changes) {
        return changes.stream()
                .map(change -> batch.events().get(change.index()).seq())
                .toList();
    }
}
