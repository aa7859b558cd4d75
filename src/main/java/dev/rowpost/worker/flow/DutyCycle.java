package dev.rowpost.worker.flow;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;

/** Pauses a repeated job, so that it leaves most of the time to a queue's other work. */
public final class DutyCycle {
    private static final int PAUSE_PER_RUN_TIME = 4;

    private final Clock clock;
    private volatile Instant notBefore = Instant.MIN;

    public DutyCycle(Clock clock) {
        this.clock = clock;
    }

    public boolean isPaused() {
        return clock.instant().isBefore(notBefore);
    }

    /** Pauses after a run that began at this moment, so that such runs take a fifth of the time. */
    public void pauseAfter(Instant began) {
        pauseFor(Durations.since(began, clock).multipliedBy(PAUSE_PER_RUN_TIME));
    }

    public void pauseFor(Duration time) {
        notBefore = clock.instant().plus(time);
    }
}
