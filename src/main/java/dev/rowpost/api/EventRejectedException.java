package dev.rowpost.api;

import org.jspecify.annotations.Nullable;

/** The event can never go through as it is. It becomes {@code failed} at once, and stops only its key. */
public class EventRejectedException extends FailureException {
    private static final long serialVersionUID = 1L;

    /** Takes the text for {@code last_error}. */
    public EventRejectedException(String message) {
        this(message, null);
    }

    /** Takes the text for {@code last_error}, and the cause. */
    public EventRejectedException(String message, @Nullable Throwable cause) {
        super(Failure.of(Outcome.rejected(message)), cause);
    }

    /** Takes a failure with a cause and advice of its own. Its kind becomes {@code REJECTED}. */
    public EventRejectedException(Failure failure) {
        this(failure, null);
    }

    /** Also takes the exception behind the failure. */
    public EventRejectedException(Failure failure, @Nullable Throwable cause) {
        super(failure.withKind(Failure.Kind.REJECTED), cause);
    }
}
