package dev.rowpost.api;

/** What an event reports. */
public enum Op {
    /** A row was inserted, entered the filter, or took this key. */
    INSERT('c'),
    /** A row changed. */
    UPDATE('u'),
    /** A row was deleted or truncated, left the filter, or gave up this key. */
    DELETE('d'),
    /** A row was read by a backfill or a repair. */
    READ('r'),
    /** The application called {@code emit}. */
    MESSAGE('m');

    private final char code;

    Op(char code) {
        this.code = code;
    }

    /** The letter in the JSON form and in {@code rowpost.events}. */
    public char code() {
        return code;
    }
}
