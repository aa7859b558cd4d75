package dev.rowpost.sink.postgres;

import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.sink.Failures;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Finds each table's copy, creates or alters it if that is allowed, and caches it for a few seconds. */
final class Bindings {

    private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(5);

    // Workers take turns at DDL, and don't keep the copy's readers queued behind it for long.
    private static final String LOCK_FOR_DDL =
            "SELECT pg_advisory_xact_lock(hashtext('rowpost'), hashtext('create_tables'));"
                    + " SET LOCAL lock_timeout = '2s'";

    private record Known(Binding binding, long readAt) {}

    private final TableMap names;
    private final boolean createTables;
    private final Map<Table, Known> known = new ConcurrentHashMap<>();
    private final Set<Long> copies = ConcurrentHashMap.newKeySet();
    private volatile @Nullable List<Table> checked;

    Bindings(TableMap names, boolean createTables) {
        this.names = names;
        this.createTables = createTables;
    }

    /** The OIDs of this queue's copies, or of their top tables if they are partitions. */
    Set<Long> copies() {
        return copies;
    }

    /** Checks every table's copy, and changes none. */
    void check(SqlSession session, List<Table> tables) throws SQLException {
        List<Table> before = checked;
        if (before == null) {
            names.refuseMisspelling(tables);
        }
        Map<TableName, TableName> sources = new HashMap<>();
        Set<Long> roots = new HashSet<>();
        for (Table table : tables) {
            if (before != null && !before.contains(table)) {
                // The table may be back at an old version, and then the copy must follow it back.
                known.remove(table);
            }
            Optional<CatalogTable> target = session.read(() -> find(session, table));
            TableName name = target.map(CatalogTable::name).orElseGet(() -> nameToCreate(table));
            TableName other = sources.put(name, table.name());
            if (other != null) {
                throw names.shared(other, table.name(), name);
            }
            target.ifPresent(found -> roots.add(found.root()));
        }
        copies.addAll(roots);
        copies.retainAll(roots);
        for (Table table : tables) {
            session.read(() -> inspect(session, table));
        }
        checked = tables;
    }

    Binding get(SqlSession session, Table table) throws SQLException {
        Known last = known.get(table);
        return last != null && System.nanoTime() - last.readAt() < FRESH_NANOS
                ? last.binding()
                : refresh(session, table);
    }

    /** Reads the catalog again, in transactions of its own. */
    Binding refresh(SqlSession session, Table table) throws SQLException {
        Optional<Binding> ready = session.read(() -> inspect(session, table));
        if (ready.isPresent()) {
            return ready.get();
        }
        session.write(() -> {
            session.run(LOCK_FOR_DDL);
            List<SchemaChange> changes = changes(session, table, pair(session, table));
            for (SchemaChange change : changes) {

                change.apply(session, changes);
            }
            return changes;
        });
        return session.read(() -> inspect(session, table))
                .orElseThrow(() -> Failures.outage(
                        "the copy of " + table.name() + " still doesn't fit after create_tables changed it",
                        "See whether something else alters it"));
    }

    /** Makes changes that were planned elsewhere, in a transaction of their own, if that is allowed. */
    void apply(SqlSession session, List<SchemaChange> changes) throws SQLException {
        requireCreateTables(changes);
        session.write(() -> {
            session.run(LOCK_FOR_DDL);
            changes.forEach(change -> change.apply(session, changes));
            return changes;
        });
    }

    /** The copy as it is, for reading. With {@code create_tables} it may lack columns, or not exist yet. */
    Optional<CatalogTable> findUnchanged(SqlSession session, Table table) throws SQLException {
        Optional<Binding> binding = pair(session, table);
        changes(session, table, binding);
        return binding.map(Binding::target);
    }

    /** Empty if the copy must be made or changed first. */
    private Optional<Binding> inspect(SqlSession session, Table table) throws SQLException {
        Optional<Binding> binding = pair(session, table);
        TargetChecks.requireWritableDatabase(session);
        if (!changes(session, table, binding).isEmpty()) {
            return Optional.empty();
        }
        Binding found = binding.orElseThrow();
        TargetChecks.require(session, found);
        known.put(table, new Known(found, System.nanoTime()));
        copies.add(found.target().root());
        return binding;
    }

    private List<SchemaChange> changes(SqlSession session, Table table, Optional<Binding> binding) throws SQLException {
        SchemaPlanner planner = new SchemaPlanner(session);
        List<SchemaChange> changes = binding.isEmpty()
                ? List.of(planner.create(table, nameToCreate(table)))
                : planner.alter(binding.get(), createTables && !known.containsKey(table));
        requireCreateTables(changes);
        return changes;
    }

    private void requireCreateTables(List<SchemaChange> changes) {
        if (!changes.isEmpty() && !createTables) {
            throw Failures.outage(changes.get(0).problem(), "Set create_tables: true", SchemaChange.script(changes));
        }
    }

    Optional<Binding> pair(SqlSession session, Table table) throws SQLException {
        Known last = known.get(table);
        return find(session, table).map(target -> Binding.of(table, target, last == null ? null : last.binding()));
    }

    private Optional<CatalogTable> find(SqlSession session, Table table) throws SQLException {
        for (TableName name : names.candidates(table)) {
            Optional<CatalogTable> found = CatalogTable.find(session, name);
            if (found.isPresent()) {
                return found;
            }
        }
        return Optional.empty();
    }

    List<TableName> candidates(Table table) {
        return names.candidates(table);
    }

    private TableName nameToCreate(Table table) {
        List<TableName> candidates = names.candidates(table);
        return candidates.get(candidates.size() - 1);
    }
}
