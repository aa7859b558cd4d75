package dev.rowpost.queue;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What is to become of a claim's events, and of the parked ones of their keys. An event left out stays pending. */
public final class Marks {
    /** Why an event leaves the head of its lane undelivered. */
    public enum Status {
        RETRYING,
        FAILED,
        HELD,
        /** A copy may already have a later event of its key, which is still pending. Users see it as pending. */
        COVERED
    }

    record Parking(
            ClaimedEvent event,
            Status status,
            int attempts,
            @Nullable String error,
            Duration delay,
            boolean awaitsRow) {}

    final List<ClaimedEvent> processed = new ArrayList<>();
    final List<Parking> parked = new ArrayList<>();
    final Map<Long, Long> superseded = new HashMap<>();
    final Map<Long, Long> heldBack = new HashMap<>();
    final Map<Long, Long> uncovered = new HashMap<>();
    final Set<Long> released = new HashSet<>();

    public void processed(ClaimedEvent event) {
        processed.add(event);
    }

    public void retrying(ClaimedEvent event, int attempts, String error, Duration delay, boolean awaitsRow) {
        parked.add(new Parking(event, Status.RETRYING, attempts, error, delay, awaitsRow));
    }

    public void failed(ClaimedEvent event, int attempts, String error) {
        parked.add(new Parking(event, Status.FAILED, attempts, error, Duration.ZERO, false));
    }

    public void held(ClaimedEvent event) {
        parked.add(new Parking(event, Status.HELD, event.attempts(), null, Duration.ZERO, false));
    }

    public void covered(ClaimedEvent event) {
        parked.add(new Parking(event, Status.COVERED, event.attempts(), null, Duration.ZERO, false));
    }

    /** A copy has taken this event, so the earlier parked ones of its key are done with. */
    public void supersedeBefore(ClaimedEvent event) {
        superseded.merge(event.keyHash(), event.id(), Math::max);
    }

    /** Makes held the earlier events of its key that are covered or retrying, so that none comes back by itself. */
    public void holdBefore(ClaimedEvent event) {
        heldBack.merge(event.keyHash(), event.id(), Math::max);
    }

    /** Makes held the earlier events of its key that are covered, since nothing pending may cover them any more. */
    public void uncoverBefore(ClaimedEvent event) {
        uncovered.merge(event.keyHash(), event.id(), Math::max);
    }

    /** Makes pending the held events of its key that no longer wait behind anything. */
    public void release(ClaimedEvent event) {
        released.add(event.keyHash());
    }

    public int processedCount() {
        return processed.size();
    }

    public int count(Status status) {
        return (int) parked.stream().filter(one -> one.status() == status).count();
    }

    /** How many events leave the pending table. */
    public int size() {
        return processed.size() + parked.size();
    }
}
