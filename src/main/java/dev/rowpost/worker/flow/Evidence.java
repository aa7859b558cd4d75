package dev.rowpost.worker.flow;

import dev.rowpost.api.Failure;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.queue.ErrorText;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whose fault a {@link Failure} is, from what happens to a queue's other keys.
 *
 * <ul>
 *   <li>An event that fails, and fails in the same way after another key got through, is at fault itself.
 *   <li>If many keys fail and none gets through, the sink has an outage.
 *   <li>If only a few have failed, the sink's guess decides.
 * </ul>
 *
 * <p>"After" is measured by counting failures: a request began after a failure if the count included it by then. A
 * success that was already under way when an outage began proves nothing.
 */
public final class Evidence {
    /** This many keys that fail in a row are an outage. */
    public static final int MANY_KEYS = 10;

    private static final int MAX_TOLERANCE = 1000;
    private static final int MAX_REMEMBERED = 20_000;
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
        /** The sink's. */
        SINK
    }

    /** One failure of an event. */
    public static final class Observation {
        private final Failure failure;
        private final long number;

        /** Null if this failure has confirmed that the event is at fault. */
        private final @Nullable Run run;

        /** Whether an earlier failure has shown that. */
        private final boolean blamedBefore;

        private Observation(Failure failure, long number, @Nullable Run run, boolean blamedBefore) {
            this.failure = failure;
            this.number = number;
            this.run = run;
            this.blamedBefore = blamedBefore;
        }

        public Failure failure() {
            return failure;
        }
    }

    /** The failures since a key last got through, leaving out those that have confirmed an event's fault. */
    private static final class Run {
        final Set<Long> keys = new HashSet<>();
        long firstNumber;
        boolean looksLikeOutage;
        String summary = "";
        Instant notBefore = Instant.MIN;
    }

    /** The kind of an event's last failure, as a hash, and the numbers of its first and last failure of that kind. */
    private record Remembered(int kind, long first, long last) {}

    private final Clock clock;
    private final int maxRemembered;
    private final Map<Long, Remembered> failedEvents = new LinkedHashMap<>();
    private volatile long failures;
    private long failuresBeforeSuccess;
    private Run run = new Run();

    /** The longest run since the tolerance was last raised. */
    private int longestRun;

    /** How many keys may fail in a row while events are known to be at fault, as in a flood of bad rows. */
    private int tolerance;

    private Instant lastConfirmed = Instant.MIN;

    /** A kind of failure that an event has just recovered from, so that failing twice in this way proves nothing. */
    private int doubtedKind;

    private Instant lastRecovery = Instant.MIN;

    public Evidence(Clock clock) {
        this(clock, MAX_REMEMBERED);
    }

    Evidence(Clock clock, int maxRemembered) {
        this.maxRemembered = maxRemembered;
        this.clock = clock;
    }

    /** The mark to take when a request begins, for {@link #recordSuccess}. */
    public long now() {
        return failures;
    }

    public synchronized void recordSuccess(ClaimedEvent event, long began) {
        failuresBeforeSuccess = Math.max(failuresBeforeSuccess, began);
        if (!run.keys.isEmpty() && began >= run.firstNumber) {
            run = new Run();
        }
        Remembered earlier = failedEvents.isEmpty() ? null : failedEvents.remove(event.id());
        if (earlier != null) {
            doubtedKind = earlier.kind();
            lastRecovery = clock.instant();
        }
    }

    public synchronized Observation recordFailure(ClaimedEvent event, Failure failure) {
        int kind = kindOf(failure.message());
        Remembered earlier = failedEvents.remove(event.id());
        boolean doubted = kind == doubtedKind && !Durations.hasPassed(DOUBT_LASTS, lastRecovery, clock);
        Remembered alike = earlier != null && earlier.kind() == kind ? earlier : null;
        // A parked event's row has the same facts, for other workers and for after a restart.
        String lastError = event.lastError();
        boolean rowIsAlike = event.wasTried() && lastError != null && kindOf(lastError) == kind;
        boolean successBetween =
                alike != null ? alike.last() <= failuresBeforeSuccess : rowIsAlike && event.attempts() == 0;
        boolean confirmed = successBetween && !doubted && !isOutage();
        boolean blamedBefore = !doubted && (rowIsAlike || (alike != null && alike.first() <= failuresBeforeSuccess));

        failures = failures + 1;
        remember(event, new Remembered(kind, alike != null ? alike.first() : failures, failures));
        if (confirmed) {
            tolerance = Math.min(MAX_TOLERANCE, Math.max(tolerance(), Math.max(MANY_KEYS, 2 * longestRun)));
            longestRun = 0;
            lastConfirmed = clock.instant();
        } else {
            extendRun(event, failure);
            run.looksLikeOutage |= !blamedBefore && failure.kind() == Failure.Kind.PROBABLY_OUTAGE;
        }
        return new Observation(failure, failures, confirmed ? null : run, blamedBefore);
    }

    /** A sample in which any key got through shows that the sink works, whatever failed after that key. */
    public synchronized void endRun() {
        run = new Run();
    }

    /** Ask once the claim's other answers are in. */
    public synchronized Blame blame(Observation observation) {
        Run itsRun = observation.run;
        if (itsRun == null) {
            return Blame.EVENT;
        }
        if (itsRun == run && isOutage()) {
            return Blame.SINK;
        }
        if (itsRun.keys.size() < MANY_KEYS
                && (observation.blamedBefore || observation.failure.kind() != Failure.Kind.PROBABLY_OUTAGE)) {
            return Blame.EVENT;
        }
        return failuresBeforeSuccess >= observation.number ? Blame.PROBABLY_EVENT : Blame.UNKNOWN;
    }

    /** Whether so many keys have failed in a row that a claim should send no more. */
    public synchronized boolean manyKeysFail() {
        return run.keys.size() >= MANY_KEYS && run.keys.size() >= tolerance();
    }

    /** The outage that the failures point to, if any. */
    public synchronized Optional<SinkUnavailableException> outage() {
        return isOutage()
                ? Optional.of(new SinkUnavailableException(run.summary, null, retryAfter()))
                : Optional.empty();
    }

    private boolean isOutage() {
        return manyKeysFail()
                || (run.looksLikeOutage && tolerance() == 0 && retryAfter().compareTo(MAX_WAIT_FOR_ONE_KEY) <= 0);
    }

    private Duration retryAfter() {
        return Durations.until(run.notBefore, clock);
    }

    private void remember(ClaimedEvent event, Remembered failure) {
        failedEvents.put(event.id(), failure);
        if (failedEvents.size() > maxRemembered) {
            failedEvents.remove(failedEvents.keySet().iterator().next());
        }
    }

    private void extendRun(ClaimedEvent event, Failure failure) {
        if (run.keys.isEmpty()) {
            run.firstNumber = failures;
        }
        if (!manyKeysFail()) {
            run.keys.add(event.keyHash());
        }
        longestRun = Math.max(longestRun, run.keys.size());

        run.summary = failure.summary();
        run.notBefore = clock.instant().plus(Durations.max(retryAfter(), failure.retryAfter()));
    }

    private int tolerance() {
        return tolerance == 0 || Durations.hasPassed(TOLERANCE_LASTS, lastConfirmed, clock) ? 0 : tolerance;
    }

    private static int kindOf(String message) {
        return ErrorText.clean(message).split(": ", 2)[0].hashCode();
    }
}
