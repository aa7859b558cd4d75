package dev.rowpost.move;

import java.util.Optional;

/** Why a database may have changed during the cut-over, and what to do. */
public record LateChange(String problem, String advice) {
    static final LateChange OF_SOURCE =
            new LateChange("the source changed during the cut-over", "Stop all writes, and run cutover again.");
    static final LateChange OF_TARGET = new LateChange(
            "the target changed during the cut-over", "Stop whatever writes to it, and run cutover again.");

    /** Empty if the text names no transaction. */
    static Optional<LateChange> ofOpenWriters(String side, String writers) {
        return writers.isEmpty()
                ? Optional.empty()
                : Optional.of(new LateChange(
                        "an open transaction has written to the " + side + ": " + writers,
                        "End it, and run cutover again."));
    }
}
