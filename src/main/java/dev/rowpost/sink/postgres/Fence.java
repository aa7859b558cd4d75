package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.sink.Failures;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a worker that has lost its claim from overwriting its successor. A transaction locks its lanes in the target,
 * and confirms its claim at the source while it holds them. So a stale worker either fails to confirm, or commits
 * before its successor gets the locks.
 */
final class Fence {
    private static final Logger LOG = LoggerFactory.getLogger(Fence.class);
    private static final long LOCK_WAIT_MILLIS = 250;

    static final String REPLICA_ROLE = "SET LOCAL session_replication_role = replica";

    // The worker marks events once this commits, so the commit must be on disk.
    private static final String SETTINGS = """
            ; SET LOCAL idle_in_transaction_session_timeout = %s;
            SELECT pg_catalog.set_config('synchronous_commit', 'local', true)
            WHERE pg_catalog.current_setting('synchronous_commit') = 'off'""";
    private static final String LOCK = "SELECT pg_catalog.pg_advisory_xact_lock(k) FROM pg_catalog.unnest(%s) k";
    private static final String HOLDERS = """
            FROM pg_catalog.pg_locks
            WHERE locktype = 'advisory' AND granted AND objsubid = 1 AND pid <> pg_catalog.pg_backend_pid()
              AND database = (SELECT oid FROM pg_catalog.pg_database WHERE datname = pg_catalog.current_database())
              AND (classid::int8 << 32 | objid::int8) = ANY (%s)""";

    private Fence() {}

    /** Begins a transaction that locks the batch's lanes. No statement outlasts the deadline, and no pause the idle time. */
    static void begin(SqlSession session, Duration timeLeft, Duration idle, List<Long> lanes, Runnable confirmClaim)
            throws SQLException {
        long left = millis(timeLeft);
        String fences = "ARRAY" + lanes + "::int8[]";
        String start = SqlSession.BEGIN + SETTINGS.formatted(millis(idle)) + "; " + limits(timeLeft);
        String lock =
                "; SET LOCAL lock_timeout = %s; " + LOCK.formatted(fences) + "; SET LOCAL lock_timeout = " + left / 2;
        try {
            session.run(start + lock.formatted(Math.min(LOCK_WAIT_MILLIS, left / 4)));
        } catch (SQLException e) {
            if (!PostgresErrors.state(e).equals("55P03")) {
                throw e;
            }
            session.connection().rollback();
            session.run(start);
            terminateStaleWriters(session, confirmClaim, HOLDERS.formatted(fences));
            session.run(lock.formatted(left / 4).substring(2));
        }
    }

    /** The statements that keep later ones within this time. */
    static String limits(Duration timeLeft) {
        long left = millis(timeLeft);
        return "SET LOCAL statement_timeout = " + left / 4 * 3 + "; SET LOCAL lock_timeout = " + left / 2;
    }

    private static long millis(Duration time) {
        return Math.min(Integer.MAX_VALUE, Math.max(4, time.toMillis()));
    }

    /**
     * A transaction that had one of our locks before our claim was confirmed belongs to a stale worker. No timeout ends
     * one that is frozen during a COPY, so its backend is terminated. It is identified by its transaction, because
     * behind a pooler the backend may serve another client by then.
     */
    private static void terminateStaleWriters(SqlSession session, Runnable confirmClaim, String holders)
            throws SQLException {
        List<String> stale = session.query("SELECT virtualtransaction " + holders, List.of(), row -> row.getString(1));
        confirmClaim.run();
        try {
            List<Integer> ended = session.query(
                    "SELECT pid, pg_catalog.pg_terminate_backend(pid) FROM (SELECT DISTINCT pid " + holders
                            + " AND virtualtransaction = ANY (?)) stale",
                    List.of((Object) stale.toArray(String[]::new)),
                    row -> row.getInt(1));
            ended.forEach(
                    pid -> LOG.warn("Ended the target's process {}, which wrote for a lane that it had lost", pid));
        } catch (SQLException e) {
            if (!PostgresErrors.state(e).equals("42501")) {
                throw e;
            }
            throw Failures.outage(
                    "a stale worker holds a lane in the target under another role",
                    "Let all workers connect as one role, or grant them pg_signal_backend");
        }
    }
}
