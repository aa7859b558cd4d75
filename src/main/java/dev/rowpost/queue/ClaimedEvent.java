package dev.rowpost.queue;

import dev.rowpost.event.RawEvent;
import org.jspecify.annotations.Nullable;

/**
 * A locked event at the head of a claimed lane.
 *
 * @param id its number
 * @param keyHash equal for the events that must stay in order
 * @param lane its lane
 * @param segment the name of the table that it is in
 * @param ctid its place there: the block, then 16 bits of offset
 * @param size of its images, in bytes
 * @param captureId 0 for an emitted event
 * @param attempts how many have failed, or -1 if it was never tried
 * @param lastError the message of its last failure, if it has one
 * @param raw null if it is too large, or has text that UTF-8 lacks
 */
public record ClaimedEvent(
        long id,
        long keyHash,
        short lane,
        String segment,
        long ctid,
        int size,
        int captureId,
        int attempts,
        @Nullable String lastError,
        @Nullable RawEvent raw) {

    public boolean isReplay() {
        return raw != null && raw.replayed();
    }

    /** Whether it has been sent before, and parked. */
    public boolean wasTried() {
        return attempts >= 0;
    }
}
