package dev.rowpost.move;

import java.util.Optional;

/**
 * The source at one moment. Two are equal only if nothing was written to a captured table or a sequence in between.
 *
 * @param writers the open transactions that have written, or an empty text
 */
public record WriteState(String version, String writers) {
    /** Empty if the later state is the same, and neither has an open transaction that has written. */
    public Optional<LateChange> changeTo(WriteState after) {
        return after.openWriters()
                .or(this::openWriters)
                .or(() -> equals(after) ? Optional.empty() : Optional.of(LateChange.OF_SOURCE));
    }

    Optional<LateChange> openWriters() {
        return LateChange.ofOpenWriters("source", writers);
    }
}
