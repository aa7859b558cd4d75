package dev.rowpost.move;

import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.Optional;
import javax.sql.DataSource;

/**
 * Shows in the target that a live cut-over is running. The triggers log only while it is held, so after a kill their log doesn't
 * grow. It is an open transaction with no snapshot, which also works through a pooler.
 */
final class TargetLock implements AutoCloseable {
    private static final String RUNNING = "1919907696, 1";
    private static final String LOGGING = "1919907696, 2";

    /** The condition that nobody holds it. A writer that finds it true keeps the next holder waiting until it commits. */
    static final String IS_FREE = "pg_try_advisory_xact_lock_shared(" + LOGGING + ")";

    private final SqlSession session;

    private TargetLock(SqlSession session) {
        this.session = session;
    }

    /** Empty if another cut-over has it. */
    static Optional<TargetLock> take(DataSource target) throws SQLException {
        SqlSession session = SqlSession.open(target);
        try {
            session.run(SqlSession.BEGIN + "; SET LOCAL idle_in_transaction_session_timeout = 0");
            if (session.firstText("SELECT pg_catalog.pg_try_advisory_xact_lock(" + RUNNING + ")")
                    .equals("t")) {
                return Optional.of(new TargetLock(session));
            }
        } catch (SQLException e) {
            session.close();
            throw e;
        }
        session.close();
        return Optional.empty();
    }

    /** Call it when an earlier run's triggers are gone, so that no writer is in the way. */
    void startLogging() throws SQLException {
        session.run("SELECT pg_catalog.pg_advisory_xact_lock(" + LOGGING + ")");
        requireHeld();
    }

    /** Fails if its connection was lost. The statement also ends the snapshot of the one before. */
    void requireHeld() throws SQLException {
        session.run("SET LOCAL jit = off");
    }

    /** Returns once the lock is free. */
    @Override
    public void close() {
        session.rollback();
        session.close();
    }
}
