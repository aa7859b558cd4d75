package dev.rowpost.sink.postgres;

import dev.rowpost.api.FailureException;
import dev.rowpost.api.SourceDatabase;
import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.sink.DatabaseCopy;
import dev.rowpost.sink.Failures;
import dev.rowpost.sink.TableMap;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds each table's copy, creates or alters it if that is allowed, and caches it for a few seconds. */
final class Bindings {

    private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final Duration CREATE_TIME = Duration.ofSeconds(8);

    private record Known(Binding binding, long readAt) {
        boolean isFresh() {
            return System.nanoTime() - readAt < FRESH_NANOS;
        }
    }

    private final TableMap names;
    private final SchemaChanger changer;
    private final boolean createTables;
    private final NewCopies newCopies = new NewCopies();
    private final Map<Table, Known> known = new ConcurrentHashMap<>();
    private final Set<Long> copies = ConcurrentHashMap.newKeySet();

    /** The OIDs of the copies themselves, whether or not they are partitions. */
    private final Set<Long> tableIds = ConcurrentHashMap.newKeySet();

    private volatile @Nullable List<Table> checked;

    Bindings(TableMap names, SchemaChanger changer, boolean createTables) {
        this.changer = changer;
        this.names = names;
        this.createTables = createTables;
    }

    /** The OIDs of this queue's copies, or of their top tables if they are partitions. */
    Set<Long> copies() {
        return copies;
    }

    /** The queue's tables, as of the last check. */
    List<Table> tables() {
        return Objects.requireNonNullElse(checked, List.of());
    }

    /** Checks the tables' copies, and changes none. After DDL it looks only at those that are new or altered, since delivery waits. */
    void check(SqlSession session, List<Table> tables) throws SQLException {
        List<Table> before = checked;
        if (before == null) {
            names.refuseMisspelling(tables);
        }
        names.setTaken(takenNames(session, tables));
        Map<TableName, TableName> sources = new HashMap<>();
        Set<Long> roots = new HashSet<>();
        Set<Long> ids = new HashSet<>();
        Set<Table> unchanged = before == null ? Set.of() : Set.copyOf(before);
        boolean afterDdl = before != null && !before.equals(tables);
        if (before != null) {
            // A table may be back at an old version, and then the copy must follow it back.
            tables.stream().filter(table -> !unchanged.contains(table)).forEach(known::remove);
        }
        List<Table> toInspect = tables.stream()
                .filter(table -> !afterDdl || !known.containsKey(table))
                .toList();
        Map<Table, CatalogTable> targets = new HashMap<>();
        if (afterDdl) {
            known.forEach((table, last) -> targets.put(table, last.binding().target()));
        }
        if (!toInspect.isEmpty()) {
            targets.putAll(session.read(() -> find(session, toInspect)));
        }
        for (Table table : tables) {
            Optional<CatalogTable> target = Optional.ofNullable(targets.get(table));
            TableName name = target.map(CatalogTable::name).orElseGet(() -> nameToCreate(table));
            TableName other = sources.put(name, table.name());
            if (other != null) {
                throw names.shared(other, table.name(), name);
            }
            target.ifPresent(found -> roots.add(found.root()));
            target.ifPresent(found -> ids.add(found.oid()));
        }
        copies.addAll(roots);
        copies.retainAll(roots);
        tableIds.addAll(ids);
        tableIds.retainAll(ids);
        inspect(session, toInspect);
        checked = tables;
    }

    /** The names that belong to one table in the source and to another in the target. */
    private Set<TableName> takenNames(SqlSession session, List<Table> tables) throws SQLException {
        Set<TableName> present = tables.stream().map(Table::name).collect(Collectors.toSet());
        Set<TableName> taken = new HashSet<>();
        for (Table table : tables) {
            if (table.name().equals(table.capturedAs())) {
                continue;
            }
            boolean newNameExists =
                    session.read(() -> CatalogTable.find(session, table.name())).isPresent();
            if (present.contains(table.capturedAs())) {
                // In a swap that isn't followed yet, the old name is still this table's copy.
                if (!newNameExists) {
                    taken.add(table.capturedAs());
                }
            } else if (newNameExists && !names.hasEntry(table.name()) && isCreatedCopy(session, table.capturedAs())) {
                // Nobody has renamed the copy, so the table with the new name is another one.
                taken.add(table.name());
            }
        }
        return taken;
    }

    private static boolean isCreatedCopy(SqlSession session, TableName name) throws SQLException {
        return session.read(() -> CatalogTable.find(session, name))
                .filter(table -> table.comment().startsWith(DatabaseCopy.CREATED_BY_ROWPOST))
                .isPresent();
    }

    /** For a chunk, which can't ask the source. It creates a missing copy, and leaves other changes to the queue. */
    Binding forChunk(SqlSession session, Table table) throws SQLException {
        newCopies.requireAccepted(table);
        Optional<Binding> ready = bind(session, table);
        if (ready.isPresent()) {
            return ready.get();
        }
        changer.change(
                session,
                nameToCreate(table),
                CREATE_TIME,
                target -> pair(target, table).isPresent()
                        ? new SchemaPlanner.Step(List.of(), false)
                        : planner(target, table, Optional.empty(), Refusal.NONE).next(Optional.empty()));
        return bind(session, table).orElseThrow(() -> CopyBusyException.beingAltered(table.name()));
    }

    /** Reads in a few statements what {@link #get} would read for each of these tables in turn. */
    void prepare(SqlSession session, List<Table> tables, SourceDatabase source) throws SQLException {
        try {
            lookAtNew(session, tables, source);
            inspect(
                    session,
                    tables.stream()
                            .filter(table ->
                                    known.containsKey(table) && fresh(table).isEmpty())
                            .toList());
        } catch (FailureException e) {
            // The same comes from get, for the table that is at fault.
        }
    }

    /** Alters the copy first if it doesn't fit. */
    Binding get(SqlSession session, Table table, SourceDatabase source, Duration timeLeft) throws SQLException {
        requireAccepted(session, table, source);
        Optional<Binding> ready = bind(session, table);
        if (ready.isPresent() && !ready.get().liesIn(tableIds)) {
            return ready.get();
        }
        alter(session, table, source, Refusal.NONE, timeLeft);
        return bind(session, table).orElseThrow(() -> CopyBusyException.outdated(table.name()));
    }

    private void requireAccepted(SqlSession session, Table table, SourceDatabase source) throws SQLException {
        lookAtNew(session, List.of(table), source);
        newCopies.requireAccepted(table);
    }

    /** Must come before the first write to a table. */
    void lookAtNew(SqlSession session, List<Table> tables, SourceDatabase source) throws SQLException {
        newCopies.lookAt(
                tables,
                source,
                (table, isRenamed) -> session.read(() -> {
                    Optional<CatalogTable> there = find(session, table);
                    return there.isPresent()
                            && (!isRenamed || leavesOldCopy(session, table, there.get()))
                            && !session.rows("SELECT FROM " + there.get().sql() + " LIMIT 1")
                                    .isEmpty();
                }));
    }

    /** Whether a renamed table would go to the table of its new name, though the one of its old name is there and has no other source. */
    private boolean leavesOldCopy(SqlSession session, Table table, CatalogTable found) throws SQLException {
        return names.candidates(table).contains(table.capturedAs())
                && !found.name().equals(table.capturedAs())
                && tables().stream().noneMatch(other -> other.name().equals(table.capturedAs()))
                && CatalogTable.find(session, table.capturedAs()).isPresent();
    }

    /** Whether the copy's catalog still says the same. */
    boolean isCurrent(SqlSession session, Binding binding) throws SQLException {
        expire(binding.table());
        return bind(session, binding.table()).equals(Optional.of(binding));
    }

    /**
     * Compares the copy with the source's catalog, and alters it. Without {@code create_tables} that is an outage.
     *
     * @return whether anything was changed
     */
    boolean follow(SqlSession session, Table table, SourceDatabase source, Refusal refusal, Duration timeLeft)
            throws SQLException {
        requireAccepted(session, table, source);
        return alter(session, table, source, refusal, timeLeft);
    }

    private boolean alter(SqlSession session, Table table, SourceDatabase source, Refusal refusal, Duration timeLeft)
            throws SQLException {
        if (!createTables) {
            requireCreateTables(
                    session.read(() -> neededChanges(session, table, Original.find(source, table), refusal)));
            return false;
        }
        SchemaChanger.Planner planner = target ->
                planner(target, table, Original.find(source, table), refusal).next(pair(target, table));
        try {
            return changer.change(session, nameToCreate(table), timeLeft, planner);
        } finally {
            expire(table);
        }
    }

    /** With a change that is needed come the others, so that one outage names them all. */
    private List<SchemaChange> neededChanges(
            SqlSession session, Table table, Optional<Original> original, Refusal refusal) throws SQLException {
        Optional<Binding> copy = pair(session, table);
        List<SchemaChange> needed =
                planner(session, table, original, refusal).next(copy).changes();
        if (needed.isEmpty()
                || copy.isEmpty()
                || copy.get().columns().size() < table.columns().size()) {
            return needed;
        }
        PlanContext advice = new PlanContext(session, table, original, refusal, PlanContext.Mode.ADVICE, tableIds);
        return new SchemaPlanner(advice, nameToCreate(table)).all(copy.get());
    }

    boolean createsTables() {
        return createTables;
    }

    boolean isAltering() {
        return changer.isRunning();
    }

    void close() {
        changer.close();
    }

    /** The copy as it is, for reading. With {@code create_tables} it may lack columns, or not exist yet. */
    Optional<CatalogTable> findUnchanged(SqlSession session, Table table) throws SQLException {
        Optional<Binding> binding = pair(session, table);
        fits(session, table, binding);
        return binding.map(Binding::target);
    }

    private void expire(Table table) {
        known.computeIfPresent(table, (same, last) -> new Known(last.binding(), last.readAt() - FRESH_NANOS));
    }

    private Optional<Binding> fresh(Table table) {
        return Optional.ofNullable(known.get(table)).filter(Known::isFresh).map(Known::binding);
    }

    /** Empty if the copy must be made or changed first. */
    private Optional<Binding> bind(SqlSession session, Table table) throws SQLException {
        Optional<Binding> cached = fresh(table);
        return cached.isPresent()
                ? cached
                : Optional.ofNullable(inspect(session, List.of(table)).get(table));
    }

    /** Reads and checks the copies. Returns those that needn't be made or changed first. */
    private Map<Table, Binding> inspect(SqlSession session, List<Table> tables) throws SQLException {
        return tables.isEmpty()
                ? Map.of()
                : session.read(() -> {
                    Map<Table, CatalogTable> targets = find(session, tables);
                    TargetChecks.requireWritableDatabase(session);
                    Map<Long, Rights> rights = Rights.of(session, targets.values());
                    Map<Table, Binding> ready = new HashMap<>();
                    for (Table table : tables) {
                        Optional<Binding> binding =
                                Optional.ofNullable(targets.get(table)).map(target -> pair(table, target));
                        if (fits(session, table, binding)) {
                            Binding found = binding.orElseThrow();
                            TargetChecks.require(session, found);
                            Optional.ofNullable(rights.get(found.target().oid()))
                                    .ifPresent(granted -> granted.require(found.target()));
                            known.put(table, new Known(found, System.nanoTime()));
                            copies.add(found.target().root());
                            tableIds.add(found.target().oid());
                            ready.put(table, found);
                        }
                    }
                    return ready;
                });
    }

    /** As far as can be told without asking the source. */
    private boolean fits(SqlSession session, Table table, Optional<Binding> binding) throws SQLException {
        List<SchemaChange> changes = planner(session, table, Optional.empty(), Refusal.NONE)
                .next(binding)
                .changes();
        requireCreateTables(changes);
        return changes.isEmpty();
    }

    private SchemaPlanner planner(SqlSession session, Table table, Optional<Original> original, Refusal refusal) {
        PlanContext.Mode mode = createTables ? PlanContext.Mode.CREATE_TABLES : PlanContext.Mode.NEEDED;
        return new SchemaPlanner(
                new PlanContext(session, table, original, refusal, mode, tableIds), nameToCreate(table));
    }

    private void requireCreateTables(List<SchemaChange> changes) {
        if (!changes.isEmpty() && !createTables) {
            throw Failures.outage(changes.get(0).problem(), "Set create_tables: true", SchemaChange.script(changes));
        }
    }

    Optional<Binding> pair(SqlSession session, Table table) throws SQLException {
        return find(session, table).map(target -> pair(table, target));
    }

    private Binding pair(Table table, CatalogTable target) {
        Known last = known.get(table);
        return Binding.of(table, target, last == null ? null : last.binding());
    }

    private Optional<CatalogTable> find(SqlSession session, Table table) throws SQLException {
        return Optional.ofNullable(find(session, List.of(table)).get(table));
    }

    /** Each table's copy is the first of its candidates that exists. */
    private Map<Table, CatalogTable> find(SqlSession session, List<Table> tables) throws SQLException {
        Map<TableName, CatalogTable> existing = CatalogTable.findAll(
                session,
                tables.stream()
                        .flatMap(table -> names.candidates(table).stream())
                        .toList());
        Map<Table, CatalogTable> found = new HashMap<>();
        for (Table table : tables) {
            names.candidates(table).stream()
                    .filter(existing::containsKey)
                    .findFirst()
                    .ifPresent(name -> found.put(table, existing.get(name)));
        }
        return found;
    }

    List<TableName> candidates(Table table) {
        return names.candidates(table);
    }

    private TableName nameToCreate(Table table) {
        List<TableName> candidates = names.candidates(table);
        return candidates.get(candidates.size() - 1);
    }
}
