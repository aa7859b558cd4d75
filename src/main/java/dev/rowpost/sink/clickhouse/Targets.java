package dev.rowpost.sink.clickhouse;

import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.api.SourceDatabase;
import dev.rowpost.api.TableName;
import dev.rowpost.sink.Failures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Finds each copy's table, makes it fit if Rowpost may, and remembers the result. */
final class Targets {
    /** A rebuild takes the most: rename, create, fill, and look again. It may have to finish an earlier one first. */
    private static final int MAX_ROUNDS = 8;

    private final Server server;
    private final boolean createTables;
    private final Map<TableName, Target> known = new ConcurrentHashMap<>();
    private final ReentrantLock altering = new ReentrantLock();

    /** By the new table's uuid. The lock guards it. */
    private final Map<String, Rebuild> rebuilds = new HashMap<>();

    Targets(Server server, boolean createTables) {
        this.server = server;
        this.createTables = createTables;
    }

    Map<TableName, StoredTable> describe(List<Copy> copies, Supplier<Duration> left) {
        Set<TableName> names = new HashSet<>();
        for (Copy copy : copies) {
            names.addAll(copy.allNames());
            names.add(Generations.tableFor(copy));
        }
        return StoredTable.read(server, names, left);
    }

    /** The table as it is, whether it fits or not. */
    Optional<Target> find(Copy copy, Map<TableName, StoredTable> stored, Supplier<Duration> left) {
        return copy.storage(stored).map(table -> new Target(copy, table, UsersTables.local(server, table, left)));
    }

    /** Whether Rowpost creates and alters the copy's table. */
    boolean manages(Copy copy, Map<TableName, StoredTable> stored) {
        return createTables
                && copy.storage(stored)
                        .map(table -> table.isOwn() && table.name().equals(copy.rows()))
                        .orElse(true);
    }

    /** Throws an outage if a person has to act before the copy can be written. It changes nothing. */
    void check(Copy copy, Map<TableName, StoredTable> stored, Supplier<Duration> left) {
        if (!manages(copy, stored)) {
            Target target = find(copy, stored, left)
                    .orElseThrow(() -> missing(copy.name(), Ddl.createRows(copy) + "; " + OwnTables.currentView(copy)));
            UsersTables.check(copy, target.stored(), target.local());
        } else if (!stored.containsKey(copy.rows())
                && !stored.containsKey(copy.oldRows())
                && !OwnTables.mayReplaceView(copy, stored)) {
            throw Failures.outage(
                    copy.name() + " in ClickHouse is a view that Rowpost didn't make",
                    "Drop it, or give the copy another name in tables");
        }
        if (!createTables && !stored.containsKey(Generations.tableFor(copy))) {
            throw missing(Generations.tableFor(copy), Generations.createTable(copy));
        }
    }

    private static SinkUnavailableException missing(TableName table, String create) {
        return Failures.outage("ClickHouse has no table " + table, "Set create_tables: true", create);
    }

    /** The copy's table, ready for its rows. */
    Target get(Copy copy, SourceDatabase source, Supplier<Duration> left) {
        Target target = known.get(copy.name());
        return target != null && target.copy().equals(copy)
                ? target
                : refresh(copy, describe(List.of(copy), left), source, left);
    }

    /** As {@link #get}, from a new description. */
    Target refresh(Copy copy, Map<TableName, StoredTable> described, SourceDatabase source, Supplier<Duration> left) {
        Map<TableName, StoredTable> stored = described;
        if (!isReady(copy, stored, left)) {
            known.remove(copy.name());
            stored = alter(copy, source, left);
        }
        Target target = find(copy, stored, left).orElseThrow();
        known.put(copy.name(), target);
        return target;
    }

    /** After an error, since someone may have altered a table. */
    void forgetAll() {
        known.clear();
    }

    private boolean isReady(Copy copy, Map<TableName, StoredTable> stored, Supplier<Duration> left) {
        check(copy, stored, left);
        return plan(copy, stored).isEmpty() && !(manages(copy, stored) && stored.containsKey(copy.oldRows()));
    }

    private List<String> plan(Copy copy, Map<TableName, StoredTable> stored) {
        List<String> statements = new ArrayList<>();
        if (!stored.containsKey(Generations.tableFor(copy))) {
            statements.add(Ddl.createDatabase(copy.name().schema()));
            statements.add(Generations.createTable(copy));
        }
        if (manages(copy, stored)) {
            statements.addAll(OwnTables.plan(copy, stored));
        }
        return statements;
    }

    private Map<TableName, StoredTable> alter(Copy copy, SourceDatabase source, Supplier<Duration> left) {
        lock(left.get());
        try {
            for (int round = 0; round < MAX_ROUNDS; round++) {
                Map<TableName, StoredTable> stored = describe(List.of(copy), left);
                if (isReady(copy, stored, left)) {
                    return stored;
                } else if (!copy.isHistory()) {
                    SourceColumns.requireCurrent(source, copy.table());
                }
                List<String> statements = plan(copy, stored);
                statements.forEach(statement -> server.execute(statement, left));
                if (statements.isEmpty()) {
                    finishRebuild(copy, stored, left);
                }
            }
            throw Failures.outage(
                    copy.name() + " in ClickHouse still doesn't fit after it was altered",
                    "See whether another queue writes to it");
        } finally {
            altering.unlock();
        }
    }

    private void finishRebuild(Copy copy, Map<TableName, StoredTable> stored, Supplier<Duration> left) {
        StoredTable old = Objects.requireNonNull(stored.get(copy.oldRows()));
        StoredTable rows = Objects.requireNonNull(stored.get(copy.rows()));
        if (!old.isOwn()) {
            throw Failures.outage(old.name() + " in ClickHouse has a name that Rowpost needs", "Rename it");
        }
        Rebuild rebuild = rebuilds.computeIfAbsent(rows.uuid(), uuid -> new Rebuild(server, copy, old, rows));
        if (!rebuild.await(left.get().dividedBy(2))) {
            throw Rebuild.underWay(copy);
        }
        rebuilds.remove(rows.uuid());
        rebuild.finish();
        if (OwnTables.mayReplaceView(copy, stored)) {
            server.execute(Ddl.createView(copy, copy.rows(), Ddl.shownColumns(rows)), left);
        }
        server.execute("DROP TABLE IF EXISTS " + Sql.name(old.name()) + " SETTINGS max_table_size_to_drop = 0", left);
    }

    private void lock(Duration limit) {
        try {
            if (altering.tryLock(limit.toMillis(), TimeUnit.MILLISECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw Failures.outage("a table in ClickHouse is being altered", "");
    }
}
