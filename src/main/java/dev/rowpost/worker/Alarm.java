package dev.rowpost.worker;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Interrupts the thread that made it, unless that cancels it in time. */
final class Alarm {
    private final Thread owner = Thread.currentThread();
    private final CompletableFuture<Boolean> rings = new CompletableFuture<>();
    private boolean cancelled;

    @SuppressWarnings("FutureReturnValueIgnored") // Neither stage can fail.
    Alarm(Duration delay) {
        rings.completeOnTimeout(true, delay.toNanos(), TimeUnit.NANOSECONDS).thenRun(this::ring);
    }

    /** Also clears an interrupt that came too late to matter. */
    synchronized void cancel() {
        cancelled = true;
        rings.complete(false);
        Thread.interrupted();
    }

    private synchronized void ring() {
        if (!cancelled) {
            owner.interrupt();
        }
    }
}
