package dev.rowpost.sink.postgres;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Event;
import dev.rowpost.api.Table;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.sink.Failures;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Writes a range of a batch's events in one transaction, and tries again after an error if that can help. */
final class TargetTransaction {
    private static final int MAX_TRIES = 5;

    private final Bindings bindings;
    private final InsertPredictor predictor;
    private final boolean replicaRole;
    private final Batch batch;
    private final int from;
    private final int to;
    private final Map<Table, Binding> used = new HashMap<>();

    TargetTransaction(
            Bindings bindings, InsertPredictor predictor, boolean replicaRole, Batch batch, int from, int to) {
        this.replicaRole = replicaRole;
        this.bindings = bindings;
        this.predictor = predictor;
        this.batch = batch;
        this.from = from;
        this.to = to;
    }

    Collection<Binding> used() {
        return used.values();
    }

    void run(SqlSession session) throws SQLException {
        boolean resolveConflicts = false;
        for (int tries = 1; ; tries++) {
            InsertPredictor.Guesses guesses = predictor.begin(tries == 1);
            try {
                commit(session, resolveConflicts, guesses);
                return;
            } catch (SQLException e) {
                if (tries == MAX_TRIES || !session.rollback()) {
                    throw e;
                }
                if (!TargetErrors.isOutage(e) && guesses.recordFailure()) {
                    continue;
                }
                boolean deadlock = PostgresErrors.state(e).startsWith("40");
                if (Waits.isConflict(e) && !resolveConflicts) {
                    resolveConflicts = true;
                } else if (!deadlock
                        && !targetHasChanged(session)
                        && !(Additions.mayExplain(e) && followAdditions(session))) {
                    throw e;
                }
            }
        }
    }

    private void commit(SqlSession session, boolean resolveConflicts, InsertPredictor.Guesses guesses)
            throws SQLException {
        List<ColumnMapping> mappings = new ArrayList<>();
        List<Change> changes = changes(session, mappings);
        // Foreign keys are read each time, since a cascade that was added a moment ago would lose rows without an
        // error.
        boolean needsKeys = resolveConflicts
                || used.size() > 1
                || mappings.stream()
                        .anyMatch(mapping -> mapping.isDelete()
                                || mapping.binding().target().uniques().size() > 1);
        PendingOutcomes answers = new PendingOutcomes(batch);
        Fence.begin(session, batch.timeLeft(), batch.fences(), batch::confirmClaim);
        if (replicaRole) {
            session.run(Fence.REPLICA_ROLE);
        }
        refuseOwnSource(session);
        refuseMergingKeys();
        if (used.values().stream().anyMatch(binding -> binding.target().captured())) {
            new CopyPath(session, batch).extend(changes);
        }
        List<Long> tables = mappings.stream().map(ColumnMapping::root).toList();
        ForeignKeys keys = needsKeys ? ForeignKeys.read(session, tables, bindings.copies()) : ForeignKeys.NONE;
        new BatchWriter(session, keys, answers, guesses).write(changes, resolveConflicts);
        batch.confirmClaim();
        session.connection().commit();
        answers.give();
    }

    /** If the copy were the source table, a late event would overwrite the application's newer row. */
    private void refuseOwnSource(SqlSession session) throws SQLException {
        for (Binding binding : used.values()) {
            if (binding.target().captured()
                    && binding.target().name().equals(binding.table().name())
                    && new CopyPath(session, batch).targetIsSource()) {
                throw Failures.outage(
                        "the copy of " + binding.table().name() + " would be that table itself",
                        "Point url at another database, or name another table in tables");
            }
        }
    }

    private void refuseMergingKeys() {
        for (Binding binding : used.values()) {
            if (binding.key().stream().anyMatch(column -> !column.collation().isEmpty())) {
                batch.askSource(connection -> {
                            SqlSession source = new SqlSession(connection);
                            return source.peek(() ->
                                    CatalogTable.find(source, binding.table().name()));
                        })
                        .flatMap(original -> TargetChecks.mergingCollation(original, binding))
                        .ifPresent(change -> {
                            throw Failures.outage(change.problem(), "", change.sql());
                        });
            }
        }
    }

    /** Returns whether the target has got enum values or partitions that it lacked. */
    private boolean followAdditions(SqlSession session) throws SQLException {

        Set<SchemaChange> changes = new LinkedHashSet<>();
        for (Binding binding : used.values()) {
            changes.addAll(session.read(() -> batch.askSource(connection -> {
                SqlSession source = new SqlSession(connection);
                return source.peek(() -> {
                    Optional<CatalogTable> original =
                            CatalogTable.find(source, binding.table().name());
                    return original.isEmpty()
                            ? List.<SchemaChange>of()
                            : new Additions(source, session).of(original.get(), binding.target());
                });
            })));
        }
        bindings.apply(session, List.copyOf(changes));
        return !changes.isEmpty();
    }

    private List<Change> changes(SqlSession session, List<ColumnMapping> mappings) throws SQLException {
        List<Change> changes = new ArrayList<>(to - from);
        for (int i = from; i < to; i++) {
            Event event = batch.events().get(i);
            if (event.table() == null) {
                batch.fail(
                        i,
                        Failures.noRow("an emitted event is no row, and the postgres sink keeps only rows;"
                                + " emit to a queue with a stream sink"));
            } else {
                changes.add(change(session, i, event, mappings));
            }
        }
        return changes;
    }

    private Change change(SqlSession session, int index, Event event, List<ColumnMapping> mappings)
            throws SQLException {
        for (ColumnMapping mapping : mappings) {
            Change change = mapping.change(index, event);
            if (change != null) {
                return change;
            }
        }
        Table table = ColumnMapping.tableOf(event);
        Binding binding = bindings.get(session, table);
        used.put(table, binding);
        ColumnMapping mapping = new ColumnMapping(binding, event);
        mappings.add(mapping);
        return Objects.requireNonNull(mapping.change(index, event));
    }

    /** An event must not fail for a column or a type that the copy no longer has. */
    private boolean targetHasChanged(SqlSession session) throws SQLException {
        boolean changed = false;
        for (Binding binding : used.values()) {
            changed |= !bindings.refresh(session, binding.table()).equals(binding);
        }
        return changed;
    }
}
