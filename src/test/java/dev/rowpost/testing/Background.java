package dev.rowpost.testing;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Runs the steps of a scripted race that block. */
public final class Background {
    private Background() {}

    /** Each gets a thread of its own, so that none waits for a place in a pool. */
    public static <T> CompletableFuture<T> inBackground(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, task -> new Thread(task).start());
    }
}
