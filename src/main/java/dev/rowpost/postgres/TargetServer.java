package dev.rowpost.postgres;

import dev.rowpost.api.Sink.Reservation;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * The connections to one target server, over all its databases and users. A thread reserves a connection before it
 * borrows one, and uses one at a time. Past the limit, threads wait in the order of their arrival.
 *
 * <p>A worker's thread reserves before it takes anything else that is shared, so waits can't form a cycle.
 */
public final class TargetServer {
    /** A borrowed connection. The thread that borrowed it gives it back, closed or with no open transaction. */
    public final class Loan implements AutoCloseable {
        private final Reservation reservation = reserve();
        private TargetPool.@Nullable Entry entry;

        private Loan() {}

        public Connection connection() {
            return Objects.requireNonNull(entry).connection();
        }

        @Override
        public void close() {
            try (reservation) {
                pool.giveBack(entry);
                if (clients.get() == 0) {
                    closeIdle();
                }
            }
        }
    }

    private record SlowFailure(SQLException error, long at) {}

    private static final int SHARE_OF_SERVER = 4;
    private static final int QUERY_MILLIS = 10_000;
    private static final long SLOW_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final TargetPool pool = new TargetPool();
    private final Semaphore reservations;

    /** When the thread asked for the reservation that it holds. */
    private final ThreadLocal<Long> askedAt = new ThreadLocal<>();

    private final AtomicInteger clients = new AtomicInteger();
    private volatile OptionalInt limit;
    private volatile @Nullable SlowFailure lastSlowFailure;

    /** With no limit given, it allows one connection until that has asked the server for its {@code max_connections}. */
    public TargetServer(OptionalInt limit) {
        this.limit = limit;
        reservations = new Semaphore(limit.orElse(1), true);
    }

    /** Waits for as long as it takes. A thread that has a reservation goes on with that one. */
    public Reservation reserve() {
        if (askedAt.get() != null) {
            return Reservation.NONE;
        }
        long now = System.nanoTime();
        reservations.acquireUninterruptibly();
        askedAt.set(now);
        return () -> {
            askedAt.remove();
            reservations.release();
        };
    }

    /** Lends a connection for the URL, which {@code logins} makes if none is idle. */
    public Loan lend(PostgresUrl url, DataSource logins) throws SQLException {
        Loan loan = new Loan();
        try {
            TargetPool.Entry idle = pool.take(url, limit.orElse(1));
            loan.entry = idle != null && idle.works()
                    ? idle
                    : new TargetPool.Entry(url, logIn(logins), System.nanoTime(), System.nanoTime());
            return loan;
        } finally {
            if (loan.entry == null) {
                loan.close();
            }
        }
    }

    public void closeIdle() {
        pool.keepIdle(0);
    }

    public void addClient() {
        clients.incrementAndGet();
    }

    /** The connections close with the last client. */
    public void removeClient() {
        if (clients.decrementAndGet() == 0) {
            closeIdle();
        }
    }

    /** A login that timed out counts for all threads that were waiting then. Otherwise their timeouts would add up. */
    private Connection logIn(DataSource logins) throws SQLException {
        SlowFailure failure = lastSlowFailure;
        if (failure != null && failure.at() - askedAt.get() > 0) {
            throw new SQLException(failure.error().getMessage(), failure.error().getSQLState(), failure.error());
        }
        long start = System.nanoTime();
        try {
            Connection connection = logins.getConnection();
            if (limit.isEmpty()) {
                learnLimit(connection);
            }
            return connection;
        } catch (SQLException e) {
            if (System.nanoTime() - start >= SLOW_NANOS
                    && PostgresErrors.isConnectionLoss(e)
                    && PostgresErrors.fromServer(e).isEmpty()) {
                lastSlowFailure = new SlowFailure(e, System.nanoTime());
            }
            throw e;
        }
    }

    private void learnLimit(Connection connection) throws SQLException {
        int usualTimeout = connection.getNetworkTimeout();
        connection.setNetworkTimeout(Runnable::run, QUERY_MILLIS);
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SHOW max_connections")) {
            row.next();
            int share = Math.max(1, row.getInt(1) / SHARE_OF_SERVER);
            connection.setNetworkTimeout(Runnable::run, usualTimeout);
            limit = OptionalInt.of(share);
            reservations.release(share - 1);
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }
}
