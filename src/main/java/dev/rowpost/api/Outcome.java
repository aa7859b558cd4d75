package dev.rowpost.api;

/**
 * A sink's answer for one event.
 *
 * @param kind what the worker does next
 * @param message the sink's own words for {@code last_error}, which the worker shortens and cleans
 */
public record Outcome(Kind kind, String message) {
    /** The destination has the event, durably. */
    public static final Outcome DELIVERED = new Outcome(Kind.DELIVERED, "");

    /** The kinds of answer. */
    public enum Kind {
        /** The event is marked as processed. */
        DELIVERED,
        /** It is tried again later, until its attempts are spent. */
        RETRY,
        /** As {@link #RETRY}, but it says nothing about the sink's health, and is free while a backfill runs. */
        AWAITS_ROW,
        /** It fails at once. */
        REJECTED
    }

    /** The event didn't go through, and may next time. */
    public static Outcome retry(String message) {
        return new Outcome(Kind.RETRY, message);
    }

    /** The event needs another key's event to arrive first, such as its parent row's. */
    public static Outcome awaitsRow(String message) {
        return new Outcome(Kind.AWAITS_ROW, message);
    }

    /** The destination will never take the event as it is. */
    public static Outcome rejected(String message) {
        return new Outcome(Kind.REJECTED, message);
    }
}
