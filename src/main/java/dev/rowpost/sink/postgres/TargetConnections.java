package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.postgres.TargetServer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import javax.sql.DataSource;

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

    private final PostgresUrl url;
    private final DataSource logins;
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile TargetServer server = new TargetServer(OptionalInt.empty());
    private final ScheduledThreadPoolExecutor deadlines = new ScheduledThreadPoolExecutor(1, task -> {
        Thread thread = new Thread(task, "rowpost-postgres-deadline");
        thread.setDaemon(true);
        return thread;
    });

    TargetConnections(PostgresUrl url) {
        this.url = url;
        logins = url.dataSource();
        server.addClient();
        deadlines.setRemoveOnCancelPolicy(true);
    }

    TargetServer server() {
        return server;
    }

    void moveTo(TargetServer shared) {
        shared.addClient();
        server.removeClient();
        server = shared;
    }

    /** The work must be safe to repeat: the pool doesn't test a connection that was in use a moment ago. */
    void use(Supplier<Duration> timeLeft, Work work) throws SQLException {
        AtomicBoolean connected = new AtomicBoolean();
        TargetServer.Work attempt = connection -> {
            connected.set(true);
            run(new SqlSession(connection), timeLeft.get(), work);
        };
        try {
            server.lend(url, logins, attempt);
        } catch (SQLException e) {
            if (!connected.get() || !PostgresErrors.isConnectionLoss(e)) {
                throw e;
            }
            server.closeIdle();
            server.lend(url, logins, attempt);
        }
    }

    private void run(SqlSession session, Duration limit, Work work) throws SQLException {
        long started = System.nanoTime();
        // Set by the deadline or by the end of the work, so that no abort comes once another queue has the connection.
        AtomicBoolean ended = new AtomicBoolean();
        Future<?> deadline = deadlines.schedule(
                () -> {
                    if (!ended.getAndSet(true)) {
                        session.abort();
                    }
                },
                limit.toNanos(),
                TimeUnit.NANOSECONDS);
        try {
            work.run(session);
        } catch (SQLException e) {
            if (System.nanoTime() - started >= limit.toNanos()) {
                throw new SQLException("it didn't answer within claim_timeout", TIMED_OUT);
            }
            throw e;
        } catch (Error e) {
            // The driver may be in the middle of a message.
            session.abort();
            throw e;
        } finally {
            session.rollback();
            deadline.cancel(false);
            if (ended.getAndSet(true)) {
                session.close();
            }
        }
    }

    void close() {
        if (!closed.getAndSet(true)) {
            deadlines.shutdownNow();
            server.removeClient();
        }
    }
}
