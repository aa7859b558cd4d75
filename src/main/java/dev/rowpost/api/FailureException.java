package dev.rowpost.api;

import org.jspecify.annotations.Nullable;

/** Throws a {@link Failure} from a sink or a handler. */
public class FailureException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final Failure failure;

    /** Takes the failure. */
    public FailureException(Failure failure) {
        this(failure, null);
    }

    /** Takes the failure, and the exception behind it. */
    public FailureException(Failure failure, @Nullable Throwable cause) {
        // An outage's message is logged, so it must hold no row data.
        super(failure.kind() == Failure.Kind.OUTAGE ? failure.summary() : failure.message(), cause);
        this.failure = failure;
    }

    /** What went wrong. */
    public Failure failure() {
        return failure;
    }
}
