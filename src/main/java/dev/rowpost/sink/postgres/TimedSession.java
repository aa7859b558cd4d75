package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.SqlSession;
import dev.rowpost.postgres.TargetServer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** A session on a borrowed connection, which is aborted if it is still at work at its deadline. */
final class TimedSession implements AutoCloseable {
    @FunctionalInterface
    interface Work<T> {
        T run(SqlSession session) throws SQLException;
    }

    private final TargetServer.Loan loan;
    private final SqlSession session;
    private final ScheduledExecutorService timer;
    private Duration limit;
    private long deadline;
    private Future<?> abort;

    /** Set by the deadline or by {@link #close}, so that no abort comes once another queue has the connection. */
    private final AtomicBoolean ended = new AtomicBoolean();

    TimedSession(TargetServer.Loan loan, Duration limit, ScheduledExecutorService timer) throws SQLException {
        this.loan = loan;
        this.timer = timer;
        this.limit = limit;
        session = new SqlSession(loan.connection());
        abort = scheduleAbort();
    }

    private Future<?> scheduleAbort() {
        deadline = System.nanoTime() + limit.toNanos();
        return timer.schedule(
                () -> {
                    if (!ended.getAndSet(true)) {
                        session.abort();
                    }
                },
                limit.toNanos(),
                TimeUnit.NANOSECONDS);
    }

    SqlSession session() {
        return session;
    }

    /** Does the work within this time from now. Afterwards the session has no deadline. */
    <T> T run(Duration time, Work<T> work) throws SQLException {
        abort.cancel(false);
        limit = time;
        abort = scheduleAbort();
        try {
            return work.run(session);
        } catch (SQLException e) {
            throw explain(e);
        } catch (Error e) {
            // The driver may be in the middle of a message.
            session.abort();
            throw e;
        } finally {
            abort.cancel(false);
        }
    }

    <T> T runAndClose(Work<T> work) throws SQLException {
        try {
            return run(limit, work);
        } finally {
            close();
        }
    }

    /** Past the deadline, an error only shows that the connection was aborted. */
    SQLException explain(SQLException error) {
        return System.nanoTime() - deadline >= 0
                ? new SQLException("it didn't answer within claim_timeout", TargetConnections.TIMED_OUT)
                : error;
    }

    @Override
    public void close() {
        try (loan) {
            if (abort.isCancelled()) {
                abort = scheduleAbort();
            }
            session.rollback();
            abort.cancel(false);
            if (ended.getAndSet(true)) {
                session.close();
            }
        }
    }
}
