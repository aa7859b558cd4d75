package dev.rowpost.sink.http;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Failure;
import java.time.Duration;
import java.util.Optional;

/** The time that one delivery's requests may take: the sink's timeout, or less when the claim's deadline is nearer. */
public final class RequestTimeouts {
    private final Batch batch;
    private final Duration timeout;
    private final Duration nearlyAll;

    public RequestTimeouts(Batch batch, Duration timeout) {
        this.batch = batch;
        this.timeout = timeout;
        nearlyAll = batch.timeLeft().multipliedBy(9).dividedBy(10);
    }

    /** For a request that starts now. */
    public Duration limit() {
        Duration left = batch.timeLeft();
        return left.compareTo(timeout) < 0 ? left : timeout;
    }

    /**
     * The failure of a request that timed out at this limit, or empty if it only started too late in the claim. A
     * request that had nearly the whole claim counts as failed, or its event would block its lane for ever.
     */
    public Optional<Failure> overrun(Duration limit, HttpEndpoint endpoint) {
        String message = endpoint + " didn't answer within " + limit.toMillis() + "ms";
        if (limit.equals(timeout)) {
            return Optional.of(Failure.of(Failure.Kind.RETRY, "no answer within " + timeout.toMillis() + "ms")
                    .withMessage(message)
                    .withAdvice("Find out why the receiver is slow, or raise the sink's timeout"));
        }
        return limit.compareTo(nearlyAll) < 0
                ? Optional.empty()
                : Optional.of(Failure.of(Failure.Kind.RETRY, "no answer within claim_timeout")
                        .withMessage(message + ", which is all that claim_timeout leaves")
                        .withAdvice("Find out why the receiver is slow, or raise claim_timeout"));
    }

    /** For a request that reached the server, and then ended for another reason than a timeout. */
    public static Failure brokenConnection(String message) {
        return Failure.of(Failure.Kind.RETRY, "a broken connection")
                .withMessage(message)
                .withAdvice("Look in the receiver's log");
    }
}
