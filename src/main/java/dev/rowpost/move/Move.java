package dev.rowpost.move;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Options;
import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.sink.Sinks;
import dev.rowpost.worker.Assignment;
import dev.rowpost.worker.QueueSettings;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A move that {@code rowpost move} has begun, as the cut-over needs it. The last step of a cut-over calls {@link #finish},
 * makes its final checks, and then calls {@link #complete}. If it closes this without that, or is killed, {@code finish}
 * is undone and the move follows again.
 */
public final class Move implements AutoCloseable {
    private static final Duration LOCK_WAIT = Duration.ofSeconds(10);
    private static final Duration ANALYZE_TIME = Duration.ofMillis(200);

    private final PostgresUrl targetUrl;
    private final Scope scope;
    private final SqlSession source;
    private final SqlSession target;
    private final SqlSession lock;
    private boolean isLocked;

    /** Takes over the three sessions, of which {@code lock} is a second one in the target. */
    Move(PostgresUrl targetUrl, Scope scope, SqlSession source, SqlSession target, SqlSession lock) {
        this.targetUrl = targetUrl;
        this.scope = scope;
        this.source = source;
        this.target = target;
        this.lock = lock;
    }

    /**
     * Empty if the target has no move.
     *
     * @throws ConfigurationException if it has one from another source
     * @throws IllegalStateException if a table was renamed in the source, and not yet in the target
     */
    public static Optional<Move> find(PostgresUrl sourceUrl, PostgresUrl targetUrl) throws SQLException {
        try (Sessions sessions = new Sessions()) {
            SqlSession target = sessions.open(targetUrl);
            Optional<MoveRecord> found = target.read(() -> MoveRecord.read(target));
            if (found.isEmpty()) {
                return Optional.empty();
            }
            SqlSession source = sessions.open(sourceUrl);
            if (!source.read(() -> found.get().isFrom(source))) {
                throw new ConfigurationException(
                        "the target's move is from the database %s, and %s lacks its queue; check both URLs"
                                .formatted(found.get().source(), sourceUrl));
            }
            if (found.get().state().isLoaded()) {
                new RenamedTables(source, target).requireNone();
            }
            Move move = new Move(targetUrl, found.get().scope(), source, target, sessions.open(targetUrl));
            sessions.leaveOpen();
            return Optional.of(move);
        }
    }

    public String queue() {
        return MoveRecord.QUEUE;
    }

    /** With a new sink on each call. The caller closes it, or hands it to a worker that does. */
    public Assignment assignment() {
        Map<String, String> sink = Map.of("type", "postgres", "url", targetUrl.secretText(), "create_tables", "true");
        // The move and the cut-over each compare all rows, so no check is needed between them.
        QueueSettings settings = QueueSettings.read(new Options("", Map.of("verify_every", "never")));
        return new Assignment(queue(), settings, Sinks.create(new Options("", sink), Move.class.getClassLoader()));
    }

    /** The source's schemas that {@code --schema} leaves out. */
    public List<String> schemasLeftOut() throws SQLException {
        String sql = "SELECT nspname FROM pg_namespace WHERE %s AND NOT (%s) ORDER BY 1"
                .formatted(new Scope(List.of()).covers("nspname"), scope.covers("nspname"));
        return source.read(() -> source.query(sql, List.of(), row -> row.getString(1)));
    }

    /** As it is now. */
    public MoveState state() throws SQLException {
        return target.read(() -> MoveRecord.read(target))
                .orElseThrow(() -> new IllegalStateException("the move was removed from the target"))
                .state();
    }

    /**
     * Makes the target ready for the application: it gets the source's {@code NOT VALID} constraints, its triggers and
     * rules are enabled as the source's are, and tables that have changed much are analyzed for at most 0.2 s. Delivery is
     * paused first, so no trigger fires for a copied row. Call it when the queue is empty and no session has locked a
     * table of the target. Repeating it is harmless.
     */
    public void finish() throws SQLException {
        if (!isLocked && !MoveLock.CUTOVER.take(lock, LOCK_WAIT)) {
            throw new IllegalStateException("another cut-over of this move is in its last step; wait for it");
        }
        isLocked = true;
        new RenamedTables(source, target).requireNone();
        MoveState state;
        do {
            state = state();
            if (!state.isLoaded()) {
                throw new IllegalStateException(
                        "the move is still " + state.word() + "; wait until `rowpost move` says that it is ready");
            }
        } while (state != MoveState.FINISHED && !change(state, MoveState.CUTTING_OVER));
        source.write(() -> source.rows("SELECT rowpost.pause(?)", queue()));
        source.write(
                () -> source.rows("SELECT rowpost._wait_for_claims(id) FROM rowpost._queue WHERE name = ?", queue()));
        source.read(() -> target.write(() -> {
            beginSwitch();
            new UnvalidatedConstraints(source, target, scope).add();
            new Triggers(source, target, scope).setAsInSource();
            return true;
        }));
        new Statistics(target, scope).refresh(ANALYZE_TIME);
    }

    /** After {@link #finish}, ends the move for good. Its {@code rowpost move} then removes its tables from the target, and exits. */
    public void complete() throws SQLException {
        if (!isLocked) {
            throw new IllegalStateException("finish must come first");
        }
        // In the lock's own transaction, because the move undoes finish as soon as that lock is lost.
        lock.run("SET LOCAL synchronous_commit = on");
        MoveRecord.change(lock, MoveState.CUTTING_OVER, MoveState.FINISHED);
        lock.connection().commit();
        isLocked = false;
    }

    /** Undoes a {@link #finish} that wasn't completed, unless another cut-over that is alive has called it. */
    public void undoFinish() throws SQLException {
        if (!isLocked && !MoveLock.CUTOVER.take(lock, Duration.ZERO)) {
            return;
        }
        try {
            if (state() == MoveState.CUTTING_OVER) {
                source.read(() -> target.write(() -> {
                    beginSwitch();
                    new Triggers(source, target, scope).disable();
                    new UnvalidatedConstraints(source, target, scope).drop();
                    return true;
                }));
                source.write(() -> source.rows("SELECT rowpost.resume(?)", queue()));
                change(MoveState.CUTTING_OVER, MoveState.FOLLOWING);
            }
        } finally {
            unlock();
        }
    }

    /** Fails if the lock's connection is lost. The row's lock keeps the next holder waiting until this transaction ends. */
    private void beginSwitch() throws SQLException {
        target.run("SET LOCAL lock_timeout = " + LOCK_WAIT.toMillis() + "; SELECT FROM rowpost_target.move FOR UPDATE");
        lock.run("SET LOCAL lock_timeout = 0");
    }

    /** Returns false if the state isn't {@code from}. */
    boolean change(MoveState from, MoveState to) throws SQLException {
        return target.write(() -> {
            // Whatever follows from a state must not outlive it in a crash of the target.
            target.run("SET LOCAL synchronous_commit = on");
            return MoveRecord.change(target, from, to);
        });
    }

    private void unlock() {
        isLocked = false;
        lock.rollback();
    }

    @Override
    public void close() throws SQLException {
        try (source;
                target;
                lock) {
            if (isLocked) {
                undoFinish();
            }
        }
    }
}
