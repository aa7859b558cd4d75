package dev.rowpost.sink.http;

import dev.rowpost.api.Batch;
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
     * The error for a request that timed out at this limit, or empty if it only started too late in the claim. A
     * request that had nearly the whole claim counts as failed, or its event would block its lane for ever.
     */
    public Optional<String> overrun(Duration limit) {
        String problem = "didn't answer within " + limit.toMillis() + "ms";
        if (limit.equals(timeout)) {
            return Optional.of(problem);
        }
        return limit.compareTo(nearlyAll) < 0
                ? Optional.empty()
                : Optional.of(problem + ", which is all that claim_timeout leaves");
    }
}
