package dev.rowpost.move;

import dev.rowpost.postgres.ConnectionPool;
import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.worker.Assignment;
import dev.rowpost.worker.ConnectionLimit;
import dev.rowpost.worker.Worker;
import dev.rowpost.worker.WorkerListener;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The ordinary worker for a move's queue, which can be stopped and started again. */
final class MoveWorker implements AutoCloseable {
    private final ConnectionPool pool;
    private @Nullable Worker worker;

    MoveWorker(PostgresUrl source) {
        pool = new ConnectionPool(source, "source", 2);
    }

    /** Starts it unless it runs, and throws the error that has stopped it, if any. */
    void requireRunning(Supplier<Assignment> assignment) throws InterruptedException {
        if (worker == null) {
            ConnectionLimit limit =
                    new ConnectionLimit(OptionalInt.empty(), 0, pool::setMaximumPoolSize, OptionalInt.empty());
            worker = Worker.open(pool, limit, List.of(assignment.get()), WorkerListener.NONE)
                    .start();
        }
        worker.awaitStart();
    }

    /** Returns once its last transaction has ended. */
    void stop() {
        if (worker != null) {
            worker.close();
            worker = null;
        }
    }

    @Override
    public void close() {
        stop();
        pool.close();
    }
}
