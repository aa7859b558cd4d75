package dev.rowpost.worker.delivery;

import dev.rowpost.api.Op;
import dev.rowpost.api.Outcome;
import dev.rowpost.event.RawEvent;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.worker.flow.ClaimPlanner;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The sink's answer for each of a claim's events, as far as there is one. */
public final class Outcomes {
    /**
     * A retry that spends no attempt.
     *
     * @param attempts what to store, as in {@link ClaimedEvent#attempts()}
     * @param error null keeps the last one
     */
    record Postponement(int attempts, @Nullable String error, Duration delay) {}

    private final Map<Long, Postponement> postponements = new HashMap<>();
    private final Map<Long, Duration> leastDelays = new HashMap<>();
    private final Set<Long> skipped = new HashSet<>();
    private final long[] ids;
    private final @Nullable Outcome[] outcomes;
    private int lastIndex;

    /** Takes the events by rising id. */
    Outcomes(List<ClaimedEvent> events) {
        ids = events.stream().mapToLong(ClaimedEvent::id).toArray();
        outcomes = new Outcome[ids.length];
    }

    /** Starts with a rejection for each event that no sink can be given. With {@code fatal} that is all of them. */
    public static Outcomes rejectingUnreadable(List<ClaimedEvent> events, boolean fatal, boolean forCopy) {
        Outcomes outcomes = new Outcomes(events);
        for (ClaimedEvent event : events) {
            String reason =
                    fatal ? "every worker that took this event died or stalled on it" : whyUnreadable(event, forCopy);
            if (reason != null) {
                outcomes.put(event, Outcome.rejected(reason));
            }
        }
        return outcomes;
    }

    public @Nullable Outcome of(ClaimedEvent event) {
        return outcomes[indexOf(event)];
    }

    void put(ClaimedEvent event, Outcome outcome) {
        outcomes[indexOf(event)] = outcome;
    }

    /** Also takes the least time until the event is tried again. */
    void put(ClaimedEvent event, Outcome outcome, Duration retryAfter) {
        put(event, outcome);
        leastDelays.put(event.id(), retryAfter);
    }

    void postpone(ClaimedEvent event, Postponement postponement) {
        put(event, Outcome.retry(""));
        postponements.put(event.id(), postponement);
    }

    /** The event isn't to be sent. For its key's order that is the same as a delivery. */
    void skip(ClaimedEvent event) {
        put(event, Outcome.DELIVERED);
        skipped.add(event.id());
    }

    boolean isSkipped(ClaimedEvent event) {
        return !skipped.isEmpty() && skipped.contains(event.id());
    }

    void clear(ClaimedEvent event) {
        outcomes[indexOf(event)] = null;
    }

    @Nullable
    Postponement postponement(ClaimedEvent event) {
        return postponements.get(event.id());
    }

    Duration leastDelay(ClaimedEvent event) {
        return leastDelays.getOrDefault(event.id(), Duration.ZERO);
    }

    boolean has(ClaimedEvent event) {
        return of(event) != null;
    }

    boolean is(ClaimedEvent event, Outcome.Kind kind) {
        Outcome outcome = of(event);
        return outcome != null && outcome.kind() == kind;
    }

    /** Events are mostly visited in order, so the one after the last is tried before a search. */
    private int indexOf(ClaimedEvent event) {
        int index = lastIndex;
        if (ids[index] != event.id()) {
            index = index + 1 < ids.length && ids[index + 1] == event.id()
                    ? index + 1
                    : Arrays.binarySearch(ids, event.id());
            lastIndex = index;
        }
        return index;
    }

    private static @Nullable String whyUnreadable(ClaimedEvent event, boolean forCopy) {
        RawEvent raw = event.raw();
        if (raw == null) {
            return event.size() > ClaimPlanner.MAX_EVENT_BYTES
                    ? "the event has " + event.size() + " bytes, and this worker takes " + ClaimPlanner.MAX_EVENT_BYTES
                            + ": a third of its heap (-Xmx), and at most 512 MiB"
                    : "the row has text that can't be converted from the database's encoding to UTF-8";
        }
        return forCopy && raw.op() == Op.MESSAGE
                ? "a copy sink takes rows only; emit to a queue that has a stream sink"
                : null;
    }
}
