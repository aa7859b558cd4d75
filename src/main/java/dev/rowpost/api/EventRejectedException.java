package dev.rowpost.api;

import org.jspecify.annotations.Nullable;

/** The event can never go through as it is. It becomes {@code failed} at once, and stops only its key. */
public class EventRejectedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** Takes the text for {@code last_error}. */
    public EventRejectedException(String message) {
        super(message);
    }

    /** Takes the text for {@code last_error}, and the cause. */
    public EventRejectedException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
