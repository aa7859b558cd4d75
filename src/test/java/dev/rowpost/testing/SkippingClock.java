package dev.rowpost.testing;

import dev.rowpost.worker.flow.MonotonicClock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;

/** A running clock that a test can move forward. */
public final class SkippingClock extends MonotonicClock {
    private final AtomicLong skippedNanos = new AtomicLong();

    public void skip(Duration time) {
        skippedNanos.addAndGet(time.toNanos());
    }

    @Override
    public Instant instant() {
        return super.instant().plusNanos(skippedNanos.get());
    }
}
