package dev.rowpost.queue;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jooq.DSLContext;
import org.jooq.ExecuteListener;
import org.jooq.SQLDialect;
import org.jooq.exception.DataAccessException;
import org.jooq.impl.DSL;
import org.jooq.impl.DefaultConfiguration;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGStatement;

/** A READ COMMITTED transaction with time limits of its own, whatever the defaults of the database or the pool. */
final class Transaction implements AutoCloseable {
    // The queue's statistics are always stale. These leave the planner only the plans that suit a queue of any size.
    static final String PLANNER = "SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off;"
            + " SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off; SET LOCAL jit = off;"
            + " SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL work_mem = '64MB';"
            + " SET LOCAL plan_cache_mode = force_generic_plan";
    static final String DEFAULT_PLANNER = PLANNER.replaceAll("= [^;]+", "TO DEFAULT");

    // An application's pool may have the driver prepare every statement, and a plan for an empty queue would then stay.
    private static final ExecuteListener PLAN_ANEW = ExecuteListener.onPrepareEnd(context -> {
        try {
            context.statement().unwrap(PGStatement.class).setPrepareThreshold(0);
        } catch (SQLException e) {
            throw failure(e);
        }
    });
    private static final int NETWORK_GRACE_MILLIS = 2000;
    private static final int HAS_TRANSACTION_TIMEOUT = 17;

    private final SourceConnections source;
    private final Connection connection;
    private final PreparedStatements prepared;
    private final boolean wasAutoCommit;
    private final int oldNetworkTimeout;
    private @Nullable DSLContext sql;
    private boolean closed;
    private final List<Consumer<Ending>> afterEnd = new ArrayList<>();
    private Ending ending = Ending.ROLLED_BACK;

    private Transaction(SourceConnections source, Connection connection) throws SQLException {
        this.source = source;
        this.connection = connection;
        prepared = new PreparedStatements(connection);
        wasAutoCommit = connection.getAutoCommit();
        oldNetworkTimeout = connection.getNetworkTimeout();
    }

    /** No statement, pause between statements or silence of the network may last much longer than the limit. */
    static Transaction begin(SourceConnections source, Duration limit, String settings) {
        Transaction transaction;
        try {
            Connection connection = source.acquire();
            try {
                transaction = new Transaction(source, connection);
            } catch (SQLException | RuntimeException e) {
                source.release();
                connection.close();
                throw e;
            }
        } catch (SQLException e) {
            throw failure(e);
        }
        try {
            transaction.configure((int) Math.min(limit.toMillis(), Integer.MAX_VALUE - NETWORK_GRACE_MILLIS), settings);
            return transaction;
        } catch (SQLException | RuntimeException e) {
            transaction.close();
            throw failure(e);
        }
    }

    /** Sets {@code application_name}, which tells other workers when the transaction began and when it is overdue. */
    static String named(String kind, QueueTables queue, Duration limit) {
        return "; SELECT set_config('application_name', concat_ws(' ', 'rowpost " + kind + " " + queue.id()
                + "', ms, ms + " + limit.toMillis()
                + "), true) FROM floor(extract(epoch FROM clock_timestamp()) * 1000) ms";
    }

    static <T> T run(SourceConnections source, Duration limit, String settings, Function<Transaction, T> work) {
        try (Transaction transaction = begin(source, limit, settings)) {
            T result = work.apply(transaction);
            transaction.commit();
            return result;
        }
    }

    static DataAccessException failure(Exception cause) {
        return cause instanceof DataAccessException known
                ? known
                : new DataAccessException(String.valueOf(cause.getMessage()), cause);
    }

    synchronized DSLContext sql() {
        if (sql == null) {
            sql = DSL.using(new DefaultConfiguration()
                    .set(connection)
                    .set(SQLDialect.POSTGRES)
                    .set(PLAN_ANEW));
        }
        return sql;
    }

    PreparedStatements prepared() {
        return prepared;
    }

    Connection connection() {
        return connection;
    }

    /** The action runs once the connection has been given back. It must not throw. */
    void afterEnd(Consumer<Ending> action) {
        afterEnd.add(action);
    }

    /** Commits, and gives the connection back. */
    void commit() {
        try {
            ending = Ending.UNKNOWN;
            connection.commit();
            ending = Ending.COMMITTED;
        } catch (SQLException e) {
            throw failure(e);
        }
        close();
    }

    /** Rolls back what wasn't committed, and gives the connection back as it came. */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        try (connection) {
            if (!connection.getAutoCommit()) {
                connection.rollback();
            }
            connection.setAutoCommit(wasAutoCommit);
            connection.setNetworkTimeout(Runnable::run, oldNetworkTimeout);
        } catch (SQLException ignored) {
            // The connection is gone, and its transaction with it.
        } finally {
            source.release();
        }
        afterEnd.forEach(action -> action.accept(ending));
    }

    private void configure(int millis, String settings) throws SQLException {
        connection.setNetworkTimeout(Runnable::run, millis + NETWORK_GRACE_MILLIS);
        connection.setAutoCommit(false);
        boolean timed = connection.getMetaData().getDatabaseMajorVersion() >= HAS_TRANSACTION_TIMEOUT;
        prepared.execute(
                RenderedQuery.plain("SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = 0;"
                        + " SET LOCAL array_nulls = on; SET LOCAL statement_timeout = " + millis
                        + "; SET LOCAL idle_in_transaction_session_timeout = " + millis
                        + (timed ? "; SET LOCAL transaction_timeout = 0; " : "; ") + settings),
                Map.of());
        prepared.detectPooler();
    }
}
