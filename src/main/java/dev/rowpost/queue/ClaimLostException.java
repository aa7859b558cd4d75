package dev.rowpost.queue;

/** The claim's transaction is gone. Another worker may have its events by now. */
public final class ClaimLostException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public ClaimLostException(Throwable cause) {
        super("the claim on these events was lost", cause);
    }
}
