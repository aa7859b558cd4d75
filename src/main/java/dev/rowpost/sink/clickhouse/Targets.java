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
    /** A rebuild takes the most: create, add columns, fill, drop, and look again. It may have to drop an earlier one first. */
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
                    .orElseThrow(() ->
                            missing(copy.name(), Ddl.createRows(copy, copy.rows()) + "; " + Ddl.createView(copy)));
            UsersTables.check(copy, target.stored(), target.local());
        } else {
            checkOwnNames(copy, stored);
        }
        if (!createTables && !stored.containsKey(Generations.tableFor(copy))) {
            throw missing(Generations.tableFor(copy), Generations.createTable(copy));
        }
    }

    private static void checkOwnNames(Copy copy, Map<TableName, StoredTable> stored) {
        StoredTable rows = stored.get(copy.rows());
        StoredTable spare = stored.get(copy.spare());
        if (rows == null && !OwnTables.mayReplaceView(copy, stored)) {
            throw Failures.outage(
                    copy.name() + " in ClickHouse is a view that Rowpost didn't make",
                    "Drop it, or give the copy another name in tables");
        } else if (spare != null && !spare.isOwn()) {
            throw Failures.outage(spare.name() + " in ClickHouse has a name that Rowpost needs", "Rename it");
        } else if (rows != null && !rows.comment().equals(Ddl.rowsComment(copy, rows.sortedBy()))) {
            throw Failures.outage(
                    rows.name() + " in ClickHouse is the copy of another table than "
                            + copy.table().capturedAs() + ", as its comment says",
                    "Give this copy another name in tables, or drop that one");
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
        return plan(copy, stored).isEmpty() && !(manages(copy, stored) && stored.containsKey(copy.spare()));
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
                statements.forEach(statement -> execute(copy, statement, left));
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

    private void execute(Copy copy, String statement, Supplier<Duration> left) {
        try {
            server.execute(statement, left);
        } catch (SinkUnavailableException e) {
            throw Failures.outage(
                    copy.name() + " can't be created or altered: " + e.failure().cause(),
                    e.failure().advice());
        }
    }

    /** Unlike a rename, an exchange leaves materialized views with the table's name. */
    private void finishRebuild(Copy copy, Map<TableName, StoredTable> stored, Supplier<Duration> left) {
        StoredTable rows = Objects.requireNonNull(stored.get(copy.rows()));
        StoredTable spare = Objects.requireNonNull(stored.get(copy.spare()));
        Rebuild rebuild = rebuilds.computeIfAbsent(spare.uuid(), uuid -> new Rebuild(server, copy, rows, spare));
        if (!rebuild.await(left.get().dividedBy(2))) {
            throw Rebuild.underWay(copy);
        }
        rebuilds.remove(spare.uuid());
        rebuild.finish();
        // Another worker may have done it meanwhile. A second exchange would only start the rebuild again.
        if (spare.equals(describe(List.of(copy), left).get(copy.spare()))) {
            execute(copy, "EXCHANGE TABLES " + Sql.name(rows.name()) + " AND " + Sql.name(spare.name()), left);
        }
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
