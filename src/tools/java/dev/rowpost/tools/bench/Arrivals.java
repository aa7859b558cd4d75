package dev.rowpost.tools.bench;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Follows a destination on a thread of its own, and notes when each row's id first appears there. */
abstract class Arrivals implements AutoCloseable {
    private CompletableFuture<Void> reader = CompletableFuture.completedFuture(null);
    private long[] arrivals = new long[1024];
    private volatile int distinct;
    private volatile long firstAt;
    private volatile long lastAt;
    private volatile boolean closed;

    /** Reads the destination and calls {@link #note}, until {@link #isClosed}. */
    abstract void follow();

    /** A subclass calls it at the end of its constructor. */
    final void start() {
        reader = CompletableFuture.runAsync(this::follow, task -> new Thread(task, "tail").start());
    }

    final boolean isClosed() {
        return closed;
    }

    /** Waits for rows that have all been written. */
    void await(int count) {
        await(count, () -> {});
    }

    /** Waits for rows from a process that must go on running. */
    void await(int count, Child writer) {
        await(count, writer::requireAlive);
    }

    /** Runs the check meanwhile. It gives up after two minutes without a new row. */
    void await(int count, Runnable check) {
        int seen = -1;
        while (distinct > seen && distinct < count) {
            seen = distinct;
            Wait.atMost(Duration.ofMinutes(2), () -> {
                check.run();
                return distinct >= count || reader.isDone();
            });
        }
        if (reader.isDone()) {
            reader.join();
        }
        Round.requireAll(count, distinct);
    }

    /** By {@link System#nanoTime}. */
    synchronized long arrivalOf(int id) {
        return arrivals[id];
    }

    synchronized boolean has(int id) {
        return id < arrivals.length && arrivals[id] != 0;
    }

    /** How many different rows have arrived. */
    int count() {
        return distinct;
    }

    long lastArrival() {
        return lastAt;
    }

    /** Rows a second, from the first arrival to the last. */
    double rate() {
        return distinct * 1e9 / Math.max(1, lastAt - firstAt);
    }

    final synchronized void note(IntStream ids, long now) {
        int fresh = 0;
        for (int id : ids.toArray()) {
            if (id >= arrivals.length) {
                arrivals = Arrays.copyOf(arrivals, id * 2);
            }
            if (arrivals[id] == 0) {
                arrivals[id] = now;
                fresh++;
            }
        }
        if (fresh > 0) {
            firstAt = distinct == 0 ? now : firstAt;
            lastAt = now;
            distinct += fresh;
        }
    }

    @Override
    public void close() throws IOException {
        closed = true;
        reader.join();
    }
}
