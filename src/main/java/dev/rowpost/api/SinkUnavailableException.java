package dev.rowpost.api;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The destination can't take anything now. Events wait and spend no attempts. The message is shown in
 * {@code rowpost.problems}, so it must hold no row data and no secret.
 */
public class SinkUnavailableException extends FailureException {
    private static final long serialVersionUID = 1L;

    /** Takes the cause in words. */
    public SinkUnavailableException(String message) {
        this(message, null);
    }

    /** Takes the cause in words, and as an exception. */
    public SinkUnavailableException(String message, @Nullable Throwable cause) {
        this(message, cause, Duration.ZERO);
    }

    /** Also takes how long the destination asked to be left alone. */
    public SinkUnavailableException(String message, @Nullable Throwable cause, Duration retryAfter) {
        super(Failure.of(Failure.Kind.OUTAGE, String.valueOf(message)).withRetryAfter(retryAfter), cause);
    }

    /** Takes a failure with advice or a fix. Its kind becomes {@code OUTAGE}. */
    public SinkUnavailableException(Failure failure) {
        this(failure, null);
    }

    /** Also takes the exception behind the failure. */
    public SinkUnavailableException(Failure failure, @Nullable Throwable cause) {
        super(failure.withKind(Failure.Kind.OUTAGE), cause);
    }

    /** The least time until the next try, or zero. */
    public Duration retryAfter() {
        return failure().retryAfter();
    }
}
