package dev.rowpost.sink.postgres;

import dev.rowpost.api.Outcome;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes changes of one table that have the same columns. A change that must wait for another row is answered so. */
final class TableWriter {
    private static final int MAX_CASCADE_ROUNDS = 8;

    private final SqlSession session;
    private final ColumnMapping mapping;
    private final ForeignKeys keys;
    private final PendingOutcomes answers;
    private final WriteStatements statements;
    private final ConflictFinder conflicts;
    private final CatalogTable target;

    TableWriter(
            SqlSession session,
            ColumnMapping mapping,
            ForeignKeys keys,
            PendingOutcomes answers,
            InsertPredictor.Guesses guesses) {
        this.session = session;
        this.mapping = mapping;
        this.keys = keys;
        this.answers = answers;
        statements = new WriteStatements(session, mapping, guesses);
        conflicts = new ConflictFinder(session, mapping);
        target = mapping.binding().target();
    }

    /** Whether another row's event may resolve the error: a foreign key, a unique index or an exclusion. */
    static boolean isConflict(SQLException error) {
        return Set.of("23001", "23503", "23505", "23P01").contains(PostgresErrors.state(error));
    }

    /** Lets a conflict end the transaction. */
    void writeAll(List<Change> changes) throws SQLException {
        List<Change> safe = withoutCascades(changes);
        if (!safe.isEmpty()) {
            statements.write(safe);
            answers.set(safe, Outcome.DELIVERED);
        }
    }

    /** Skips the changes that conflict. Most are found by a query, and the rest by halving. */
    void writeResolvingConflicts(List<Change> changes) throws SQLException {
        if (attempt(changes) != null) {
            halve(withoutKnownConflicts(changes));
        }
    }

    private void halve(List<Change> changes) throws SQLException {
        if (changes.isEmpty() || answers.shouldWrapUp()) {
            return;
        }
        SQLException conflict = attempt(changes);
        if (conflict != null && changes.size() == 1) {
            boolean foreign = Set.of("23001", "23503").contains(PostgresErrors.state(conflict));
            answers.set(
                    changes,
                    foreign
                            ? awaitsParentOrChild(PostgresErrors.message(conflict))
                            : awaitsUniqueValue(PostgresErrors.message(conflict)));
        } else if (conflict != null) {
            halve(changes.subList(0, changes.size() / 2));
            halve(changes.subList(changes.size() / 2, changes.size()));
        }
    }

    private @Nullable SQLException attempt(List<Change> changes) throws SQLException {
        session.run("SAVEPOINT attempt");
        try {
            writeAll(changes);
            session.run("RELEASE attempt");
            return null;
        } catch (SQLException e) {
            if (!isConflict(e)) {
                throw e;
            }
            session.run("ROLLBACK TO attempt; RELEASE attempt");
            answers.clear(changes);
            return e;
        }
    }

    /** The queries only save time, so one that fails (no right to read a parent, say) leaves the work to halving. */
    private List<Change> withoutKnownConflicts(List<Change> changes) throws SQLException {
        List<Change> rest = changes;
        session.run("SAVEPOINT search");
        try {
            if (mapping.isDelete()) {
                for (ForeignKeys.Key key : keys.to(target.root())) {
                    if (!key.changesChild()) {
                        rest = withoutReferenced(rest, List.of(List.of(key)));
                    }
                }
            } else {
                rest = withoutOrphansOrDuplicates(rest);
            }
            session.run("RELEASE search");
            return rest;
        } catch (SQLException e) {
            if (!PostgresErrors.state(e).startsWith("42")) {
                throw e;
            }
            session.run("ROLLBACK TO search; RELEASE search");
            answers.clear(changes);
            return changes;
        }
    }

    private List<Change> withoutOrphansOrDuplicates(List<Change> upserts) throws SQLException {
        List<Change> rest = upserts;
        for (CatalogTable.Unique unique : target.uniques()) {
            if (!rest.isEmpty()
                    && !unique.columns().containsAll(mapping.binding().keyNames())) {
                String problem = "another row of %s has this value of the unique constraint \"%s\""
                        .formatted(target.name(), unique.name());
                rest = defer(rest, conflicts.duplicates(rest, unique), awaitsUniqueValue(problem));
            }
        }
        for (ForeignKeys.Key key : keys.from(target.root())) {
            if (!rest.isEmpty()) {
                String problem = "%s lacks the parent row for the foreign key \"%s\""
                        .formatted(key.parent().table(), key.name());
                rest = defer(rest, conflicts.orphans(rest, key), awaitsParentOrChild(problem));
            }
        }
        return rest;
    }

    /** A cascade raises no error, so it must be found beforehand. A row of a copy changes only by its own event. */
    private List<Change> withoutCascades(List<Change> changes) throws SQLException {
        List<List<ForeignKeys.Key>> chains = mapping.isDelete() ? keys.cascades(target.root()) : List.of();
        if (chains.isEmpty()) {
            return changes;
        }
        conflicts.lock(changes);
        return withoutReferenced(changes, chains);
    }

    /** Deferring one delete can block another that depended on it, so this repeats until nothing changes. */
    private List<Change> withoutReferenced(List<Change> deletes, List<List<ForeignKeys.Key>> chains)
            throws SQLException {
        List<Change> rest = deletes;
        int before = -1;
        for (int round = 1; rest.size() != before; round++) {
            before = rest.size();
            for (List<ForeignKeys.Key> chain : chains) {
                ForeignKeys.Key last = chain.get(chain.size() - 1);
                if (!rest.isEmpty()) {
                    String problem = "a row of %s still depends on this one, by the foreign key \"%s\""
                            .formatted(last.child().table(), last.name());
                    BitSet blocked = conflicts.referenced(rest, chain, round < MAX_CASCADE_ROUNDS);
                    rest = defer(rest, blocked, awaitsParentOrChild(problem));
                }
            }
        }
        return rest;
    }

    private List<Change> defer(List<Change> changes, BitSet positions, Outcome outcome) {
        answers.set(Change.at(changes, positions), outcome);
        return Change.except(changes, positions);
    }

    private static Outcome awaitsParentOrChild(String problem) {
        return Outcome.awaitsRow(problem + "; this waits for that row's event. If none comes, capture and backfill"
                + " that table or drop the foreign key in the target, then requeue");
    }

    private static Outcome awaitsUniqueValue(String problem) {
        return Outcome.awaitsRow(problem + "; this waits for the other row's event. If rows swapped the value, drop"
                + " the constraint in the target (the source enforces it), then requeue");
    }
}
