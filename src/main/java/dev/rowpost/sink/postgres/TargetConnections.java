package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.ConnectionPool;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Lends pooled connections to the target, and aborts one that is still in use at its deadline. A socket timeout can't
 * do that, because it doesn't end a write to a server that has stopped answering.
 */
final class TargetConnections {
    @FunctionalInterface
    interface Work {
        void run(SqlSession session) throws SQLException;
    }

    /** The SQLSTATE of a cancelled statement. A missed deadline is reported with it too. */
    static final String TIMED_OUT = "57014";

    /** The limit of a queue's {@code threads}. Each thread uses one connection at a time. */
    private static final int MAX_CONNECTIONS = 256;

    private final ConnectionPool pool;
    private final ScheduledThreadPoolExecutor deadlines = new ScheduledThreadPoolExecutor(1, task -> {
        Thread thread = new Thread(task, "rowpost-postgres-deadline");
        thread.setDaemon(true);
        return thread;
    });

    TargetConnections(PostgresUrl url) {
        pool = new ConnectionPool(url, "target", MAX_CONNECTIONS);
        deadlines.setRemoveOnCancelPolicy(true);
    }

    /** The work must be safe to repeat: HikariCP doesn't test a connection that was in use a moment ago. */
    void use(Supplier<Duration> timeLeft, Work work) throws SQLException {
        SqlSession first = SqlSession.open(pool);
        try {
            run(first, timeLeft.get(), work);
        } catch (SQLException e) {
            if (!PostgresErrors.isConnectionLoss(e)) {
                throw e;
            }
            pool.getHikariPoolMXBean().softEvictConnections();
            run(SqlSession.open(pool), timeLeft.get(), work);
        }
    }

    private void run(SqlSession session, Duration limit, Work work) throws SQLException {
        long started = System.nanoTime();
        Future<?> deadline = deadlines.schedule(session::abort, limit.toNanos(), TimeUnit.NANOSECONDS);
        try {
            work.run(session);
        } catch (SQLException e) {
            if (System.nanoTime() - started >= limit.toNanos()) {
                throw new SQLException("it didn't answer within claim_timeout", TIMED_OUT);
            }
            throw e;
        } finally {
            session.rollback();
            deadline.cancel(false);
            session.close();
        }
    }

    void close() {
        deadlines.shutdownNow();
        pool.close();
    }
}
