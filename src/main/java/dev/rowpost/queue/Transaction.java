package dev.rowpost.queue;

import dev.rowpost.api.Ending;
import dev.rowpost.api.SourceQuery;
import dev.rowpost.postgres.SqlSession;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jooq.ExecuteListener;
import org.jooq.Field;
import org.jooq.Record;
import org.jooq.Result;
import org.jooq.SQLDialect;
import org.jooq.conf.Settings;
import org.jooq.exception.DataAccessException;
import org.jooq.impl.DSL;
import org.jooq.impl.DefaultConfiguration;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGStatement;

/** A READ COMMITTED transaction with time limits of its own, whatever the defaults of the database or the pool. */
final class Transaction implements AutoCloseable {
    // The queue's statistics are always stale. These leave the planner only the plans that suit a queue of any size.
    private static final Map<String, String> PLANNER_SETTINGS = new TreeMap<>(Map.ofEntries(
            Map.entry("enable_seqscan", "off"),
            Map.entry("enable_bitmapscan", "off"),
            Map.entry("enable_hashjoin", "off"),
            Map.entry("enable_mergejoin", "off"),
            Map.entry("jit", "off"),
            Map.entry("max_parallel_workers_per_gather", "0"),
            Map.entry("work_mem", "64MB"),
            Map.entry("plan_cache_mode", "force_generic_plan")));

    /** Settings are calls that one SELECT makes together, which costs less than a SET for each. */
    static final String PLANNER = PLANNER_SETTINGS.entrySet().stream()
            .map(entry -> setting(entry.getKey(), entry.getValue()))
            .collect(Collectors.joining());

    private static final String DEFAULT_PLANNER = PLANNER_SETTINGS.keySet().stream()
            .map(name -> "SET LOCAL " + name + " TO DEFAULT")
            .collect(Collectors.joining("; "));

    // An application's pool may have the driver prepare every statement, and a plan for an empty queue would then stay.
    private static final ExecuteListener PLAN_ANEW = ExecuteListener.onPrepareEnd(context -> {
        try {
            context.statement().unwrap(PGStatement.class).setPrepareThreshold(0);
        } catch (SQLException e) {
            throw failure(e);
        }
    });
    private static final RenderedQuery SET_LIMIT =
            new RenderedQuery("SELECT pg_catalog.set_config('statement_timeout', ?, true)", List.of("millis"));
    private static final int NETWORK_GRACE_MILLIS = 2000;
    private static final int HAS_TRANSACTION_TIMEOUT = 17;

    private final SourceConnections source;
    private final Connection connection;
    private final PreparedStatements prepared;
    private boolean wasAutoCommit;
    private int oldNetworkTimeout;
    private @Nullable DSLContext sql;
    private boolean closed;

    /** Whether an application has had the connection last, so that its planner settings still hold. */
    private boolean afterLoan;

    private final List<Consumer<Ending>> afterEnd = new ArrayList<>();
    private Ending ending = Ending.ROLLED_BACK;

    private Transaction(SourceConnections source) {
        this.source = source;
        connection = source.acquire();
        prepared = new PreparedStatements(connection);
    }

    /** No statement, pause between statements or silence of the network may last much longer than the limit. */
    static Transaction begin(SourceConnections source, Duration limit, String settings) {
        Transaction transaction = new Transaction(source);
        try {
            transaction.configure(millis(limit), settings);
            return transaction;
        } catch (SQLException | RuntimeException e) {
            transaction.close();
            throw failure(e);
        }
    }

    /** One setting for the length of the transaction. Several are joined with no separator. */
    static String setting(String name, Object value) {
        return ", pg_catalog.set_config('" + name + "', '" + value + "', true)";
    }

    static <T> T run(SourceConnections source, Duration limit, String settings, Function<Transaction, T> work) {
        try (Transaction transaction = begin(source, limit, settings)) {
            T result = work.apply(transaction);
            transaction.commit();
            return result;
        }
    }

    /** Runs a query that takes no lock and needs no setting. It costs the server far less than with a BEGIN and a COMMIT. */
    static <T> List<T> fetchAlone(
            SourceConnections source, Duration limit, RenderedQuery query, SqlSession.Reader<T> reader) {
        try (Transaction transaction = new Transaction(source)) {
            transaction.configureConnection(millis(limit), true);
            transaction.prepared.detectPooler();
            return transaction.prepared.fetch(query, Map.of(), reader);
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    static DataAccessException failure(Exception cause) {
        return cause instanceof DataAccessException known
                ? known
                : new DataAccessException(String.valueOf(cause.getMessage()), cause);
    }

    synchronized DSLContext sql() {
        prepared().flush();
        if (sql == null) {
            sql = DSL.using(new DefaultConfiguration()
                    .set(connection)
                    .set(SQLDialect.POSTGRES)
                    .set(new Settings().withExecuteLogging(false))
                    .set(PLAN_ANEW));
        }
        return sql;
    }

    /** Returns the rows of one of Rowpost's SQL functions. An argument is a value, or a field. */
    Result<Record> call(String function, @Nullable Object... arguments) {
        List<Field<?>> fields = Stream.of(arguments)
                .<Field<?>>map(one -> one instanceof Field<?> field ? field : DSL.val(one))
                .toList();
        return sql().fetch("SELECT * FROM {0}({1})", DSL.name("rowpost", function), DSL.list(fields));
    }

    <T> T ask(SourceQuery<T> query) {
        try {
            return query.ask(connection());
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    synchronized PreparedStatements prepared() {
        if (afterLoan) {
            afterLoan = false;
            prepared.defer(RenderedQuery.plain("SELECT true" + PLANNER), Map.of());
        }
        return prepared;
    }

    Connection connection() {
        prepared().flush();
        return connection;
    }

    /** Returns the connection with the application's planner settings. Straight after another loan, that costs nothing. */
    synchronized Connection beginLoan() {
        if (!afterLoan) {
            // The application's commit must also wait for the disk, as it would on its own connection.
            sql().execute(DEFAULT_PLANNER + "; SET LOCAL synchronous_commit TO DEFAULT");
        }
        afterLoan = false;
        return connection();
    }

    /** The worker's next statement brings back its own settings. */
    synchronized void endLoan() {
        afterLoan = true;
    }

    /** Gives the statements that follow another time limit. */
    void setLimit(Duration limit) {
        int millis = millis(limit);
        try {
            connection.setNetworkTimeout(Runnable::run, millis + NETWORK_GRACE_MILLIS);
        } catch (SQLException e) {
            throw failure(e);
        }
        prepared.defer(SET_LIMIT, Map.of("millis", Integer.toString(millis)));
    }

    private static int millis(Duration limit) {
        return (int) Math.min(limit.toMillis(), Integer.MAX_VALUE - NETWORK_GRACE_MILLIS);
    }

    /** The action runs once the connection has been given back, and may take another within the limit. It must not throw. */
    void afterEnd(Consumer<Ending> action) {
        afterEnd.add(action);
    }

    /** Commits, and gives the connection back. */
    void commit() {
        ending = Ending.UNKNOWN;
        prepared.flush("COMMIT");
        try {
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
        try {
            giveBack();
            afterEnd.forEach(action -> action.accept(ending));
        } finally {
            source.release();
        }
    }

    private void giveBack() {
        try (connection) {
            if (!connection.getAutoCommit()) {
                connection.rollback();
            }
            connection.setAutoCommit(wasAutoCommit);
            connection.setNetworkTimeout(Runnable::run, oldNetworkTimeout);
        } catch (SQLException ignored) {
            // The connection is gone, and its transaction with it.
        }
    }

    private void configureConnection(int millis, boolean autoCommit) throws SQLException {
        wasAutoCommit = connection.getAutoCommit();
        oldNetworkTimeout = connection.getNetworkTimeout();
        connection.setNetworkTimeout(Runnable::run, millis + NETWORK_GRACE_MILLIS);
        connection.setAutoCommit(autoCommit);
    }

    private void configure(int millis, String settings) throws SQLException {
        configureConnection(millis, false);
        boolean timed = connection.getMetaData().getDatabaseMajorVersion() >= HAS_TRANSACTION_TIMEOUT;
        String begin = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SELECT true"
                + setting("lock_timeout", 0) + setting("array_nulls", "on")
                + setting("statement_timeout", millis)
                + setting("idle_in_transaction_session_timeout", millis)
                + (timed ? setting("transaction_timeout", 0) : "");
        prepared.defer(RenderedQuery.plain(begin + settings), Map.of());
        prepared.detectPooler();
    }
}
