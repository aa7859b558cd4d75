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
 * <p>A success proves nothing about a failure if its request was already under way. So each failure gets the next number,
 * and each request notes the latest number when it begins. Its success counts only for the failures up to that number.
 *
 * <p>Read {@link #blame} first. {@link #recordFailure} and {@link #recordSuccess} collect what it needs.
 */
public final class Evidence {
    /** This many keys that fail in a row are an outage. A route that is down counts as one key of its queue. */
    public static final int MANY_KEYS = 10;

    private static final AtomicLong FAILURES = new AtomicLong();
    private static final int MAX_TOLERANCE = 1000;
    private static final Duration TOLERANCE_LASTS = Duration.ofMinutes(1);
    private static final Duration DOUBT_LASTS = Duration.ofSeconds(10);

    /** If a few keys get a longer Retry-After, that is no outage: the pause would keep other keys from showing that the sink works. */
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
    private static final class Streak {
        /** Maps each failed key's hash to its route, if any. A route that is down has one entry in place of its keys'. */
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
     * @param cause the hash of its cause
     * @param first the number of its first failure with this cause
     * @param streak null if this failure has confirmed that the event is at fault
     * @param blameIfFewFail whether to blame the event if only a few keys fail
     */
    private record Failed(
            int cause, long first, long number, @Nullable Streak streak, boolean blameIfFewFail) {}

    private final Clock clock;
    private final int maxRemembered;
    private final Map<Long, Failed> failedEvents = new LinkedHashMap<>();
    private boolean anySuccess;
    private long lastNumberBeforeSuccess;
    private Streak streak = new Streak();

    /** The longest streak since the tolerance was last raised. */
    private int longestStreak;

    /** How many keys may fail in a row while events are known to be at fault, as in a flood of bad rows. */
    private int tolerance;

    private Instant lastConfirmed = Instant.MIN;

    /** The hash of a cause that an event has just recovered from. It may be temporary, so failing twice with it proves nothing. */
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

    /** Whose fault the event's last failure was. Ask once the claim's other answers are in. */
    synchronized Blame blame(ClaimedEvent event) {
        Failed failed = failedEvents.get(event.id());
        if (failed == null) {
            return isOutage() ? Blame.SINK : Blame.UNKNOWN;
        } else if (failed.streak() == null) {
            return Blame.EVENT; // It failed again after another key got through.
        } else if ((failed.streak() == streak && isOutage()) || (event.is(State.ROUTE_DOWN) && !anySuccess)) {
            return Blame.SINK;
        } else if (failed.streak().keys.size() < MANY_KEYS && failed.blameIfFewFail()) {
            return Blame.EVENT;
        }
        return lastNumberBeforeSuccess >= failed.number() ? Blame.PROBABLY_EVENT : Blame.UNKNOWN;
    }

    synchronized void recordSuccess(ClaimedEvent event, long began) {
        anySuccess = true;
        lastNumberBeforeSuccess = Math.max(lastNumberBeforeSuccess, began);
        if (!streak.keys.isEmpty() && began >= streak.firstNumber) {
            streak = new Streak();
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
        Failed sameCause = earlier != null && earlier.cause() == cause ? earlier : null;
        // At an event's first failure, confirmed and blamedBefore are false. An earlier failure is known from this
        // worker's memory, or from the parked row, which another worker may have written.
        boolean parkedWithSameCause =
                event.parked() != null && text.equals(event.parked().cause());
        boolean suspected = parkedWithSameCause && event.is(State.SUSPECTED);
        boolean doubted = cause == doubtedCause && !Durations.hasPassed(DOUBT_LASTS, lastRecovery, clock);
        boolean confirmed = !doubted
                && !isOutage()
                && (sameCause != null ? sameCause.number() <= lastNumberBeforeSuccess : suspected);
        boolean blamedBefore = !doubted
                && (suspected
                        || (parkedWithSameCause && event.attempts() > 0)
                        || (sameCause != null && sameCause.first() <= lastNumberBeforeSuccess));
        boolean blameIfFewFail = blamedBefore || failure.kind() != Failure.Kind.PROBABLY_OUTAGE;
        failedEvents.put(
                event.id(),
                new Failed(
                        cause,
                        sameCause != null ? sameCause.first() : number,
                        number,
                        confirmed ? null : streak,
                        blameIfFewFail));
        if (failedEvents.size() > maxRemembered) {
            failedEvents.remove(failedEvents.keySet().iterator().next());
        }
        if (confirmed) {
            raiseTolerance();
        } else {
            extendStreak(event, failure, route, number, blameIfFewFail);
        }
    }

    /** An event has proved to be at fault. Others may be too, so for a while it takes a longer streak to show an outage. */
    private void raiseTolerance() {
        tolerance = Math.min(MAX_TOLERANCE, Math.max(tolerance(), Math.max(MANY_KEYS, 2 * longestStreak)));
        longestStreak = 0;
        lastConfirmed = clock.instant();
    }

    private void extendStreak(
            ClaimedEvent event, Failure failure, @Nullable String route, long number, boolean blameIfFewFail) {
        streak.firstNumber = streak.keys.isEmpty() ? number : streak.firstNumber;
        if (streak.keys.size() < Math.max(MANY_KEYS, tolerance())) {
            streak.keys.put(event.keyHash(), route);
        }
        longestStreak = Math.max(longestStreak, streak.keys.size());
        streak.looksLikeOutage |= !blameIfFewFail;
        streak.last = failure;
        streak.notBefore = clock.instant().plus(Durations.max(retryAfter(), failure.retryAfter()));
    }

    /** The route's own outage explains its keys' failures, so they count as one. */
    synchronized void recordRouteDown(String route) {
        if (streak.keys.values().removeIf(route::equals)) {
            streak.keys.put(route, route);
        }
    }

    /** A sample in which any key got through shows that the sink works, whatever failed after that key. */
    public synchronized void endStreak() {
        streak = new Streak();
    }

    /** Whether so many keys have failed in a row that no more should be sent. */
    public synchronized boolean manyKeysFail() {
        return streak.keys.size() >= Math.max(MANY_KEYS, tolerance());
    }

    /** The outage that the failures point to, if any. */
    public synchronized Optional<Failure> outage() {
        return Optional.ofNullable(isOutage() ? streak.last : null).map(last -> last.withRetryAfter(retryAfter()));
    }

    private boolean isOutage() {
        return manyKeysFail()
                || (streak.looksLikeOutage && tolerance() == 0 && retryAfter().compareTo(MAX_WAIT_FOR_ONE_KEY) <= 0);
    }

    private Duration retryAfter() {
        return Durations.until(streak.notBefore, clock);
    }

    private int tolerance() {
        return tolerance == 0 || Durations.hasPassed(TOLERANCE_LASTS, lastConfirmed, clock) ? 0 : tolerance;
    }
}
