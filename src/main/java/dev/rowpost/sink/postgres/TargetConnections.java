package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.sql.DataSource;

/**
 * The sink's connections, one for each thread that is delivering. The library has no pool to offer, and none would cut
 * a connection at a deadline: a socket's timeout doesn't end a write to a server that has gone silent.
 */
final class TargetConnections {
    @FunctionalInterface
    interface Use {
        void run(SqlSession session) throws SQLException;
    }

    /** The state of a cancelled statement, which a passed deadline also gets. */
    static final String TIMED_OUT = "57014";

    private final DataSource target;
    private final Deque<SqlSession> idle = new ConcurrentLinkedDeque<>();
    private final ScheduledThreadPoolExecutor deadlines = new ScheduledThreadPoolExecutor(1, task -> {
        Thread thread = new Thread(task, "rowpost-postgres-deadline");
        thread.setDaemon(true);
        return thread;
    });

    TargetConnections(DataSource target) {
        this.target = target;
        deadlines.setRemoveOnCancelPolicy(true);
    }

    /** The use must be safe to repeat: a connection may have died while it was idle. */
    void use(Supplier<Duration> timeLeft, Use use) throws SQLException {
        SqlSession kept = idle.poll();
        if (kept != null) {
            try {
                use(kept, timeLeft.get(), use);
                return;
            } catch (SQLException e) {
                if (!PostgresErrors.isConnectionLoss(e)) {
                    throw e;
                }
            }
        }
        use(SqlSession.open(target), timeLeft.get(), use);
    }

    private void use(SqlSession session, Duration limit, Use use) throws SQLException {
        long started = System.nanoTime();
        Future<?> deadline = deadlines.schedule(session::abort, limit.toNanos(), TimeUnit.NANOSECONDS);
        try {
            use.run(session);
        } catch (SQLException e) {
            if (System.nanoTime() - started >= limit.toNanos()) {
                throw new SQLException("it didn't answer within claim_timeout", TIMED_OUT);
            }
            throw e;
        } finally {
            boolean sound = session.undo();
            if (deadline.cancel(false) && sound) {
                idle.push(session);
            } else {
                session.close();
            }
        }
    }

    void close() {
        deadlines.shutdownNow();
        for (SqlSession session = idle.poll(); session != null; session = idle.poll()) {
            session.close();
        }
    }
}
