package dev.rowpost.batch;

import java.time.Duration;

/**
 * An event didn't go through, and the sink can't tell whose fault that is. A gateway answers 502 to the one event that
 * crashes its function, and a receiver answers 400 to every event when the secret is wrong. So the worker compares the
 * failure with what happens to other keys.
 */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** What the failure usually means. It decides when there is no other key to compare with. */
    public enum Guess {
        OUTAGE,
        RETRY,
        REJECTED
    }

    private final Guess guess;
    private final String summary;
    private final Duration retryAfter;

    /**
     * Describes a failure.
     *
     * @param message for {@code last_error}: the {@linkplain #kindOf kind}, then any details, which may hold row data
     * @param summary for the log and {@code problems}, so with no row data and no secret
     * @param retryAfter how long the destination asked to be left alone, or zero
     */
    public Failure(Guess guess, String message, String summary, Duration retryAfter) {
        super(message, null, false, false);
        this.guess = guess;
        this.summary = summary;
        this.retryAfter = retryAfter;
    }

    /** For a message that holds no row data and no secret. */
    public Failure(Guess guess, String message) {
        this(guess, message, message, Duration.ZERO);
    }

    /** A message up to its first colon, such as {@code HTTP 502}. Failures of one kind count as the same failure. */
    public static String kindOf(String message) {
        int colon = message.indexOf(": ");
        return colon < 0 ? message : message.substring(0, colon);
    }

    public Guess guess() {
        return guess;
    }

    public String message() {
        return String.valueOf(getMessage());
    }

    public String summary() {
        return summary;
    }

    public Duration retryAfter() {
        return retryAfter;
    }
}
