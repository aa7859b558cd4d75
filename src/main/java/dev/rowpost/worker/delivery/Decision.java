package dev.rowpost.worker.delivery;

import dev.rowpost.api.Failure;
import dev.rowpost.queue.Mark;
import dev.rowpost.queue.Marks;
import dev.rowpost.queue.Marks.Action;
import dev.rowpost.queue.ParkedKeys;
import dev.rowpost.queue.State;
import dev.rowpost.worker.flow.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides what becomes of each event of a claim. {@link #decide} is a pure function: it reads no clock and no database,
 * and changes none of its arguments.
 */
public final class Decision {
    private static final int FAILURES_PER_SECOND_OF_DELAY = 20;
    private static final int MAX_SECONDS_TO_SECOND_TRY = 10;
    private static final Failure DISABLED =
            Failure.of(Failure.Kind.REJECTED, "a disabled endpoint").withMessage("its endpoint is disabled");

    /**
     * What the decision depends on, besides the claim.
     *
     * @param forCopy whether the sink keeps only the latest row of each key
     * @param retry how often and when a failed event is tried again
     * @param rowWaitIsFree whether an event that waits for another row spends no attempt
     * @param leastRowDelay the shortest delay for such an event
     * @param holdBacklogs whether to hold the keys that have a long backlog, so that a slow sink gets to other keys
     */
    public record Rules(
            boolean forCopy, RetryPolicy retry, boolean rowWaitIsFree, Duration leastRowDelay, boolean holdBacklogs) {}

    private final ParkedKeys parked;
    private final Rules rules;
    private final Marks marks = new Marks();

    /** The hashes of the keys that have an event in this claim which didn't go through. */
    private final Set<Long> stoppedKeys = new HashSet<>();

    /**
     * The hashes of the keys that have an event which gets no mark, because it wasn't sent. No later event of such a key
     * is parked, since a key's parked events must be older than its pending ones.
     */
    private final Set<Long> unmarkedKeys = new HashSet<>();

    /**
     * When to try an event again if it isn't known yet whose fault its failure was. The delay grows with the claim's
     * failures, so that the retries leave room for other keys.
     */
    private final Duration secondTryDelay;

    private Decision(ParkedKeys parked, Rules rules, long failures) {
        this.parked = parked;
        this.rules = rules;
        secondTryDelay =
                Duration.ofSeconds(Math.min(MAX_SECONDS_TO_SECOND_TRY, 1 + failures / FAILURES_PER_SECOND_OF_DELAY));
    }

    /** Takes the events in id order. */
    public static Marks decide(List<Delivery> deliveries, ParkedKeys parked, Rules rules) {
        long failures = deliveries.stream()
                .filter(one -> one.answer instanceof Answer.Failed)
                .count();
        Decision decision = new Decision(parked, rules, failures);
        if (rules.forCopy()) {
            new CopyDecision(decision, parked, decision.marks).decide(deliveries);
        } else {
            deliveries.forEach(decision::decideForStream);
        }
        return decision.marks;
    }

    /**
     * For {@code STREAM} and {@code LOG} sinks. They get every event in order, so an event is held if an earlier one of its
     * key didn't go through.
     */
    private void decideForStream(Delivery delivery) {
        List<ParkedKeys.First> othersOfKey = parked.of(delivery.event);
        if (!unmarkedKeys.isEmpty() && unmarkedKeys.contains(delivery.key()) && !delivery.wentThrough()) {
            return;
        } else if (delivery.answer != null) {
            markByAnswer(delivery, delivery.answer);
            if (!delivery.wentThrough()) {
                stoppedKeys.add(delivery.key());
            } else if (!othersOfKey.isEmpty()) {
                change(delivery, Action.RELEASE);
            }
        } else if (parked.hasEarlier(delivery.event) || stoppedKeys.contains(delivery.key())) {
            park(delivery, State.BEHIND_KEY, null, null);
            State first = othersOfKey.isEmpty()
                    ? State.BEHIND_KEY
                    : othersOfKey.get(0).state();
            // The earlier events may need a release: a replay that this live event now waits for, events that were
            // covered when the queue had a copy sink, or a replay that has waited for this event's slow request.
            if (first == State.REPLAY || first == State.COVERED || delivery.event.is(State.SLOW_REQUEST)) {
                change(delivery, Action.HOLD_COVERED, Action.RELEASE);
            }
        } else {
            unmarkedKeys.add(delivery.key());
        }
        if (rules.holdBacklogs()) {
            change(delivery, Action.HOLD_BACKLOG);
        }
    }

    void markByAnswer(Delivery delivery, Answer answer) {
        if (delivery.route != null && delivery.wentThrough()) {
            marks.routes().put(delivery.event.id(), delivery.route);
        }
        if (answer instanceof Answer.Delivered) {
            marks.add(new Mark.Processed(delivery.event));
        } else if (answer instanceof Answer.Skipped) {
            marks.add(new Mark.Skipped(delivery.event));
        } else if (answer instanceof Answer.Disabled) {
            park(delivery, State.ENDPOINT_DISABLED, DISABLED, null);
        } else if (answer instanceof Answer.Running running) {
            park(delivery, State.SLOW_REQUEST, null, running.lease());
        } else if (answer instanceof Answer.PutOff putOff) {
            park(delivery, State.SINK_BUSY, putOff.why(), putOff.delay());
        } else if (answer instanceof Answer.Failed failed) {
            Failure failure = failed.failure();
            Duration delay = Durations.max(secondTryDelay, failure.retryAfter());
            State unproven = delivery.event.is(State.SUSPECTED) ? State.SUSPECTED : State.UNDECIDED;
            switch (failed.blame()) {
                case EVENT -> retryOrFail(delivery, failure);
                case PROBABLY_EVENT -> park(delivery, State.SUSPECTED, failure, delay);
                case UNKNOWN -> park(delivery, unproven, failure, delay);
                case ROUTE -> park(delivery, State.ROUTE_DOWN, failure, failure.retryAfter());
                case SINK -> park(delivery, unproven, failure, Duration.ZERO); // The breaker decides when.
            }
        }
    }

    /** For a failure that is the event's own fault. Only this spends an attempt. */
    private void retryOrFail(Delivery delivery, Failure failure) {
        boolean awaitsRow = failure.kind() == Failure.Kind.AWAITS_ROW;
        // The row that it needs may be in the same claim, so its first wait is short and spends no attempt.
        boolean firstWait = awaitsRow && !delivery.event.is(State.MISSING_ROW);
        int most = rules.retry().maxAttempts();
        int attempts = firstWait || (awaitsRow && rules.rowWaitIsFree())
                ? Math.min(delivery.event.attempts(), most - 1)
                : delivery.event.attempts() + 1;
        State state = awaitsRow ? State.MISSING_ROW : State.ERROR;
        Duration delay = null;
        if (failure.kind() == Failure.Kind.REJECTED || failure.kind() == Failure.Kind.PROBABLY_REJECTED) {
            state = State.REJECTED;
        } else if (attempts >= most) {
            state = State.ATTEMPTS_SPENT;
        } else {
            delay = Durations.max(
                    firstWait ? Duration.ZERO : rules.retry().delayAfter(attempts, delivery.event.id()),
                    awaitsRow ? rules.leastRowDelay() : failure.retryAfter());
        }
        marks.add(new Mark.Parked(delivery.event, state, attempts, failure, delivery.route, delay));
    }

    /** Parks the event, and spends no attempt. */
    void park(Delivery delivery, State state, @Nullable Failure failure, @Nullable Duration delay) {
        marks.add(new Mark.Parked(delivery.event, state, delivery.event.attempts(), failure, delivery.route, delay));
    }

    /** Asks for these actions on the other events of this event's key. */
    void change(Delivery delivery, Action... actions) {
        for (Action action : actions) {
            marks.keyChanges()
                    .computeIfAbsent(action, first -> new ArrayList<>())
                    .add(delivery.event);
        }
    }
}
