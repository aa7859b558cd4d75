package dev.rowpost.move;

import java.util.List;
import java.util.Locale;

/** The step that a move is at, in their order. A move begins to exist in the transaction that copies the schema. */
public enum MoveState {
    CAPTURING,
    LOADING,
    INDEXING,
    VERIFYING,
    FOLLOWING,
    /** Delivery is paused, and the target's triggers may be enabled. If the cut-over fails, the move follows again. */
    CUTTING_OVER,
    FINISHED;

    /** Whether the target has had all rows, indexes and valid constraints. */
    public boolean isLoaded() {
        return compareTo(VERIFYING) >= 0;
    }

    /** The word for it in the target's table and in messages. */
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    MoveState next() {
        return List.of(values()).get(List.of(values()).indexOf(this) + 1);
    }

    static MoveState of(String word) {
        return valueOf(word.toUpperCase(Locale.ROOT));
    }
}
