package dev.rowpost.sink;

import java.time.Duration;
import java.util.function.Supplier;

/** What is left of a time limit that several requests share. It is never under a millisecond, since zero may mean no limit. */
public final class Countdown implements Supplier<Duration> {
    private final long end;

    public Countdown(Duration limit) {
        end = System.nanoTime() + limit.toNanos();
    }

    @Override
    public Duration get() {
        return Duration.ofNanos(Math.max(1_000_000, end - System.nanoTime()));
    }
}
