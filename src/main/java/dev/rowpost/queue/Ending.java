package dev.rowpost.queue;

/** How a transaction ended. */
public enum Ending {
    COMMITTED,
    ROLLED_BACK,
    /** The commit was sent, and no confirmation came. */
    UNKNOWN
}
