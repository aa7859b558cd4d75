package dev.rowpost.sink.postgres;

import dev.rowpost.api.Failure;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Writes changes that the target's constraints don't take in the plain order. Those that need a row which the batch
 * lacks wait. The others go in as one statement, because PostgreSQL checks foreign keys when a statement ends.
 */
final class ConflictResolver {
    /** A statement takes 65,535 parameters, and has one for each column of each part. */
    private static final int MAX_COLUMNS = 20_000;

    @FunctionalInterface
    private interface Write {
        void run() throws SQLException;
    }

    private final SqlSession session;
    private final ForeignKeys keys;
    private final PendingOutcomes answers;
    private final PlainWriter plain;
    private final List<Change> changes;
    private final List<Exclusion> exclusions;
    private final Needs needs;

    /** Finds out what the changes need. */
    ConflictResolver(
            SqlSession session, ForeignKeys keys, PendingOutcomes answers, PlainWriter plain, List<Change> changes)
            throws SQLException {
        this.session = session;
        this.keys = keys;
        this.answers = answers;
        this.plain = plain;
        this.changes = changes;
        exclusions = Exclusion.read(
                session, Change.group(changes, ColumnMapping::root).keySet());
        needs = new NeedsFinder(session, keys, changes).find(exclusions);
    }

    void write() throws SQLException {
        write(needs.groups(changes));
        needs.waiting().forEach((change, failure) -> answers.set(List.of(change), Optional.of(failure)));
    }

    /** Halves the groups until one that can't be written is alone. The first half never needs the second. */
    private void write(List<List<Change>> all) throws SQLException {
        List<List<Change>> groups = all.stream()
                .filter(group -> !needs.waiting().containsKey(group.get(0)))
                .toList();
        if (groups.isEmpty() || answers.shouldWrapUp()) {
            return;
        }
        List<Change> together = groups.stream().flatMap(List::stream).toList();
        int columns = Change.group(together, ColumnMapping::columns).keySet().stream()
                .mapToInt(List::size)
                .sum();
        if (groups.size() == 1 || columns <= MAX_COLUMNS) {
            Optional<Failure> failure = attempt(together);
            if (failure.isEmpty() || groups.size() == 1) {
                answers.set(together, failure);
                if (failure.isPresent()) {
                    needs.block(together.get(0), failure.get());
                }
                return;
            }
        }
        write(groups.subList(0, groups.size() / 2));
        write(groups.subList(groups.size() / 2, groups.size()));
    }

    private Optional<Failure> attempt(List<Change> together) throws SQLException {
        if (!needs.anyAmong(together)) {
            return failureOf(() -> plain.write(together));
        }
        List<Change> order = needs.inHandoverOrder(together);
        Map<Exclusion, Set<Change>> inTheWay = needs.inTheWay(order);
        Set<Change> aside =
                together.stream().filter(needs::isReplacedParent).collect(Collectors.toCollection(LinkedHashSet::new));
        if (aside.isEmpty() && inTheWay.isEmpty()) {
            return failureOf(() -> new JointStatement(session).add(order).run());
        }
        // A spare value changes one row for a moment. Taking a row out also takes out all rows that refer to it.
        if (aside.isEmpty() && writeWithSpareValues(order, inTheWay)) {
            return Optional.empty();
        }
        inTheWay.values().forEach(aside::addAll);
        try {
            return failureOf(() -> new RowsSetAside(session).write(aside, order));
        } catch (RowsSetAside.Refusal e) {
            return Optional.of(
                    inTheWay.isEmpty()
                            ? Waits.forNewParent(keyWithAction(aside.iterator().next()), e.reason())
                            : Waits.forSwap(inTheWay.keySet().iterator().next(), e.reason()));
        }
    }

    private boolean writeWithSpareValues(List<Change> order, Map<Exclusion, Set<Change>> inTheWay) throws SQLException {
        for (SpareValue spare : SpareValue.values()) {
            try {
                inSavepoint(() -> {
                    for (Map.Entry<Exclusion, Set<Change>> holders : inTheWay.entrySet()) {
                        spare.assign(session, keys, holders.getKey(), holders.getValue());
                    }
                    new JointStatement(session).add(order).run();
                });
                return true;
            } catch (SQLException e) {
                // A type, a constraint or a trigger has refused the value.
                if (!PostgresErrors.state(e).matches("(22|23|P0)...")) {
                    throw e;
                }
            }
        }
        return false;
    }

    private ForeignKeys.Key keyWithAction(Change parent) {
        return keys.to(parent.mapping().root()).stream()
                .filter(key ->
                        (parent.mapping().isDelete() ? key.onDelete() : key.onUpdate()) != ForeignKeys.Action.CHECK)
                .findFirst()
                .orElseThrow();
    }

    private Optional<Failure> failureOf(Write write) throws SQLException {
        try {
            inSavepoint(write);
            return Optional.empty();
        } catch (SQLException e) {
            if (!Waits.isConflict(e)) {
                throw e;
            }
            return Optional.of(Waits.forError(e, keys, exclusions));
        }
    }

    private void inSavepoint(Write write) throws SQLException {
        session.run("SAVEPOINT attempt; SET CONSTRAINTS ALL DEFERRED");
        try {
            write.run();
            session.run("SET CONSTRAINTS ALL IMMEDIATE; RELEASE attempt");
        } catch (SQLException | RowsSetAside.Refusal e) {
            if (!PostgresErrors.isConnectionLoss(e) && !session.connection().isClosed()) {
                session.run("ROLLBACK TO attempt; RELEASE attempt");
            }
            throw e;
        }
    }
}
