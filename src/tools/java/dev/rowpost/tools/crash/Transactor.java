package dev.rowpost.tools.crash;

import dev.rowpost.tools.Session;
import java.util.Random;
import java.util.Set;

/** Runs a writer's transactions, and rolls back one in fifteen. */
record Transactor(Random random, Tally tally, Verdict verdict) {
    /** Deadlocks between writers, and a key that two of them took at once. */
    private static final Set<String> EXPECTED = Set.of("40P01", "23505");

    /** Returns whether the statements committed. */
    boolean run(Session session, Runnable statements) {
        try {
            session.run("BEGIN");
            statements.run();
            if (random.nextInt(15) > 0) {
                session.run("COMMIT");
                return true;
            }
        } catch (Session.Failure e) {
            if (Loops.isServerDown(e)) {
                throw e;
            }
            if (!EXPECTED.contains(e.sqlState())) {
                verdict.add(Verdict.Breach.FAILED_WRITE, e);
            }
        }
        session.run("ROLLBACK");
        tally.add("rollbacks");
        return false;
    }
}
