package dev.rowpost.move;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** One run of {@code rowpost move}. It begins or resumes the move, and outlasts a restart of either server. */
public final class Mover {
    /** The server takes a moment to notice that a killed process has gone. */
    private static final Duration LOCK_WAIT = Duration.ofSeconds(1);

    private static final Duration RECONNECT = Duration.ofSeconds(1);

    private final MoveOptions options;
    private final MoveListener listener;
    private boolean hasBegun;
    private boolean isDisconnected;
    private boolean isStopped;
    private @Nullable Sessions current;
    private @Nullable Thread thread;

    public Mover(MoveOptions options, MoveListener listener) {
        this.options = options;
        this.listener = listener;
    }

    /** Changes nothing. */
    public Findings check() throws SQLException, InterruptedException {
        try (Sessions sessions = new Sessions()) {
            SqlSession source = sessions.open(options.source());
            SqlSession target = sessions.open(options.target());
            Preparation preparation = new Preparation(source, target, options);
            Optional<MoveState> state = existing(source, target);
            if (state.isEmpty()) {
                return preparation.run(false);
            }
            Findings findings = new Findings();
            findings.note(
                    "This move has begun, and its state is: " + state.get().word() + ".");
            preparation.plan(findings);
            return findings;
        }
    }

    /**
     * Returns what has stopped the move, or no findings once the cut-over has finished.
     *
     * @throws CancellationException after {@link #stop}
     */
    public Findings run() throws SQLException, InterruptedException {
        try (MoveWorker worker = new MoveWorker(options.source())) {
            try {
                return runUntilEnd(worker);
            } catch (SQLException | InterruptedException | RuntimeException e) {
                requireNotStopped();
                throw e;
            } finally {
                use(null, null);
                // The worker needs this thread to wait for its last transaction.
                Thread.interrupted();
            }
        }
    }

    private Findings runUntilEnd(MoveWorker worker) throws SQLException, InterruptedException {
        while (true) {
            try (Sessions sessions = new Sessions()) {
                use(sessions, Thread.currentThread());
                requireNotStopped();
                return runConnected(sessions, worker);
            } catch (SQLException | RuntimeException e) {
                requireNotStopped();
                if (!hasBegun || !(PostgresErrors.isConnectionLoss(e) || e instanceof SinkUnavailableException)) {
                    throw e;
                }
                if (!isDisconnected) {
                    listener.note("Trying again until both databases answer: " + PostgresErrors.message(e));
                }
                isDisconnected = true;
            }
            Thread.sleep(RECONNECT.toMillis());
        }
    }

    private Findings runConnected(Sessions sessions, MoveWorker worker) throws SQLException, InterruptedException {
        if (!MoveLock.RUNNING.take(sessions.open(options.target()), LOCK_WAIT)) {
            String busy = "another `rowpost move` to this target is running";
            // After a network fault that may be this one's old session, until the server notices.
            throw hasBegun ? new SinkUnavailableException(busy) : new IllegalStateException(busy + "; stop it first");
        }
        if (!hasBegun) {
            try (SqlSession source = sessions.open(options.source());
                    SqlSession target = sessions.open(options.target())) {
                Optional<MoveState> state = existing(source, target);
                if (state.isPresent()) {
                    listener.note(
                            "Resuming the move, whose state is: " + state.get().word() + ".");
                } else {
                    listener.note("Checking " + options + ".");
                    Findings findings = new Preparation(source, target, options).run(true);
                    if (!findings.isClear()) {
                        return findings;
                    }
                    findings.notes().forEach(note -> listener.note("Note: " + note));
                    listener.note("Copied the schema.");
                }
            }
        }
        MoveSteps steps = new MoveSteps(options, listener, worker, sessions);
        if (!hasBegun) {
            steps.rewind();
        }
        hasBegun = true;
        isDisconnected = false;
        return steps.run();
    }

    /** The state of the target's move, which must be this one. */
    private Optional<MoveState> existing(SqlSession source, SqlSession target) throws SQLException {
        Optional<MoveRecord> found = target.read(() -> MoveRecord.read(target));
        if (found.isPresent() && !source.read(() -> found.get().isFrom(source))) {
            throw new ConfigurationException(
                    "the target has a move from the database %s, and the source lacks its queue; check both URLs, or move to a new, empty database"
                            .formatted(found.get().source()));
        }
        if (found.isPresent() && !found.get().scope().equals(options.scope())) {
            throw new ConfigurationException(
                    "this move began with " + found.get().scope() + "; give the same to resume it");
        }
        return found.map(MoveRecord::state);
    }

    /** Makes {@link #run} end soon. Any thread may call it. */
    public synchronized void stop() {
        isStopped = true;
        if (current != null) {
            current.cancel();
        }
        if (thread != null) {
            thread.interrupt();
        }
    }

    private synchronized void requireNotStopped() {
        if (isStopped) {
            throw new CancellationException();
        }
    }

    private synchronized void use(@Nullable Sessions sessions, @Nullable Thread running) {
        current = sessions;
        thread = running;
    }
}
