package dev.rowpost.sink.handler;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Interrupts the thread that made it, unless that cancels it in time. */
final class InterruptTimer {
    private final Thread owner = Thread.currentThread();
    private final CompletableFuture<Boolean> expiry = new CompletableFuture<>();
    private boolean cancelled;

    @SuppressWarnings("FutureReturnValueIgnored") // Neither stage can fail.
    InterruptTimer(Duration delay) {
        expiry.completeOnTimeout(true, delay.toNanos(), TimeUnit.NANOSECONDS).thenRun(this::interrupt);
    }

    /** Also clears an interrupt that came too late to matter. */
    synchronized void cancel() {
        cancelled = true;
        expiry.complete(false);
        Thread.interrupted();
    }

    private synchronized void interrupt() {
        if (!cancelled) {
            owner.interrupt();
        }
    }
}
