package dev.rowpost.api;

/** How a claim's transaction ended. */
public enum Ending {
    /** Its marks and writes are committed. */
    COMMITTED,
    /** They are undone. */
    ROLLED_BACK,
    /** The commit was sent, and no confirmation came. */
    UNKNOWN
}
