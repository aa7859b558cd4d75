package dev.rowpost.monitor;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One reading of the views.
 *
 * @param error why they couldn't be read, in which case the lists are empty
 */
record Snapshot(
        List<QueueStatus> queues,
        List<BackfillStatus> backfills,
        List<Problem> problems,
        @Nullable String error) {
    static Snapshot unavailable(String error) {
        return new Snapshot(List.of(), List.of(), List.of(), error);
    }

    Optional<QueueStatus> queue(String name) {
        return queues.stream().filter(queue -> queue.name().equals(name)).findFirst();
    }
}
