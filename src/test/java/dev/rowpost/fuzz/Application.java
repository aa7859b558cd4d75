package dev.rowpost.fuzz;

import dev.rowpost.fuzz.MigrationScript.Migration;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The sessions that write and migrate in a {@link MigrationTrial}. None waits for a lock, so one thread can run them all. */
final class Application {
    private static final String MIGRATOR = "migration";
    private static final List<String> WRITERS = List.of("s1", "s2", "s3");
    private static final String SUCCESS = "00000";
    private static final String LOCKED = "55P03";

    /** A lock, a duplicate key, no partition, a number out of range, a NULL, and a view that needs the object (two states). */
    private static final Set<String> OWN_FAULTS = Set.of(LOCKED, "23505", "23514", "22003", "23502", "2BP01", "0A000");

    /** The tables that are compared, those beneath the views, and the excepted one. */
    private static final String WRITABLE = """
            SELECT oid::regclass::text COLLATE "C", test.key(oid) FROM pg_class
            WHERE relkind IN ('r', 'p') AND oid >= 16384 AND relnamespace <> 'rowpost'::regnamespace
                AND (obj_description(oid, 'pg_class') IS NOT NULL OR relnamespace = 'lib'::regnamespace OR relname = 'vault')
            ORDER BY 1""";

    private final Dice dice;
    private final Journal journal;
    private final int unit;
    private final Map<String, Session> sessions = new LinkedHashMap<>();
    private final Set<String> inTransaction = new TreeSet<>();
    private final MigrationScript script;
    private final Deque<String> linesToRun = new ArrayDeque<>();
    private String migration = "";

    Application(TestDatabase source, int unit, Dice dice, Journal journal) {
        this.dice = dice;
        this.journal = journal;
        this.unit = unit;
        WRITERS.forEach(name -> sessions.put(name, source.session()));
        sessions.put(MIGRATOR, source.session());
        sessions.values().forEach(session -> session.run("SET lock_timeout = '5ms'"));
        script = new MigrationScript(dice, source.session(), unit);
    }

    /** One of the writers begins a transaction, ends one, or writes. */
    void write() {
        String writer = dice.pick(WRITERS);
        if (inTransaction.contains(writer) && dice.oneIn(4)) {
            end(writer);
            return;
        }
        if (dice.oneIn(6) && inTransaction.add(writer)) {
            run(writer, dice.oneIn(4) ? "BEGIN ISOLATION LEVEL REPEATABLE READ" : "BEGIN");
        }
        boolean done = run(writer, statement()).equals(SUCCESS);
        journal.count(done ? "writes" : "writes refused for a fault of their own", 1);
        if (!done && inTransaction.contains(writer)) {
            end(writer);
        }
    }

    private String statement() {
        List<String> picked = dice.pick(sessions.get(MIGRATOR).rows(WRITABLE));
        String table = picked.get(0);
        String key = picked.get(1);
        int any = dice.between(0, 9 * unit - 4);
        int removable = dice.between(5 * unit, 7 * unit);
        return switch (dice.between(1, 6)) {
            case 1 -> "DELETE FROM %s WHERE %s BETWEEN %d AND %d".formatted(table, key, removable, removable + 2);
            case 2 ->
                "UPDATE %s SET %s = %d WHERE %2$s = %d"
                        .formatted(table, key, dice.between(5 * unit, 9 * unit - 1), removable);
            default ->
                "SELECT test.write('%s', %d, %d, %d)"
                        .formatted(table, any, any + dice.between(0, 3), dice.between(1, 900));
        };
    }

    /** Runs the next line of the current migration, or starts another. A line that meets a worker's lock is left for later. */
    void migrate() {
        if (linesToRun.isEmpty()) {
            Migration next = script.next();
            migration = next.name();
            journal.note(MIGRATOR, "-- " + migration);
            linesToRun.addAll(dice.oneIn(3) ? List.of(String.join("; ", next.lines())) : next.lines());
        }
        String state = run(MIGRATOR, linesToRun.element());
        if (state.equals(LOCKED)) {
            List.copyOf(inTransaction).forEach(this::end);
            state = run(MIGRATOR, linesToRun.element());
        }
        if (state.equals(SUCCESS)) {
            linesToRun.remove();
            journal.count("migration: " + migration, linesToRun.isEmpty() ? 1 : 0);
        } else if (!state.equals(LOCKED)) {
            linesToRun.clear();
            journal.count("migrations refused for a fault of their own", 1);
        }
    }

    /** Ends every transaction, and the current migration. */
    void finish() {
        List.copyOf(inTransaction).forEach(this::end);
        while (!linesToRun.isEmpty()) {
            migrate();
        }
    }

    private void end(String writer) {
        inTransaction.remove(writer);
        run(writer, dice.oneIn(3) ? "ROLLBACK" : "COMMIT");
    }

    /** Returns the SQLSTATE. */
    private String run(String who, String sql) {
        journal.note(who, sql + ";");
        try {
            sessions.get(who).run(sql);
            return SUCCESS;
        } catch (Session.Failure e) {
            journal.note(who, "-- " + e.sqlState());
            // In an open transaction, test.write may find a table as it was before a migration.
            boolean isOwnFault = OWN_FAULTS.contains(e.sqlState()) || inTransaction.contains(who);
            // The message has the stack of functions that were running.
            if (!isOwnFault || String.valueOf(e.getMessage()).matches("(?s).*(rowpost|_capture).*")) {
                throw new AssertionError("The application's statement failed: " + sql + ": " + e.getMessage(), e);
            }
            return e.sqlState();
        }
    }
}
