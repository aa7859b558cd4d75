package dev.rowpost.worker;

/** A claim of whole transactions is to be rolled back, in the source and in the sink. */
final class GivenUpException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private final Claims.Result result;

    GivenUpException(Claims.Result result) {
        super(null, null, false, false);
        this.result = result;
    }

    Claims.Result result() {
        return result;
    }
}
