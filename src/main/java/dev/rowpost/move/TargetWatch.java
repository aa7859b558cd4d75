package dev.rowpost.move;

import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts and ends the log of the target's writes. Closing it leaves the target as it was, and any thread may do that. */
public final class TargetWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TargetWatch.class);

    private final DataSource target;
    private final TargetLock lock;
    private final SqlSession session;
    private final TargetLog log;
    private boolean isClosed;

    private TargetWatch(DataSource target, TargetLock lock, SqlSession session, Duration maxWait) {
        this.target = target;
        this.lock = lock;
        this.session = session;
        log = new TargetLog(session, maxWait);
    }

    /** Takes how long to wait for a transaction that uses one of the target's tables. */
    public static TargetWatch open(DataSource target, Duration maxWait) throws SQLException {
        TargetLock lock = TargetLock.take(target)
                .orElseThrow(() -> new IllegalStateException(
                        "another `rowpost cutover --live` is running for this target; wait for it, or stop it"));
        try {
            return new TargetWatch(target, lock, SqlSession.open(target), maxWait);
        } catch (SQLException e) {
            lock.close();
            throw e;
        }
    }

    /** Removes what a killed run has left, unless a live cut-over is running. */
    public static void removeLeftovers(DataSource target) throws SQLException {
        Optional<TargetLock> lock = TargetLock.take(target);
        if (lock.isPresent()) {
            remove(target, lock.get());
        }
    }

    public void start() throws SQLException {
        log.remove();
        lock.startLogging();
        log.create();
    }

    TargetLog log() {
        return log;
    }

    void requireLogging() throws SQLException {
        lock.requireHeld();
    }

    @Override
    public synchronized void close() {
        if (!isClosed) {
            isClosed = true;
            session.abort();
            remove(target, lock);
        }
    }

    private static void remove(DataSource target, TargetLock lock) {
        try (lock;
                SqlSession session = SqlSession.open(target)) {
            new TargetLog(session, Duration.ZERO).remove();
        } catch (SQLException | RuntimeException e) {
            LOG.warn(
                    "The triggers of cutover --live are still in the target, where they do nothing. The next cutover removes them: {}",
                    PostgresErrors.message(e));
        }
    }
}
