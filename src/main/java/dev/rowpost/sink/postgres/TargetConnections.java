package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.postgres.TargetServer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import javax.sql.DataSource;

/**
 * Lends pooled connections to the target, and aborts one that is still in use at its deadline. A socket timeout can't
 * do that, because it doesn't end a write to a server that has stopped answering.
 */
final class TargetConnections {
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
    <T> T use(Supplier<Duration> timeLeft, TimedSession.Work<T> work) throws SQLException {
        TimedSession first = borrow(timeLeft);
        try {
            return first.runAndClose(work);
        } catch (SQLException e) {
            if (!PostgresErrors.isConnectionLoss(e)) {
                throw e;
            }
            server.closeIdle();
            return borrow(timeLeft).runAndClose(work);
        }
    }

    /** The time counts from when it has the connection. A login has {@code connect_timeout}. */
    TimedSession borrow(Supplier<Duration> timeLeft) throws SQLException {
        TargetServer.Loan loan = borrowWithoutDeadline();
        try {
            return new TimedSession(loan, timeLeft.get(), deadlines);
        } catch (SQLException | RuntimeException e) {
            loan.close();
            throw e;
        }
    }

    TargetServer.Loan borrowWithoutDeadline() throws SQLException {
        return server.lend(url, logins);
    }

    void close() {
        if (!closed.getAndSet(true)) {
            deadlines.shutdownNow();
            server.removeClient();
        }
    }
}
