package dev.rowpost.api;

import java.io.Serializable;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Why an event didn't go through, and what to do about it. Only the message may hold row data.
 *
 * @param kind whose fault it is, as far as the sink knows
 * @param cause a short phrase with no row data, route or secret, which completes "3 events have failed with ...". Equal
 *     causes count as the same failure, and {@code rowpost.problems} groups events by it.
 * @param message the details for {@code last_error}, which the worker shortens and cleans
 * @param advice what a person should do, as a sentence with no full stop, or empty
 * @param fix SQL to run in the target in place of following the advice, with no final semicolon
 * @param retryAfter how long the destination asked to be left alone, or zero
 */
public record Failure(
        Kind kind,
        String cause,
        String message,
        String advice,
        @Nullable String fix,
        Duration retryAfter) implements Serializable {
    /**
     * A sink often can't tell whose fault a failure is. A gateway answers 502 to the one event that crashes its
     * function, and a receiver answers 400 to every event when the secret is wrong. So for the three uncertain kinds the
     * worker looks at what happens to other keys, and the kind decides only when there is no other key.
     */
    public enum Kind {
        /** The destination will never take the event as it is. It fails at once. */
        REJECTED,
        /** The event needs another key's event to arrive first, such as its parent row's. */
        AWAITS_ROW,
        /** Uncertain. If the event is at fault, it fails at once. */
        PROBABLY_REJECTED,
        /** Uncertain. If the event is at fault, it is retried until its attempts are spent. */
        RETRY,
        /** Uncertain. It is an outage unless other keys get through, and then as {@link #RETRY}. */
        PROBABLY_OUTAGE,
        /** The destination can't take anything now. Events wait and spend no attempts. */
        OUTAGE
    }

    /** Refuses a null in any part but the fix. */
    public Failure {
        Objects.requireNonNull(kind, "kind");
        Objects.requireNonNull(cause, "cause");
        Objects.requireNonNull(message, "message");
        Objects.requireNonNull(advice, "advice");
        Objects.requireNonNull(retryAfter, "retryAfter");
    }

    /** A failure whose message is its cause, with no advice. */
    public static Failure of(Kind kind, String cause) {
        return new Failure(kind, cause, cause, "", null, Duration.ZERO);
    }

    /** The failure in an outcome that isn't {@code DELIVERED}. Its message may hold row data, so the cause is fixed. */
    public static Failure of(Outcome outcome) {
        Kind kind = switch (outcome.kind()) {
            case DELIVERED -> throw new IllegalArgumentException("a delivered event has no failure");
            case RETRY -> Kind.RETRY;
            case AWAITS_ROW -> Kind.AWAITS_ROW;
            case REJECTED -> Kind.REJECTED;
        };
        return of(kind, "an error that may quote the row")
                .withMessage(Objects.requireNonNullElse(
                        outcome.message(), kind.name().toLowerCase(Locale.ROOT)))
                .withAdvice("Read last_error in rowpost.events");
    }

    /** A {@link FailureException}'s own failure. Any other exception is a {@code RETRY}, with its class as the cause. */
    public static Failure of(Throwable error) {
        return error instanceof FailureException known
                ? known.failure()
                : of(Kind.RETRY, error.getClass().getName())
                        .withMessage(error.toString())
                        .withAdvice("Find its stack trace in the worker's log");
    }

    /** The same failure, as another kind. */
    public Failure withKind(Kind kind) {
        return new Failure(kind, cause, message, advice, fix, retryAfter);
    }

    /** The same failure, with this text for {@code last_error}. */
    public Failure withMessage(String message) {
        return new Failure(kind, cause, message, advice, fix, retryAfter);
    }

    /** The same failure, with this advice. */
    public Failure withAdvice(String advice) {
        return new Failure(kind, cause, message, advice, fix, retryAfter);
    }

    /** The same failure, with this statement to run in the target. */
    public Failure withFix(@Nullable String fix) {
        return new Failure(kind, cause, message, advice, fix, retryAfter);
    }

    /** The same failure, with this least time until the next try. */
    public Failure withRetryAfter(Duration retryAfter) {
        return new Failure(kind, cause, message, advice, fix, retryAfter);
    }

    /** The cause, the advice and the fix in one line. It has no row data, so it may be logged. */
    public String summary() {
        return cause
                + (advice.isEmpty() ? "" : "; " + Character.toLowerCase(advice.charAt(0)) + advice.substring(1))
                + (fix == null ? "" : (advice.isEmpty() ? ";" : ", or") + " run there: " + fix);
    }
}
