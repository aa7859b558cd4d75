package dev.rowpost.transform.jq;

/** Thrown from an output to end the expression that calls it. It passes through every {@code try}. */
final class Stop extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Stop() {
        super(null, null, false, false);
    }

    /** Throws on a signal that is meant for an expression further out. */
    @SuppressWarnings("ReferenceEquality")
    void requireSame(Stop caught) {
        if (caught != this) {
            throw caught;
        }
    }
}
