package dev.rowpost.queue;

import dev.rowpost.api.Event;
import dev.rowpost.api.Op;
import dev.rowpost.event.EventDecoder;
import dev.rowpost.event.RawEvent;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An event that a claim has locked.
 *
 * @param keyHash equal for the events that must stay in order
 * @param table the name of the table that it is in: a segment, or the parked table
 * @param ctid its place there: the block, then 16 bits of offset
 * @param size of its images, in bytes
 * @param captureId null for an emitted event
 * @param parked null if it is in a segment
 * @param raw null if it is too large, or has text that UTF-8 lacks
 */
public record ClaimedEvent(
        long id,
        long keyHash,
        short lane,
        String table,
        long ctid,
        int size,
        @Nullable Integer captureId,
        @Nullable Parked parked,
        @Nullable RawEvent raw) {
    /**
     * What the parked table knows of an event.
     *
     * @param attempts how many have failed by its own fault
     * @param cause of its last failure
     */
    public record Parked(
            State state,
            int attempts,
            @Nullable String cause,
            @Nullable String route) {}

    /** Call it only for an event that could be read. */
    public Event decode(EventDecoder decoder, Catalog catalog) {
        return decoder.decode(catalog.histories().get(captureId), Objects.requireNonNull(raw));
    }

    public boolean isReplay() {
        return raw != null && raw.replayed();
    }

    public boolean isCounted() {
        return raw != null && raw.isCounted();
    }

    public boolean isCountedDelete() {
        return raw != null && raw.op() == Op.DELETE && raw.isCounted();
    }

    public boolean is(State state) {
        return parked != null && parked.state() == state;
    }

    public int attempts() {
        return parked == null ? 0 : parked.attempts();
    }

    /** The route that it had when it was parked. */
    public @Nullable String parkedRoute() {
        return parked == null ? null : parked.route();
    }
}
