package dev.rowpost.worker.flow;

import dev.rowpost.api.Failure;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.queue.ErrorText;
import dev.rowpost.queue.State;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whose fault a failure is, from what happens to the other keys of a queue, or of one route.
 *
 * <ul>
 *   <li>An event that fails, and fails with the same cause after another key got through, is at fault itself.
 *   <li>If many keys fail and none gets through, the destination has an outage.
 *   <li>If only a few have failed, the kind {@code PROBABLY_OUTAGE} blames the destination, and any other the event.
 * </ul>
 *
 * <p>"After" is measured by numbering the failures: a request began after those that had a number by then. A success
 * that was already under way when an outage began proves nothing.
 */
public final class Evidence {
    /** This many keys that fail in a row are an outage. A route that is down counts as one key of its queue. */
    public static final int MANY_KEYS = 10;

    private static final AtomicLong FAILURES = new AtomicLong();
    private static final int MAX_TOLERANCE = 1000;
    private static final Duration TOLERANCE_LASTS = Duration.ofMinutes(1);
    private static final Duration DOUBT_LASTS = Duration.ofSeconds(10);

    /** A longer wait would keep other keys from showing that the sink works, so one key can't ask for it. */
    private static final Duration MAX_WAIT_FOR_ONE_KEY = Duration.ofSeconds(5);

    /** Whose fault a failure is. */
    public enum Blame {
        /** The event's: it spends an attempt, or fails. */
        EVENT,
        /** Probably the event's, because another key has got through since. Failing again will confirm it. */
        PROBABLY_EVENT,
        /** It is too early to say. */
        UNKNOWN,
        ROUTE,
        SINK
    }

    /** The failures since a key last got through, leaving out those that have confirmed an event's fault. */
    private static final class Run {
        /** The hashes of the keys, and the routes that are down. Each has its route, if it has one. */
        final Map<Object, @Nullable String> keys = new HashMap<>();

        long firstNumber;
        boolean looksLikeOutage;

        @Nullable
        Failure last;

        Instant notBefore = Instant.MIN;
    }

    /**
     * An event's last failure.
     *
     * @param first the number of its first failure with this cause
     * @param run null if this failure has confirmed that the event is at fault
     * @param isItsOwnIfFew whether to blame the event if only a few keys fail
     */
    private record Failed(
            int cause, long first, long number, @Nullable Run run, boolean isItsOwnIfFew) {}

    private final Clock clock;
    private final int maxRemembered;
    private final Map<Long, Failed> failedEvents = new LinkedHashMap<>();
    private boolean anySuccess;
    private long lastNumberBeforeSuccess;
    private Run run = new Run();

    /** The longest run since the tolerance was last raised. */
    private int longestRun;

    /** How many keys may fail in a row while events are known to be at fault, as in a flood of bad rows. */
    private int tolerance;

    private Instant lastConfirmed = Instant.MIN;

    /** A cause that an event has just recovered from, so that failing twice with it proves nothing. */
    private int doubtedCause;

    private Instant lastRecovery = Instant.MIN;

    Evidence(Clock clock, int maxRemembered) {
        this.clock = clock;
        this.maxRemembered = maxRemembered;
    }

    /** The number to take when a request begins, for {@link #recordSuccess}. */
    public static long now() {
        return FAILURES.get();
    }

    synchronized void recordSuccess(ClaimedEvent event, long began) {
        anySuccess = true;
        lastNumberBeforeSuccess = Math.max(lastNumberBeforeSuccess, began);
        if (!run.keys.isEmpty() && began >= run.firstNumber) {
            run = new Run();
        }
        Failed earlier = failedEvents.isEmpty() ? null : failedEvents.remove(event.id());
        if (earlier != null) {
            doubtedCause = earlier.cause();
            lastRecovery = clock.instant();
        }
    }

    synchronized void recordFailure(ClaimedEvent event, Failure failure, @Nullable String route) {
        String text = ErrorText.clean(failure.cause());
        int cause = text.hashCode();
        long number = FAILURES.incrementAndGet();
        Failed earlier = failedEvents.remove(event.id());
        Failed alike = earlier != null && earlier.cause() == cause ? earlier : null;
        // All down to blamedBefore is false at a first failure. A parked row has the same facts as this worker's
        // memory.
        boolean rowIsAlike =
                event.parked() != null && text.equals(event.parked().cause());
        boolean suspected = rowIsAlike && event.is(State.SUSPECTED);
        boolean doubted = cause == doubtedCause && !Durations.hasPassed(DOUBT_LASTS, lastRecovery, clock);
        boolean confirmed =
                !doubted && !isOutage() && (alike != null ? alike.number() <= lastNumberBeforeSuccess : suspected);
        boolean blamedBefore = !doubted
                && (suspected
                        || (rowIsAlike && event.attempts() > 0)
                        || (alike != null && alike.first() <= lastNumberBeforeSuccess));
        boolean isItsOwnIfFew = blamedBefore || failure.kind() != Failure.Kind.PROBABLY_OUTAGE;
        failedEvents.put(
                event.id(),
                new Failed(
                        cause, alike != null ? alike.first() : number, number, confirmed ? null : run, isItsOwnIfFew));
        if (failedEvents.size() > maxRemembered) {
            failedEvents.remove(failedEvents.keySet().iterator().next());
        }
        if (confirmed) {
            tolerance = Math.min(MAX_TOLERANCE, Math.max(tolerance(), Math.max(MANY_KEYS, 2 * longestRun)));
            longestRun = 0;
            lastConfirmed = clock.instant();
            return;
        }
        run.firstNumber = run.keys.isEmpty() ? number : run.firstNumber;
        if (run.keys.size() < Math.max(MANY_KEYS, tolerance())) {
            run.keys.put(event.keyHash(), route);
        }
        longestRun = Math.max(longestRun, run.keys.size());
        run.looksLikeOutage |= !isItsOwnIfFew;
        run.last = failure;
        run.notBefore = clock.instant().plus(Durations.max(retryAfter(), failure.retryAfter()));
    }

    /** The route's own outage explains its keys' failures, so they count as one. */
    synchronized void recordRouteDown(String route) {
        if (run.keys.values().removeIf(route::equals)) {
            run.keys.put(route, route);
        }
    }

    /** A sample in which any key got through shows that the sink works, whatever failed after that key. */
    public synchronized void endRun() {
        run = new Run();
    }

    /** For the event's last failure. Ask once the claim's other answers are in. */
    synchronized Blame blame(ClaimedEvent event) {
        Failed failed = failedEvents.get(event.id());
        if (failed == null) {
            return isOutage() ? Blame.SINK : Blame.UNKNOWN;
        } else if (failed.run() == null) {
            return Blame.EVENT; // It is confirmed.
        } else if ((failed.run() == run && isOutage()) || (event.is(State.ROUTE_DOWN) && !anySuccess)) {
            return Blame.SINK;
        } else if (failed.run().keys.size() < MANY_KEYS && failed.isItsOwnIfFew()) {
            return Blame.EVENT;
        }
        return lastNumberBeforeSuccess >= failed.number() ? Blame.PROBABLY_EVENT : Blame.UNKNOWN;
    }

    /** Whether so many keys have failed in a row that no more should be sent. */
    public synchronized boolean manyKeysFail() {
        return run.keys.size() >= Math.max(MANY_KEYS, tolerance());
    }

    /** The outage that the failures point to, if any. */
    public synchronized Optional<Failure> outage() {
        return Optional.ofNullable(isOutage() ? run.last : null).map(last -> last.withRetryAfter(retryAfter()));
    }

    private boolean isOutage() {
        return manyKeysFail()
                || (run.looksLikeOutage && tolerance() == 0 && retryAfter().compareTo(MAX_WAIT_FOR_ONE_KEY) <= 0);
    }

    private Duration retryAfter() {
        return Durations.until(run.notBefore, clock);
    }

    private int tolerance() {
        return tolerance == 0 || Durations.hasPassed(TOLERANCE_LASTS, lastConfirmed, clock) ? 0 : tolerance;
    }
}
