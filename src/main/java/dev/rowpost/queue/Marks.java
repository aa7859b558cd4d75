package dev.rowpost.queue;

import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.name;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jooq.Field;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of a claim's events, and of the parked ones of their keys. An event that is left out stays pending.
 *
 * @param processed events that move to history
 * @param skipped events that move to history without having been sent
 * @param parked events that move to the parked table
 * @param keyChanges what happens to events that are parked already
 */
public record Marks(
        List<ClaimedEvent> processed, List<ClaimedEvent> skipped, List<Parking> parked, List<KeyChange> keyChanges) {
    /** With no skipped event yet. */
    public Marks(List<ClaimedEvent> processed, List<Parking> parked, List<KeyChange> keyChanges) {
        this(processed, new ArrayList<>(), parked, keyChanges);
    }

    /** Why an event is parked. */
    public enum Status {
        RETRYING,
        FAILED,
        /** It waits behind an earlier event of its key. */
        HELD,
        /** A copy may already have a later event of its key, so this one must not be sent. Users see it as pending. */
        COVERED;

        String text() {
            return name().toLowerCase(Locale.ROOT);
        }

        Field<String> inSql() {
            return inline(text());
        }
    }

    /**
     * An event that leaves the pending table undelivered.
     *
     * @param attempts how many have failed, or -1 if it was never tried
     * @param error null keeps the last one
     * @param delay until a retry is due
     * @param awaitsRow whether it waits for another key's event, such as its parent row's
     */
    public record Parking(
            ClaimedEvent event,
            Status status,
            int attempts,
            @Nullable String error,
            Duration delay,
            boolean awaitsRow) {
        /** For an event that wasn't tried. */
        public Parking(ClaimedEvent event, Status status) {
            this(event, status, event.attempts(), null, Duration.ZERO, false);
        }
    }

    /** What happens to a key's parked events. The actions are applied in this order. */
    public enum Action {
        /** The earlier ones move to history, because a copy has taken a newer row. */
        SUPERSEDE,
        /** The earlier ones that are retrying become held, so that none is sent to a copy after a newer row. */
        HOLD_RETRYING,
        /** The earlier ones that are covered become held, because the event that covered them is no longer pending. */
        HOLD_COVERED,
        /** The held ones become pending, as far as none before them is retrying or failed. */
        RELEASE
    }

    /** An action on the parked events of this event's key. */
    public record KeyChange(Action action, ClaimedEvent event) {}

    public int count(Status status) {
        return (int) parked.stream().filter(one -> one.status() == status).count();
    }

    /** How many events wait for another attempt. One that is parked with no error only waits for a slow request. */
    public int retries() {
        return (int) parked.stream()
                .filter(one -> one.status() == Status.RETRYING && one.error() != null)
                .count();
    }

    /** How many events were sent and didn't go through, leaving out those that wait for another row. */
    public int failures() {
        return (int) parked.stream()
                .filter(one -> one.error() != null && !one.awaitsRow())
                .count();
    }

    /** The tables that have a failure here, and no event that went through. */
    public Set<Integer> failingCaptures() {
        Set<Integer> captures = new HashSet<>();
        parked.stream()
                .filter(one -> one.error() != null)
                .forEach(one -> captures.add(one.event().captureId()));
        if (!captures.isEmpty()) {
            processed.forEach(event -> captures.remove(event.captureId()));
        }
        return captures;
    }

    /** How many events leave the pending table. */
    public int size() {
        return processed.size() + skipped.size() + parked.size();
    }
}
