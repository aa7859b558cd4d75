package dev.rowpost.sink.postgres;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Event;
import dev.rowpost.api.FailureException;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.api.SourceDatabase;
import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.sink.ClaimSource;
import dev.rowpost.sink.Failures;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes a batch's first events in a {@link TargetTransaction}, whole or not at all. It tries again after an error if that can help. */
final class TargetBatch {
    private static final int MAX_TRIES = 12;

    private final Bindings bindings;
    private final InsertPredictor predictor;
    private final TargetTransaction transaction;
    private final Batch batch;
    private final int size;
    private final Map<Table, Binding> used = new HashMap<>();
    private final Obstacles obstacles;
    private final Map<Table, CopyBusyException> busy;
    private final Set<Refusal> refusals = new HashSet<>();
    private final Set<Table> cascadesChecked = new HashSet<>();
    private final OldEvents oldEvents;
    private final SourceDatabase source;

    TargetBatch(Bindings bindings, InsertPredictor predictor, TargetTransaction transaction, Batch batch, int size) {
        this.bindings = bindings;
        this.predictor = predictor;
        this.transaction = transaction;
        this.batch = batch;
        this.size = size;
        obstacles = transaction.obstacles();
        busy = obstacles.busy;
        source = new ClaimSource(batch);
        oldEvents = new OldEvents(batch, size);
    }

    Collection<Binding> used() {
        return used.values();
    }

    PendingOutcomes run(SqlSession session) throws SQLException {
        boolean resolveConflicts = false;
        for (int tries = 1; ; tries++) {
            InsertPredictor.Guesses guesses = predictor.begin(tries == 1);
            try {
                PendingOutcomes answers = new PendingOutcomes(batch);
                Set<Table> waiting = write(session, resolveConflicts, guesses, answers);
                if (tries == MAX_TRIES || !dropsConstraint(session, waiting)) {
                    transaction.keepBatch(session);
                    return answers;
                }
                transaction.undoBatch(session);
            } catch (SQLException e) {
                if (tries == MAX_TRIES || !transaction.undoBatch(session)) {
                    throw e;
                }
                if (!TargetErrors.isOutage(e) && guesses.recordFailure()) {
                    continue;
                }
                if (PostgresErrors.state(e).startsWith("40")) {
                    if (obstacles.restartsForDeadlock()) {
                        session.rollback();
                    }
                } else if (Waits.isConflict(e) && !resolveConflicts) {
                    resolveConflicts = true;
                } else if (!targetHasChanged(session)
                        && !hasOldTrigger(session, e)
                        && !mayPassNow(session, Refusal.of(e))) {
                    throw e;
                }
            }
        }
    }

    /** Returns the tables that have a row which waits for another. */
    private Set<Table> write(
            SqlSession session, boolean resolveConflicts, InsertPredictor.Guesses guesses, PendingOutcomes answers)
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
        transaction.beginBatch(session, batch);
        refuseOwnSource(session);
        refuseMergingKeys();
        if (used.values().stream().anyMatch(binding -> binding.target().captured())) {
            new CopyPath(session, batch).extend(changes);
        }
        List<Long> tables = mappings.stream().map(ColumnMapping::root).toList();
        ForeignKeys keys = needsKeys ? ForeignKeys.read(session, tables, bindings.copies()) : ForeignKeys.NONE;
        Set<Table> cascading = mappings.stream()
                .filter(keys::mayCascadeOutside)
                .map(mapping -> mapping.binding().table())
                .distinct()
                .filter(table -> cascadesChecked.add(table) && hasDroppedConstraint(table))
                .collect(Collectors.toSet());
        if (!cascading.isEmpty()) {
            // The copy of a table that the source has dropped must stay as it is.
            transaction.undoBatch(session);
            follow(session, cascading, Refusal.CASCADE);
            return write(session, resolveConflicts, guesses, answers);
        }
        BatchWriter writer = new BatchWriter(session, keys, answers, guesses);
        if (!mappings.stream().allMatch(ColumnMapping::hasKey)) {
            CountedRows counted = transaction.countedRows();
            writer.write(counted.prepare(session, batch, changes, keys, answers), resolveConflicts);
            counted.record(session, batch, answers);
        } else {
            writer.write(changes, resolveConflicts);
        }
        return changes.stream()
                .filter(answers::hasFailed)
                .map(change -> change.mapping().binding().table())
                .collect(Collectors.toSet());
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
                            SqlSession session = new SqlSession(connection);
                            return session.peek(() ->
                                    CatalogTable.find(session, binding.table().name()));
                        })
                        .flatMap(original -> TargetChecks.mergingCollation(original, binding))
                        .ifPresent(change -> {
                            throw Failures.outage(change.problem(), "", change.sql());
                        });
            }
        }
    }

    /**
     * A row may have waited for a constraint that the copy can't keep. If that can't go, the row's failure names it. Returns
     * whether the batch must be written again.
     */
    private boolean dropsConstraint(SqlSession session, Set<Table> waiting) throws SQLException {
        Set<Table> tables = waiting.stream()
                .filter(table -> bindings.createsTables() && !obstacles.keptConstraints.contains(table))
                .filter(table -> Original.find(source, table)
                        .filter(original -> original.hasDroppedConstraint()
                                || !original.unfitConstraints().isEmpty())
                        .isPresent())
                .collect(Collectors.toSet());
        try {
            if (follow(session, tables, Refusal.WAIT)) {
                return true;
            }
        } catch (SinkUnavailableException e) {
            // Only the waiting rows are at stake.
        }
        if (!session.isKeptOpen()) {
            obstacles.keptConstraints.addAll(tables);
        }
        return !session.isKeptOpen();
    }

    private boolean hasOldTrigger(SqlSession session, SQLException error) throws SQLException {
        for (Binding binding : used.values()) {
            OldTriggers.find(session, binding, error)
                    .ifPresent(why -> busy.put(binding.table(), new CopyBusyException(why)));
        }
        return used.keySet().stream().anyMatch(busy::containsKey);
    }

    private boolean hasDroppedConstraint(Table table) {
        return Original.find(source, table)
                .filter(Original::hasDroppedConstraint)
                .isPresent();
    }

    /** Another worker may have altered the copy since the refusal. So an event that would fail for it gets a second try. */
    private boolean mayPassNow(SqlSession session, Refusal refusal) throws SQLException {
        // A table gets a default partition only if the row is refused again once it has all the source's.
        if (refusal.isMissingPartition() && refusals.add(refusal.withoutTable())) {
            follow(session, Set.copyOf(used.keySet()), refusal.withoutTable());
            return true;
        }
        return !refusal.equals(Refusal.NONE)
                && (follow(session, Set.copyOf(used.keySet()), refusal)
                        || (size == 1 && refusals.add(refusal))
                        || (refusal.isBadValue() && replacesOldEvents()));
    }

    private boolean replacesOldEvents() {
        boolean replaced = false;
        for (Table table : used.keySet()) {
            try {
                replaced |= oldEvents.replace(table);
            } catch (CopyBusyException e) {
                busy.put(table, e);
                replaced = true;
            }
        }
        return replaced;
    }

    /** Alters the copies whose difference from the source may explain a refusal. Returns whether another try may go better. */
    private boolean follow(SqlSession session, Set<Table> tables, Refusal refusal) throws SQLException {
        boolean changed = false;
        for (Table table : tables) {
            try {
                changed |= bindings.follow(session, table, source, refusal, batch.timeLeft());
            } catch (CopyBusyException e) {
                if (refusal.equals(Refusal.WAIT) && e.failure().fix() != null) {
                    continue; // Only the waiting row is at stake, and its own failure names the constraint.
                }
                busy.put(table, e);
                changed = true;
            }
        }
        return changed;
    }

    private List<Change> changes(SqlSession session, List<ColumnMapping> mappings) throws SQLException {
        List<Change> changes = new ArrayList<>(size);
        used.clear();
        Map<TableName, List<ColumnMapping>> byTable = new LinkedHashMap<>();
        bindings.prepare(session, tables(), source);
        for (int i = 0; i < size; i++) {
            Event event = batch.events().get(i);
            if (event.table() == null) {
                batch.fail(
                        i,
                        Failures.noRow("an emitted event is no row, and the postgres sink keeps only rows;"
                                + " emit to a queue with a stream sink"));
            } else if (!oldEvents.isAnswered(i)) {
                List<ColumnMapping> ofTable =
                        byTable.computeIfAbsent(event.table().name(), name -> new ArrayList<>());
                Change change = change(session, i, event, ofTable);
                if (change != null) {
                    changes.add(change);
                }
            }
        }
        byTable.values().forEach(mappings::addAll);
        return changes;
    }

    /** The batch's tables, but for the busy ones. They are told apart by identity, since a table's hash reads all its columns. */
    private List<Table> tables() {
        Set<Table> tables = Collections.newSetFromMap(new IdentityHashMap<>());
        batch.events().subList(0, size).forEach(event -> tables.add(event.table()));
        return tables.stream()
                .filter(table -> table != null && !busy.containsKey(table))
                .toList();
    }

    /** Null if the event's copy is busy, and the event is put off. */
    private @Nullable Change change(SqlSession session, int index, Event event, List<ColumnMapping> mappings)
            throws SQLException {
        for (ColumnMapping mapping : mappings) {
            Change change = mapping.change(index, event);
            if (change != null) {
                return change;
            }
        }
        Table table = ColumnMapping.tableOf(event);
        Binding binding = bind(session, table);
        if (binding == null) {
            obstacles.answer(batch, index, table);
            return null;
        }
        used.put(table, binding);
        ColumnMapping mapping = new ColumnMapping(binding, event);
        mappings.add(mapping);
        return Objects.requireNonNull(mapping.change(index, event));
    }

    /** Creates or alters the copies of all tables that need it, so that a claim doesn't start over for each in turn. */
    void bindAll(SqlSession session) throws SQLException {
        for (Table table : bindings.tables()) {
            try {
                if (!batch.shouldWrapUp()) {
                    bindings.get(session, table, source, batch.timeLeft());
                }
            } catch (FailureException e) {
                // An event of that table meets the same.
            }
        }
    }

    private @Nullable Binding bind(SqlSession session, Table table) throws SQLException {
        try {
            return busy.containsKey(table) ? null : bindings.get(session, table, source, batch.timeLeft());
        } catch (CopyBusyException e) {
            busy.put(table, e);
            return null;
        }
    }

    /** An event must not fail for a column or a type that the copy no longer has. */
    private boolean targetHasChanged(SqlSession session) throws SQLException {
        boolean changed = false;
        for (Binding binding : used.values()) {
            changed |= !bindings.isCurrent(session, binding);
        }
        return changed;
    }
}
