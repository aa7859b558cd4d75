package dev.rowpost.cli;

import dev.rowpost.monitor.BackfillStatus;
import dev.rowpost.monitor.QueueStatus;
import dev.rowpost.monitor.Views;
import dev.rowpost.move.Cutover;
import dev.rowpost.move.WriteState;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * Waits for a cut-over's queue, for as long as it gets shorter.
 *
 * @param worker the command that delivers the queue
 */
record QueueWait(Views views, String queue, Duration maxWait, String worker) {
    private static final long FIRST_PAUSE_MILLIS = 10;
    private static final long MAX_PAUSE_MILLIS = 250;
    private static final double SHORT_LAG_SECONDS = 2;

    /**
     * Returns the source's state from between two reads that found the queue empty, or with only failed events left. One
     * read isn't enough, because a worker changes the state when it builds a view's document.
     */
    WriteState untilEmpty(Cutover cutover, CutoverReport report) throws SQLException, InterruptedException {
        while (true) {
            until(status -> left(status) == 0, "stop all writes, check");
            WriteState state = cutover.writeState();
            boolean isLoading = backfills().stream().anyMatch(BackfillStatus::isRunning);
            QueueStatus status = status();
            if (left(status) == 0 && !isLoading) {
                addFailures(status, report);
                return state;
            }
        }
    }

    /** Waits until a worker keeps up with the writes. */
    void untilCaughtUp(CutoverReport report) throws SQLException, InterruptedException {
        addFailures(
                until(
                        status -> left(status) == 0
                                || Objects.requireNonNullElse(status.oldestPendingSeconds(), 0.0) < SHORT_LAG_SECONDS,
                        "check"),
                report);
    }

    private QueueStatus until(Predicate<QueueStatus> isDone, String advice) throws SQLException, InterruptedException {
        long fewest = Long.MAX_VALUE;
        long mostSent = 0;
        long movedAt = System.nanoTime();
        for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(MAX_PAUSE_MILLIS, pause * 3 / 2)) {
            List<BackfillStatus> backfills = backfills();
            QueueStatus status = status();
            if (isDone.test(status) && backfills.stream().noneMatch(BackfillStatus::isRunning)) {
                return status;
            }
            long left = left(status);
            long sent = backfills.stream().mapToLong(BackfillStatus::rowsSent).sum();
            long unsent = left + status.held();
            if (unsent < fewest || sent > mostSent) {
                fewest = sent > mostSent ? unsent : Math.min(fewest, unsent);
                mostSent = sent;
                movedAt = System.nanoTime();
            } else if (System.nanoTime() - movedAt > maxWait.toNanos()) {
                throw new IllegalStateException(
                        "queue %s has %s and isn't getting shorter; %s that `%s` is running, and see `rowpost doctor`"
                                .formatted(
                                        queue,
                                        left > 0 ? Terminal.count(left, "undelivered event") : "a backfill running",
                                        advice,
                                        worker));
            }
            Thread.sleep(pause);
        }
    }

    private static void addFailures(QueueStatus status, CutoverReport report) {
        if (status.failed() > 0 || (status.held() > 0 && left(status) == 0)) {
            report.add(
                    Terminal.count(status.failed(), "event") + " failed, with " + status.held() + " held",
                    "rowpost doctor has the cause and the fix.");
        }
    }

    private static long left(QueueStatus status) {
        return status.pending() + status.leased() + status.retrying();
    }

    private List<BackfillStatus> backfills() throws SQLException {
        return views.backfills().stream()
                .filter(one -> one.queue().equals(queue))
                .toList();
    }

    private QueueStatus status() throws SQLException {
        return views.queues().stream()
                .filter(one -> one.name().equals(queue))
                .findFirst()
                .orElseThrow();
    }
}
