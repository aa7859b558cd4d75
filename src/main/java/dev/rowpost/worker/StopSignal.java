package dev.rowpost.worker;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Tells a worker's threads, or one queue's, to stop, and wakes those that sleep. */
final class StopSignal {
    private final CountDownLatch stopped = new CountDownLatch(1);
    private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
    private final Set<StopSignal> children = ConcurrentHashMap.newKeySet();
    private final @Nullable StopSignal parent;

    StopSignal() {
        this(null);
    }

    private StopSignal(@Nullable StopSignal parent) {
        this.parent = parent;
    }

    /** A signal that is set along with this one, or by itself. Its failure is this one's too. */
    StopSignal newChild() {
        StopSignal child = new StopSignal(this);
        children.add(child);
        if (isSet()) {
            child.set();
        }
        return child;
    }

    /** Starts a thread whose death is a failure. */
    Thread startThread(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setUncaughtExceptionHandler(
                (dead, error) -> fail(new IllegalStateException("Thread " + name + " died", error)));
        thread.start();
        return thread;
    }

    boolean isSet() {
        return stopped.getCount() == 0 || (parent != null && parent.isSet());
    }

    void set() {
        stopped.countDown();
        children.forEach(StopSignal::set);
        if (parent != null) {
            parent.children.remove(this);
        }
    }

    void fail(RuntimeException cause) {
        failure.compareAndSet(null, cause);
        if (parent != null) {
            parent.fail(cause);
        }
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
