package dev.rowpost.tools;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waiting that is always bounded. */
public final class Wait {
    private Wait() {}

    /** Polls for up to two minutes. */
    public static void until(String what, BooleanSupplier condition) {
        until(what, Duration.ofMinutes(2), condition);
    }

    public static void until(String what, Duration limit, BooleanSupplier condition) {
        if (!atMost(limit, condition)) {
            throw new IllegalStateException("Waited " + limit.toSeconds() + " s in vain until " + what);
        }
    }

    /** Returns whether the condition came true in time. The longer it takes, the less often it is asked. */
    public static boolean atMost(Duration limit, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            long waited = System.nanoTime() - start;
            if (waited > limit.toNanos()) {
                return false;
            }
            nanos(Math.min(200_000_000, 2_000_000 + waited / 200));
        }
        return true;
    }

    public static void millis(long millis) {
        nanos(millis * 1_000_000);
    }

    public static void nanos(long nanos) {
        long end = System.nanoTime() + nanos;
        for (long left = nanos; left > 0; left = end - System.nanoTime()) {
            LockSupport.parkNanos(left);
            if (Thread.currentThread().isInterrupted()) {
                throw new IllegalStateException("Interrupted");
            }
        }
    }
}
