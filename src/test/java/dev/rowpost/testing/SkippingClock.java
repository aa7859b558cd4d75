package dev.rowpost.testing;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A running clock that a test can move forward, or stop. */
public final class SkippingClock extends Clock {
    private final AtomicLong skippedNanos = new AtomicLong();

    private volatile @Nullable Instant stoppedAt;

    /** From now on only {@link #skip} moves it. */
    public void stop() {
        stoppedAt = running();
    }

    public void skip(Duration time) {
        skippedNanos.addAndGet(time.toNanos());
    }

    @Override
    public Instant instant() {
        return Objects.requireNonNullElseGet(stoppedAt, SkippingClock::running).plusNanos(skippedNanos.get());
    }

    @Override
    public ZoneId getZone() {
        return ZoneOffset.UTC;
    }

    @Override
    public Clock withZone(ZoneId zone) {
        throw new UnsupportedOperationException("This clock has no time of day");
    }

    private static Instant running() {
        return Instant.EPOCH.plusNanos(System.nanoTime());
    }
}
