package dev.rowpost.worker.flow;

import java.time.Duration;

/** How many items to take at once, so that a batch lasts about as long as a target time. */
public final class BatchSize {
    private static final int MAX_GROWTH = 4;

    private final int min;
    private final int max;
    private final long targetNanos;
    private int size;

    public BatchSize(int min, int first, int max, Duration target) {
        this.min = min;
        this.max = max;
        targetNanos = target.toNanos();
        size = Math.min(first, max);
    }

    public synchronized int get() {
        return size;
    }

    /** How many items fit the target, at the speed of this batch. */
    public long fitting(long items, Duration took) {
        return items * targetNanos / Math.max(1, took.toNanos());
    }

    /** Follows a batch's speed, unless the batch was quick and far from full: its fixed cost then says nothing about the size. */
    public synchronized void record(long items, Duration took) {
        if (items >= size / 2 || took.toNanos() > targetNanos) {
            long fits = fitting(Math.max(items, min), took);
            growTo(fits);
            shrinkTo(fits);
        }
    }

    /** Grows at most fourfold. */
    public synchronized void growTo(long items) {
        size = (int) Math.min(max, Math.max(size, Math.min(items, (long) size * MAX_GROWTH)));
    }

    public synchronized void shrinkTo(long items) {
        size = (int) Math.min(size, Math.max(min, items));
    }
}
