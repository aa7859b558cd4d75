package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.SqlSession;
import dev.rowpost.postgres.TargetServer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** A session on a borrowed connection, which is aborted if it is still open at its deadline. */
final class TimedSession implements AutoCloseable {
    private final TargetServer.Loan loan;
    private final SqlSession session;
    private final long deadline;
    private final Future<?> abort;

    /** Set by the deadline or by {@link #close}, so that no abort comes once another queue has the connection. */
    private final AtomicBoolean ended = new AtomicBoolean();

    TimedSession(TargetServer.Loan loan, Duration limit, ScheduledExecutorService timer) throws SQLException {
        this.loan = loan;
        session = new SqlSession(loan.connection());
        deadline = System.nanoTime() + limit.toNanos();
        abort = timer.schedule(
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

    void runAndClose(TargetConnections.Work work) throws SQLException {
        try {
            work.run(session);
        } catch (SQLException e) {
            throw explain(e);
        } catch (Error e) {
            // The driver may be in the middle of a message.
            session.abort();
            throw e;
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
            session.rollback();
            abort.cancel(false);
            if (ended.getAndSet(true)) {
                session.close();
            }
        }
    }
}
