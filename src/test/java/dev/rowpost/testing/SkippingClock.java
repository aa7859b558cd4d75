package dev.rowpost.testing;

import dev.rowpost.worker.flow.MonotonicClock;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A running clock that a test can move forward, or stop. */
public final class SkippingClock extends MonotonicClock {
    private final AtomicLong skippedNanos = new AtomicLong();

    private volatile @Nullable Instant stoppedAt;

    /** From now on only {@link #skip} moves it. */
    public void stop() {
        stoppedAt = super.instant();
    }

    public void skip(Duration time) {
        skippedNanos.addAndGet(time.toNanos());
    }

    @Override
    public Instant instant() {
        return Objects.requireNonNullElseGet(stoppedAt, super::instant).plusNanos(skippedNanos.get());
    }
}
