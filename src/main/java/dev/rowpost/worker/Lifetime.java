package dev.rowpost.worker;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Whether a worker is to go on. Its end wakes every thread that sleeps. */
final class Lifetime {
    private final CountDownLatch over = new CountDownLatch(1);
    private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();

    boolean isOver() {
        return over.getCount() == 0;
    }

    void end() {
        over.countDown();
    }

    void fail(RuntimeException cause) {
        failure.compareAndSet(null, cause);
        end();
    }

    boolean hasFailed() {
        return failure.get() != null;
    }

    /** Throws what ended the worker, if something did. */
    void rethrow() {
        RuntimeException cause = failure.get();
        if (cause != null) {
            throw cause;
        }
    }

    /** Returns whether the end has come. */
    boolean await(Duration time) throws InterruptedException {
        return over.await(time.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** The same for the worker's own threads, which a sink's stray interrupt must not stop. */
    boolean sleep(Duration time) {
        try {
            return await(time);
        } catch (InterruptedException e) {
            return isOver();
        }
    }
}
