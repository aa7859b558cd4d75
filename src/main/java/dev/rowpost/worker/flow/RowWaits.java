package dev.rowpost.worker.flow;

import dev.rowpost.api.Outcome;
import dev.rowpost.queue.ClaimedEvent;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Follows the events that wait for another row, such as a child for its parent. They are retried as soon as nothing else
 * is pending, and spend no attempts while a backfill runs or others of them get through.
 */
public final class RowWaits {
    private static final Duration FREE_AFTER_PROGRESS = Duration.ofSeconds(5);

    private final Clock clock;
    private final boolean retryTogether;
    private boolean anyWaited;
    private boolean earlyRetry;
    private boolean backfilling;
    private Instant lastProgress = Instant.MIN;

    /** With {@code retryTogether}, each wait asks for an early retry, because that one is a joint claim. */
    public RowWaits(Clock clock, boolean retryTogether) {
        this.retryTogether = retryTogether;
        this.clock = clock;
    }

    /** Takes a claim's outcomes. */
    public synchronized void record(List<ClaimedEvent> events, Function<ClaimedEvent, @Nullable Outcome> outcomes) {
        for (ClaimedEvent event : events) {
            Outcome outcome = outcomes.apply(event);
            if (outcome != null && outcome.kind() == Outcome.Kind.AWAITS_ROW) {
                anyWaited = true;
                earlyRetry |= retryTogether || !event.wasTried();
            } else if (outcome != null && outcome.kind() == Outcome.Kind.DELIVERED && event.wasTried()) {
                recordProgress();
            }
        }
    }

    /** Whether waiting for a row costs no attempt now. */
    public synchronized boolean isWaitFree() {
        return backfilling || !Durations.hasPassed(FREE_AFTER_PROGRESS, lastProgress, clock);
    }

    public synchronized void setBackfilling(boolean running) {
        if (backfilling && !running) {
            recordProgress();
        }
        backfilling = running;
    }

    /** Whether to retry them before they are due. It is true once for each piece of progress. */
    public synchronized boolean takeEarlyRetry() {
        boolean retry = earlyRetry;
        earlyRetry = false;
        return retry;
    }

    /** Waiting events have got through, so others may. */
    public synchronized void recordProgress() {
        if (anyWaited) {
            lastProgress = clock.instant();
            earlyRetry = true;
        }
    }
}
