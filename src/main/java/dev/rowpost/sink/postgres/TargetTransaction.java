package dev.rowpost.sink.postgres;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Failure;
import dev.rowpost.api.SinkTransaction;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One claim's transaction in the target. Each batch after the first is in a savepoint, so a bad row undoes only its own. A change
 * of schema needs a transaction to itself, and then the claim starts over.
 */
final class TargetTransaction implements SinkTransaction {
    /**
     * What a sink's transactions share.
     *
     * @param rowsAtOnce lowered when a batch times out. Otherwise a slow target would be sent the same batch for ever.
     */
    record Shared(
            PostgresUrl url,
            TargetConnections connections,
            Bindings bindings,
            InsertPredictor predictor,
            boolean replicaRole,
            AtomicInteger rowsAtOnce) {}

    static final int MAX_ROWS = 1 << 20;

    /** Between two batches the worker may have to sort all waiting events in the source. */
    private static final Duration MAX_IDLE_TIME = Duration.ofMinutes(15);

    private final Shared shared;
    private final Obstacles obstacles;
    private final Consumer<Obstacles> onRestart;
    private final CountedRows countedRows = new CountedRows();
    private @Nullable TimedSession timed;
    private @Nullable Batch lastKept;
    private Duration timeLimit = Duration.ZERO;
    private boolean inSavepoint;

    TargetTransaction(Shared shared, Obstacles obstacles, Consumer<Obstacles> onRestart) {
        this.shared = shared;
        this.obstacles = obstacles;
        this.onRestart = onRestart;
    }

    @Override
    public void deliver(Batch batch) {
        write(batch).ifPresent(PendingOutcomes::give);
    }

    /** Writes as many events as the target takes in time. The result is empty if those were too many. */
    Optional<PendingOutcomes> write(Batch batch) {
        int size = Math.min(batch.events().size(), shared.rowsAtOnce().get());
        TargetBatch target = new TargetBatch(shared.bindings(), shared.predictor(), this, batch, size);
        try {
            PendingOutcomes outcomes = runOnLiveConnection(target, batch);
            lastKept = batch;
            if (batch.timeLeft().compareTo(timeLimit.multipliedBy(7).dividedBy(8)) > 0) {
                shared.rowsAtOnce().updateAndGet(rows -> Math.min(MAX_ROWS, rows * 2));
            }
            return Optional.of(outcomes);
        } catch (RestartException e) {
            onRestart.accept(obstacles);
            throw e;
        } catch (SQLException e) {
            if (!PostgresErrors.state(e).equals(TargetConnections.TIMED_OUT)) {
                throw TargetErrors.of(e, shared.url(), target.used());
            }
            timedOut(batch, size, e);
            return Optional.empty();
        }
    }

    /** The pool doesn't test a connection that was in use a moment ago. */
    private PendingOutcomes runOnLiveConnection(TargetBatch target, Batch batch) throws SQLException {
        boolean isFromPool = timed == null;
        try {
            return run(target, batch);
        } catch (SQLException e) {
            if (!isFromPool || timed == null || !PostgresErrors.isConnectionLoss(e)) {
                throw e;
            }
            close();
            shared.connections().server().closeIdle();
            return run(target, batch);
        }
    }

    private PendingOutcomes run(TargetBatch target, Batch batch) throws SQLException {
        TimedSession open = timed != null ? timed : shared.connections().borrow(batch::timeLeft);
        timed = open;
        timeLimit = batch.timeLeft();
        return open.run(timeLimit, session -> {
            try {
                return target.run(session);
            } catch (SinkUnavailableException e) {
                throw e;
            } catch (SQLException | RuntimeException e) {
                if (undoBatch(session) && hasLostBatches(session)) {
                    target.bindAll(session);
                    throw e instanceof RestartException same ? same : restart();
                }
                throw e;
            }
        });
    }

    private void timedOut(Batch batch, int size, SQLException error) {
        shared.rowsAtOnce().set(Math.max(1, size / 8));
        if (PostgresErrors.fromServer(error).isEmpty()) {
            throw TargetErrors.outage(error, shared.url());
        }
        if (size == 1) {
            batch.fail(
                    0,
                    Failure.of(Failure.Kind.RETRY, "a write that outlasts claim_timeout")
                            .withMessage("the target took too long over this one row; raise claim_timeout")
                            .withAdvice("Find out why the target is slow, or raise claim_timeout"));
        }
    }

    @Override
    public void commit() {
        Batch batch = lastKept;
        if (timed == null || batch == null) {
            return;
        }
        if (hasLostBatches(timed.session())) {
            throw restart();
        }
        try {
            timed.run(timeLimit, session -> {
                batch.confirmClaim();
                session.connection().commit();
                return true;
            });
        } catch (SQLException e) {
            batch.confirmClaim(); // If a successor has ended the transaction, the target isn't at fault.
            throw TargetErrors.outage(e, shared.url());
        }
    }

    @Override
    public void close() {
        if (timed != null) {
            timed.close();
            timed = null;
        }
    }

    // TargetBatch calls the methods below.

    Obstacles obstacles() {
        return obstacles;
    }

    CountedRows countedRows() {
        return countedRows;
    }

    void beginBatch(SqlSession session, Batch batch) throws SQLException {
        countedRows.beginBatch();
        if (hasLostBatches(session)) {
            throw restart();
        } else if (lastKept == null) {
            Fence.begin(session, batch.timeLeft(), MAX_IDLE_TIME, batch.fences(), batch::confirmClaim);
            if (shared.replicaRole()) {
                session.run(Fence.REPLICA_ROLE);
            }
            session.keepOpen();
        } else {
            // A foreign key's check may have been planned for a table that was small then, and no ANALYZE sees these
            // rows.
            session.run(Fence.limits(batch.timeLeft()) + "; DISCARD PLANS; SAVEPOINT batch");
            inSavepoint = true;
        }
    }

    void keepBatch(SqlSession session) throws SQLException {
        countedRows.keepBatch();
        if (inSavepoint) {
            session.run("RELEASE batch");
            inSavepoint = false;
        }
    }

    /** Returns false if the connection is lost. */
    boolean undoBatch(SqlSession session) {
        boolean begun = inSavepoint;
        inSavepoint = false;
        if (lastKept == null || !session.isKeptOpen()) {
            return session.rollback();
        }
        try {
            session.run(begun ? "ROLLBACK TO batch; RELEASE batch" : "SELECT");
            return true;
        } catch (SQLException e) {
            return session.rollback();
        }
    }

    private boolean hasLostBatches(SqlSession session) {
        return lastKept != null && !session.isKeptOpen();
    }

    private static RestartException restart() {
        return new RestartException("the target's transaction was rolled back", Duration.ZERO);
    }
}
