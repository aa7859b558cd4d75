package dev.rowpost.worker;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Tells a worker's threads to stop, and wakes those that sleep. */
final class StopSignal {
    private final CountDownLatch stopped = new CountDownLatch(1);
    private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();

    boolean isSet() {
        return stopped.getCount() == 0;
    }

    void set() {
        stopped.countDown();
    }

    void fail(RuntimeException cause) {
        failure.compareAndSet(null, cause);
        set();
    }

    boolean hasFailed() {
        return failure.get() != null;
    }

    /** Throws the failure that stopped the worker, if one did. */
    void rethrow() {
        RuntimeException cause = failure.get();
        if (cause != null) {
            throw cause;
        }
    }

    /** Waits at most this long, and returns whether the signal is set. */
    boolean await(Duration time) throws InterruptedException {
        return stopped.await(time.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** The same for the worker's own threads, which an interrupt left by a sink must not stop. */
    boolean sleep(Duration time) {
        try {
            return await(time);
        } catch (InterruptedException e) {
            return isSet();
        }
    }
}
