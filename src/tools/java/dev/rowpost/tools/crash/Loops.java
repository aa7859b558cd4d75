package dev.rowpost.tools.crash;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Clients that repeat a step until they are closed, and connect again when the server has crashed. */
final class Loops implements AutoCloseable {
    private static final Duration MAX_EXTRA_PAUSE = Duration.ofSeconds(3);

    private final Database database;
    private final List<CompletableFuture<Void>> running = new ArrayList<>();
    private volatile boolean closed;

    Loops(Database database) {
        this.database = database;
    }

    /** Runs a task on a thread of its own. Its failure comes out of {@code join}. */
    static CompletableFuture<Void> spawn(Runnable task) {
        return CompletableFuture.runAsync(task, runnable -> {
            Thread thread = new Thread(runnable);
            thread.setDaemon(true);
            thread.start();
        });
    }

    /** Also true if it has only ended this session, as it does with one that is idle in a transaction for too long. */
    static boolean isServerDown(Session.Failure failure) {
        return failure.sqlState().matches("08.*|57P.*|25P03");
    }

    /** For a step whose cost grows with the backlog. The pause grows with that cost, or the step would slow the workers further. */
    void startSparing(long pauseMillis, Consumer<Session> step) {
        start(0, session -> {
            long start = System.nanoTime();
            step.accept(session);
            long took = System.nanoTime() - start;
            Wait.millis(pauseMillis);
            Wait.atMost(Duration.ofNanos(Math.min(9 * took, MAX_EXTRA_PAUSE.toNanos())), () -> closed);
        });
    }

    void start(long pauseMillis, Consumer<Session> step) {
        running.add(spawn(() -> {
            while (!closed) {
                try (Session session = database.session()) {
                    while (!closed) {
                        step.accept(session);
                        Wait.millis(pauseMillis);
                    }
                } catch (Session.Failure e) {
                    if (!isServerDown(e)) {
                        throw e;
                    }
                    Wait.millis(100);
                }
            }
        }));
    }

    /** Waits for the steps in hand, and throws what ended a loop early. */
    @Override
    public void close() {
        closed = true;
        running.forEach(CompletableFuture::join);
    }
}
