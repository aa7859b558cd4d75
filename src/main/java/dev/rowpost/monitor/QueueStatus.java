package dev.rowpost.monitor;

import java.util.List;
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
        long bytes,
        @Nullable String outage,
        List<String> views,
        long unbuilt,
        boolean replaying,
        long awaitingRoute,
        long leased,
        long scheduled,
        @Nullable Long applying,
        @Nullable Long applied,
        long endpointsFailing,
        long endpointsDisabled,
        long endpoints) {
    /** {@code paused}, {@code outage} or {@code active}. */
    public String state() {
        return paused ? "paused" : outage != null ? "outage" : "active";
    }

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
                .with("bytes", bytes)
                .with("state", state())
                .with("outage", outage)
                .with("views", views)
                .with("unbuilt", unbuilt)
                .with("replaying", replaying)
                .with("awaiting_route", awaitingRoute)
                .with("leased", leased)
                .with("scheduled", scheduled)
                .with("applying", applying)
                .with("applied", applied)
                .with("endpoints_failing", endpointsFailing)
                .with("endpoints_disabled", endpointsDisabled)
                .with("endpoints", endpoints);
    }
}
