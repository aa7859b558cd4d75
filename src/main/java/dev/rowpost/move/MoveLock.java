package dev.rowpost.move;

import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.time.Duration;

/**
 * The advisory locks in the target that show a living command. Each is held by a transaction that stays open on a
 * connection of its own, so it also works through a pooler, and ends with its process.
 */
enum MoveLock {
    /** Held by {@code move} for as long as it runs. */
    RUNNING(11),

    /** Held while the target's triggers and constraints are changed, and until the end of a cut-over's last step. */
    CUTOVER(12);

    /** The letters "rowp". A live cut-over has locks of its own with the same first key. */
    private static final int FIRST_KEY = 0x726f7770;

    private final int secondKey;

    MoveLock(int secondKey) {
        this.secondKey = secondKey;
    }

    /** Returns false if another session keeps it for that long. The session's rollback releases it. */
    boolean take(SqlSession session, Duration wait) throws SQLException {
        session.run("SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = 0;"
                + " SET LOCAL idle_in_transaction_session_timeout = 0;"
                + " SELECT pg_catalog.set_config('transaction_timeout', '0', true)"
                + " WHERE pg_catalog.current_setting('transaction_timeout', true) <> '0'");
        String keys = "(" + FIRST_KEY + ", " + secondKey + ")";
        try {
            if (!wait.isZero()) {
                session.run("SET LOCAL lock_timeout = " + wait.toMillis() + "; SELECT pg_catalog.pg_advisory_xact_lock"
                        + keys);
            } else if (!session.firstText("SELECT pg_catalog.pg_try_advisory_xact_lock" + keys)
                    .equals("t")) {
                session.rollback();
                return false;
            }
        } catch (SQLException e) {
            if (!PostgresErrors.state(e).equals("55P03")) {
                throw e;
            }
            session.rollback();
            return false;
        }
        // The server keeps a query's snapshot until the next statement, and that would hold vacuum back.
        session.run("SET LOCAL lock_timeout = 0");
        return true;
    }
}
