package dev.rowpost.sink.postgres;

import dev.rowpost.api.TableName;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.sink.Failures;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a copy's DDL, a step in each transaction. A step holds an advisory lock for its table from before it reads the source
 * until it commits, so workers take turns, and none applies an older plan after a newer one.
 *
 * <p>A step gets a moment on the caller's connection. If it needs longer, to rewrite a table or to get its lock, it is run
 * again in the background, on a connection of its own and with no time limit. The table's events wait meanwhile.
 */
final class SchemaChanger {
    @FunctionalInterface
    interface Planner {
        SchemaPlanner.Step next(SqlSession target) throws SQLException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(SchemaChanger.class);
    private static final int MAX_STEPS = 12;
    private static final int MAX_IN_BACKGROUND = 2;
    private static final long MAX_FOREGROUND_MILLIS = 2000;
    private static final long PAUSE_NANOS = TimeUnit.SECONDS.toNanos(3);

    // A frozen worker must not keep its locks.
    private static final String BEGIN = "SET TRANSACTION READ WRITE; " + SqlSession.BEGIN
            + "; SET LOCAL search_path = pg_catalog; SET LOCAL quote_all_identifiers = off;"
            + " SET LOCAL idle_in_transaction_session_timeout = '30s'; SET LOCAL lock_timeout = 0; SET LOCAL statement_timeout = ";
    private static final String FOREGROUND_LIMITS = "SET LOCAL lock_timeout = '250ms'";

    // Autovacuum gives way after a second. The copy's readers queue behind the request, so it doesn't wait much longer.
    private static final String BACKGROUND_LIMITS =
            "SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = '1500ms'";

    /** A step in the background. Its result is the failure, if any, with the time at which it came. */
    private record Job(SqlSession session, CompletableFuture<Optional<Failed>> result) {}

    private record Failed(RuntimeException error, long at) {}

    private final PostgresUrl url;
    private final Map<TableName, Job> jobs = new ConcurrentHashMap<>();

    SchemaChanger(PostgresUrl url) {
        this.url = url;
    }

    /**
     * Returns whether it has changed anything. If a change is needed, it first rolls back the transaction that is kept open.
     *
     * @param copy a name for the copy that all workers agree on
     * @throws CopyBusyException if it can't be done now
     */
    boolean change(SqlSession session, TableName copy, Duration timeLeft, Planner planner) throws SQLException {
        requireNoJob(copy);
        if (session.isKeptOpen() && fits(session, copy, planner)) {
            return false;
        }
        session.rollback();
        long limit = Math.max(1, Math.min(MAX_FOREGROUND_MILLIS, timeLeft.toMillis() / 4));
        for (int steps = 0; steps < MAX_STEPS; steps++) {
            try {
                List<SchemaChange> changes = begin(session, copy, limit, false, planner);
                if (changes.isEmpty()) {
                    return steps > 0;
                }
                try {
                    SchemaChange.apply(session, changes);
                } catch (SQLException e) {
                    session.rollback();
                    startJob(copy, limit, planner);
                    throw CopyBusyException.beingAltered(copy);
                }
                session.connection().commit();
            } finally {
                session.rollback();
            }
        }
        throw Failures.outage(
                "the target's " + copy + " still doesn't fit after create_tables changed it",
                "See whether something else alters it");
    }

    /** Whether a step runs in the background. */
    boolean isRunning() {
        return jobs.values().stream().anyMatch(job -> !job.result().isDone());
    }

    /** Rolls back what runs in the background. Another worker, or the next, does it again. */
    void close() {
        jobs.values().forEach(job -> job.session().abort());
    }

    private static boolean fits(SqlSession session, TableName copy, Planner planner) throws SQLException {
        try {
            return session.read(() -> {
                session.run(FOREGROUND_LIMITS);
                return planner.next(session).changes().isEmpty();
            });
        } catch (SQLException e) {
            throw busyIfWaited(e, copy);
        }
    }

    private static SQLException busyIfWaited(SQLException error, TableName copy) {
        if (PostgresErrors.state(error).matches("55P03|57014|40P01")) {
            throw CopyBusyException.beingAltered(copy);
        }
        return error;
    }

    /** Begins a transaction, takes the locks and plans a step. */
    private static List<SchemaChange> begin(
            SqlSession session, TableName copy, long limit, boolean isLong, Planner planner) throws SQLException {
        try {
            session.run(BEGIN + limit);
            // Other workers don't wait for a step that runs in the background.
            String longStep = lock("rowpost long step", copy);
            if (isLong) {
                session.run("SELECT pg_advisory_xact_lock(" + longStep + ")");
            } else if (session.firstText("SELECT pg_try_advisory_xact_lock_shared(" + longStep + ")")
                    .equals("f")) {
                throw CopyBusyException.beingAltered(copy);
            }
            session.run("SELECT pg_advisory_xact_lock(" + lock("rowpost step", copy) + "); " + FOREGROUND_LIMITS);
            SchemaPlanner.Step step = planner.next(session);
            if (!step.isShared()) {
                return step.changes();
            }
            session.run(
                    "SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock(hashtext('rowpost'), hashtext('create_tables')); "
                            + FOREGROUND_LIMITS);
            return planner.next(session).changes();
        } catch (SQLException e) {
            throw busyIfWaited(e, copy);
        }
    }

    private static String lock(String kind, TableName copy) {
        return "hashtext('%s'), hashtext(%s)".formatted(kind, Quote.literal(Quote.name(copy)));
    }

    /** Plans again on this thread, which alone may ask the source. */
    private synchronized void startJob(TableName copy, long limit, Planner planner) throws SQLException {
        if (jobs.containsKey(copy)
                || jobs.values().stream().filter(job -> !job.result().isDone()).count() >= MAX_IN_BACKGROUND) {
            return;
        }
        SqlSession session = SqlSession.open(url.dataSource());
        try {
            session.connection().setNetworkTimeout(Runnable::run, Math.toIntExact(2 * MAX_FOREGROUND_MILLIS));
            List<SchemaChange> changes = begin(session, copy, limit, true, planner);
            session.run(BACKGROUND_LIMITS);
            session.connection().setNetworkTimeout(Runnable::run, 0);
            Job job = new Job(session, new CompletableFuture<>());
            jobs.put(copy, job);
            Thread thread =
                    new Thread(() -> job.result().complete(run(session, copy, changes)), "rowpost-postgres-ddl");
            thread.setDaemon(true);
            thread.start();
        } catch (SQLException | RuntimeException e) {
            session.close();
            throw e;
        }
    }

    private Optional<Failed> run(SqlSession session, TableName copy, List<SchemaChange> changes) {
        try (session) {
            SchemaChange.apply(session, changes);
            session.connection().commit();
            return Optional.empty();
        } catch (SQLException e) {
            RuntimeException error =
                    PostgresErrors.isBusy(e) ? CopyBusyException.locked(copy) : TargetErrors.outage(e, url);
            LOG.warn("Will try again: {}", error.getMessage());
            return Optional.of(new Failed(error, System.nanoTime()));
        } catch (RuntimeException e) {
            return Optional.of(new Failed(e, System.nanoTime()));
        }
    }

    /** A failure in the background is thrown to the next callers, which gives the copy's readers a pause. */
    private void requireNoJob(TableName copy) {
        Job job = jobs.get(copy);
        if (job == null) {
            return;
        }
        if (!job.result().isDone()) {
            throw CopyBusyException.beingAltered(copy);
        }
        Optional<Failed> failed = job.result().join();
        if (failed.isEmpty() || System.nanoTime() - failed.get().at() > PAUSE_NANOS) {
            jobs.remove(copy, job);
        }
        if (failed.isPresent()) {
            throw failed.get().error();
        }
    }
}
