package dev.rowpost.queue;

import static org.jooq.impl.DSL.name;

import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Why an event is parked. Its row has {@link #status()}, which users see, and {@link #reason()}. The parked table's CHECK
 * lists the same pairs. A claim reads a parked event where it is, once its {@code next_attempt_at} has come.
 */
public enum State {
    /** No earlier event of its key is in its way any more, or an operator has requeued it. */
    RELEASED("pending"),
    /** A copy may already have a later event of its row, so this one must not be sent. */
    COVERED("pending"),
    /** A replay has copied it from history, and its turn hasn't come. */
    REPLAY("pending"),
    /** Its request has outlasted its claim. If the worker dies, it is sent again when the lease ends. */
    SLOW_REQUEST("leased"),
    /** A consumer has it from {@code receive}. */
    RECEIVED("leased"),
    /** That consumer has called {@code ack} while its lane was locked. It goes to history once the lane is free. */
    ACKNOWLEDGED("leased"),
    /** It has failed by its own fault, and spent an attempt. */
    ERROR("retrying"),
    /** A consumer didn't answer before its lease ended, which has spent an attempt. */
    LEASE_ENDED("retrying"),
    /** It has failed while other keys got through. If it fails in the same way again, the fault is its own. */
    SUSPECTED("retrying"),
    /** It has failed, and no other key has shown yet whose fault that is. */
    UNDECIDED("retrying"),
    /** It needs another key's event first, such as its parent row's. */
    MISSING_ROW("retrying"),
    /** Its route has an outage. It has no time of its own, unless it is the route's probe. */
    ROUTE_DOWN("retrying"),
    /** The sink had no room for it. If it has a route, it waits as for {@link #ROUTE_DOWN}. */
    SINK_BUSY("retrying"),
    REJECTED("failed"),
    ATTEMPTS_SPENT("failed"),
    /** Its route's endpoint is disabled, so it wasn't sent. */
    ENDPOINT_DISABLED("failed"),
    /** It waits for an earlier event of its key. */
    BEHIND_KEY("held");

    private static final Map<String, State> BY_REASON =
            Stream.of(values()).collect(Collectors.toUnmodifiableMap(State::reason, state -> state));

    private final String status;

    State(String status) {
        this.status = status;
    }

    static State ofReason(String reason) {
        return Objects.requireNonNull(BY_REASON.get(reason), reason);
    }

    public String status() {
        return status;
    }

    public String reason() {
        return name().toLowerCase(Locale.ROOT);
    }
}
