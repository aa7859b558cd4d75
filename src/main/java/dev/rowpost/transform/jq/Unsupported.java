package dev.rowpost.transform.jq;

/**
 * Something that can't give jq's result here. Where it is written out in the expression, it stops the start. Where it comes
 * from an event, as a regular expression can, it fails that event, and {@code try} doesn't catch it.
 */
final class Unsupported extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    Unsupported(String construct) {
        super("uses " + construct + ", which a transform doesn't support");
    }
}
