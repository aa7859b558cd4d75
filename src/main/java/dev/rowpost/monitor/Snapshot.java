package dev.rowpost.monitor;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One reading of the views.
 *
 * @param error why they couldn't be read, in which case the lists are empty
 * @param readAt when the reading began, in the nanoseconds of the cache's clock
 * @param age how long ago that was, when the cache gave it out
 * @param isOverdue whether a newer reading was wanted, and didn't come in time
 */
record Snapshot(
        List<QueueStatus> queues,
        List<BackfillStatus> backfills,
        List<RepairStatus> repairs,
        List<Problem> problems,
        @Nullable String error,
        long readAt,
        Duration age,
        boolean isOverdue) {
    static Snapshot unavailable(String error) {
        return new Snapshot(List.of(), List.of(), List.of(), List.of(), error, 0, Duration.ZERO, false);
    }

    Snapshot seenAt(long now, boolean overdue) {
        return error != null
                ? this
                : new Snapshot(
                        queues, backfills, repairs, problems, null, readAt, Duration.ofNanos(now - readAt), overdue);
    }

    Optional<QueueStatus> queue(String name) {
        return queues.stream().filter(queue -> queue.name().equals(name)).findFirst();
    }
}
