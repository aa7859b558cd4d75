package dev.rowpost.monitor;

import org.jspecify.annotations.Nullable;

/** A row of {@code rowpost.queues}. It has no age while nothing is pending. */
public record QueueStatus(
        String name,
        boolean paused,
        int lanes,
        long pending,
        long retrying,
        long held,
        long failed,
        @Nullable Double oldestPendingSeconds,
        long bytes) {
    public Json toJson() {
        return Json.object()
                .with("queue", name)
                .with("paused", paused)
                .with("lanes", lanes)
                .with("pending", pending)
                .with("retrying", retrying)
                .with("held", held)
                .with("failed", failed)
                .with("oldest_pending_seconds", oldestPendingSeconds)
                .with("bytes", bytes);
    }
}
