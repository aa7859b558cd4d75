package dev.rowpost.fuzz;

import dev.rowpost.tools.Session;
import java.util.HashSet;
import java.util.Set;

/** One session of the application. It never waits for another, so one thread can interleave them all. */
final class Writer {
    /** A duplicate key, no partition, a row met twice, a lock, a conflict of snapshots, an upsert across partitions. */
    private static final Set<String> OWN_FAULTS = Set.of("23505", "23514", "21000", "55P03", "40001", "0A000");

    private final String name;
    private final Session session;
    private final Dice dice;
    private final Journal journal;
    private final Set<Table> touched = new HashSet<>();
    private boolean open;

    Writer(String name, Session session, Dice dice, Journal journal) {
        this.name = name;
        this.session = session;
        this.dice = dice;
        this.journal = journal;
        run("SET lock_timeout = '10ms'");
        if (dice.oneIn(2)) {
            run(
                    "SET TimeZone = 'Asia/Kolkata'; SET extra_float_digits = 0; SET IntervalStyle = sql_standard; SET bytea_output = escape");
        }
    }

    void begin() {
        if (!open) {
            open = true;
            run(
                    dice.oneIn(3)
                            ? "BEGIN ISOLATION LEVEL " + dice.pick("REPEATABLE READ", "SERIALIZABLE") + "; SELECT 1"
                            : "BEGIN");
        }
    }

    void end(String how) {
        if (open) {
            open = false;
            touched.clear();
            attempt(how);
        }
    }

    /** Commits if it holds a lock on the table. An old snapshot alone stays open. */
    void release(Table table) {
        if (touched.contains(table)) {
            end("COMMIT");
        }
    }

    void write(Table table, Step step) {
        boolean guarded = open && dice.oneIn(2);
        if (open) {
            touched.add(table);
        }
        boolean done = attempt((guarded ? "SAVEPOINT s; " : "") + step.sql());
        journal.count(done ? "write: " + step.kind() : "writes refused for a conflict of their own", 1);
        if (guarded) {
            run(done && !dice.oneIn(5) ? "RELEASE s" : "ROLLBACK TO s");
        } else if (!done) {
            end("ROLLBACK");
        }
    }

    /** Runs DDL, and perhaps writes around it in one transaction. No other session may hold the table. */
    void change(Table table, Changes changes) {
        end("COMMIT");
        boolean among = dice.oneIn(3);
        boolean hasSnapshot = among && dice.oneIn(4);
        if (among) {
            run(hasSnapshot ? "BEGIN ISOLATION LEVEL REPEATABLE READ" : "BEGIN");
            writeGuarded(changes.writes().any());
        }
        Step step = changes.any();
        if (among ? writeGuarded(step) : attempt(step.sql())) {
            step.then().run();
            table.excused |= hasSnapshot && step.kind().equals("truncate");
            journal.count("DDL: " + step.kind(), 1);
        }
        if (among) {
            writeGuarded(changes.writes().any());
            run("COMMIT");
        }
    }

    private boolean writeGuarded(Step step) {
        boolean done = attempt("SAVEPOINT s; " + step.sql());
        run(done ? "RELEASE s" : "ROLLBACK TO s");
        return done;
    }

    private boolean attempt(String sql) {
        try {
            run(sql);
            return true;
        } catch (Session.Failure e) {
            journal.note(name, "-- " + e.sqlState());
            // The message has the stack of functions that were running.
            if (!OWN_FAULTS.contains(e.sqlState())
                    || String.valueOf(e.getMessage()).matches("(?s).*(rowpost|_capture).*")) {
                throw new AssertionError("A write failed: " + e.getMessage(), e);
            }
            return false;
        }
    }

    private void run(String sql) {
        journal.note(name, sql);
        session.run(sql);
    }
}
