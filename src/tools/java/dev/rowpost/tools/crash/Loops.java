package dev.rowpost.tools.crash;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Clients that repeat a step until they are closed, and connect again when the server has crashed. */
final class Loops implements AutoCloseable {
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

    static boolean isServerDown(Session.Failure failure) {
        return failure.sqlState().startsWith("08") || failure.sqlState().startsWith("57P");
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
