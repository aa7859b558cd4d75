package dev.rowpost.worker;

import dev.rowpost.api.Outcome;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.queue.Marks;
import java.util.List;

/** Turns a sink's answers into marks, by the retry policy, and counts what the breaker wants to know. */
final class Verdicts {
    private final RetryPolicy retry;
    private final Waiters waiters;
    private final Marks marks;
    private int judged;
    private int failures;
    private int firstFailures;

    Verdicts(List<Item> items, RetryPolicy retry, Waiters waiters, Marks marks) {
        this.retry = retry;
        this.waiters = waiters;
        this.marks = marks;
        if (items.stream().anyMatch(item -> item.claimed().attempts() >= 0 && item.isDelivered())) {
            waiters.cameThrough();
        }
        for (Item item : items) {
            Outcome outcome = item.outcome();
            if (outcome != null) {
                judged += item.isSendable() && outcome.kind() != Outcome.Kind.RETRY ? 1 : 0;
                mark(item.claimed(), outcome);
            }
        }
    }

    /** Whether the sink showed that it works, by taking an event or by saying what is wrong with one. */
    boolean sinkWorks() {
        return judged > 0;
    }

    boolean anyFailure() {
        return failures > 0;
    }

    int firstFailures() {
        return firstFailures;
    }

    private void mark(ClaimedEvent event, Outcome outcome) {
        int spent = Math.max(0, event.attempts());
        switch (outcome.kind()) {
            case DELIVERED -> marks.processed(event);
            case REJECTED -> marks.failed(event, spent + 1, outcome.message());
            case RETRY -> {
                failures++;
                firstFailures += spent == 0 ? 1 : 0;
                retryOrFail(event, spent + 1, outcome);
            }
            case AWAITS_ROW -> {
                waiters.parked(event.attempts() < 0);
                retryOrFail(
                        event, waiters.waitForFree() ? Math.min(spent, retry.maxAttempts() - 1) : spent + 1, outcome);
            }
        }
    }

    private void retryOrFail(ClaimedEvent event, int attempts, Outcome outcome) {
        if (attempts >= retry.maxAttempts()) {
            marks.failed(event, attempts, outcome.message());
        } else {
            boolean awaitsRow = outcome.kind() == Outcome.Kind.AWAITS_ROW;
            marks.retrying(event, attempts, outcome.message(), retry.delayAfter(attempts), awaitsRow);
        }
    }
}
