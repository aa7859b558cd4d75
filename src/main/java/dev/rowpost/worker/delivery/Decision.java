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
     * @param leastRowDelay how long such an event waits at least
     * @param holdBacklogs whether the sink is so slow that a key with a long backlog keeps the others of its lane waiting
     */
    public record Rules(
            boolean forCopy, RetryPolicy retry, boolean rowWaitIsFree, Duration leastRowDelay, boolean holdBacklogs) {}

    private final ParkedKeys parked;
    private final Rules rules;
    private final Marks marks = new Marks();

    /** The hashes of the keys that have an event in this claim which didn't go through. */
    private final Set<Long> stoppedKeys = new HashSet<>();

    /** Those that have an event which stays as it is. A key's parked events must be older than its pending ones, so none after it is parked. */
    private final Set<Long> waitingKeys = new HashSet<>();

    /** Until the try that shows whose fault a failure is. It grows with the failures, so that they leave room for other keys. */
    private final Duration secondTry;

    private Decision(ParkedKeys parked, Rules rules, long failures) {
        this.parked = parked;
        this.rules = rules;
        secondTry =
                Duration.ofSeconds(Math.min(MAX_SECONDS_TO_SECOND_TRY, 1 + failures / FAILURES_PER_SECOND_OF_DELAY));
    }

    /** Takes the events by rising id. */
    public static Marks decide(List<Delivery> deliveries, ParkedKeys parked, Rules rules) {
        long failures = deliveries.stream()
                .filter(one -> one.answer instanceof Answer.Failed)
                .count();
        Decision decision = new Decision(parked, rules, failures);
        if (rules.forCopy()) {
            deliveries.stream().filter(one -> one.event.isReplay()).forEach(decision::skipForCopy);
            RowEvents.of(deliveries).forEach(decision::decideForCopy);
        } else {
            deliveries.forEach(decision::decideForStream);
        }
        return decision.marks;
    }

    /** A stream sink gets every event in order, so an event behind one that didn't go through is held. */
    private void decideForStream(Delivery delivery) {
        List<ParkedKeys.First> othersOfKey = parked.of(delivery.event);
        if (!waitingKeys.isEmpty() && waitingKeys.contains(delivery.key()) && !delivery.wentThrough()) {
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
            // A key that has a live event is replayed next. Covered events are from before the queue had this sink.
            if (first == State.REPLAY || first == State.COVERED || delivery.event.is(State.SLOW_REQUEST)) {
                change(delivery, Action.HOLD_COVERED, Action.RELEASE);
            }
        } else {
            waitingKeys.add(delivery.key());
        }
        if (rules.holdBacklogs()) {
            change(delivery, Action.HOLD_BACKLOG);
        }
    }

    /** The copy has had this event, and may have had a newer one since. */
    private void skipForCopy(Delivery replay) {
        marks.add(new Mark.Skipped(replay.event));
        if (!parked.of(replay.event).isEmpty()) {
            change(replay, Action.RELEASE);
        }
    }

    /** A copy is sent a row's last event, and must never be sent an older one after it. */
    private void decideForCopy(RowEvents row) {
        Delivery last = row.last();
        if (last.event.isCounted()) {
            decideForCounted(last);
        } else if (!waitingKeys.isEmpty() && waitingKeys.contains(last.key())) {
            leaveAsItIs(row);
        } else if (row.isCovered(parked)) {
            row.events.forEach(delivery -> park(delivery, State.COVERED, null, null));
        } else if (last.answer != null) {
            markFromNewestToOldest(row);
            if (!last.wentThrough()) {
                stoppedKeys.add(last.key());
                change(last, Action.HOLD_EARLIER);
            }
        } else if (row.isBehindOtherRow(parked) || stoppedKeys.contains(last.key())) {
            stoppedKeys.add(last.key());
            row.events.forEach(this::markOrHold);
            change(last, Action.HOLD_COVERED, Action.RELEASE);
        } else {
            leaveAsItIs(row);
        }
    }

    /** With no key, no event stands for another. One that has no answer is sent again. */
    private void decideForCounted(Delivery delivery) {
        if (delivery.answer == null) {
            return;
        }
        markByAnswer(delivery, delivery.answer);
        if (!delivery.wentThrough()) {
            change(delivery, Action.CANCEL_REFUSED);
        } else if (!parked.of(delivery.event).isEmpty()) {
            change(delivery, Action.RELEASE);
        }
    }

    /** The last event may have arrived with no answer. A smaller claim must not send an older one. */
    private void leaveAsItIs(RowEvents row) {
        waitingKeys.add(row.last().key());
        if (row.events.size() > 1 || !parked.of(row.last().event).isEmpty()) {
            change(row.last(), Action.COVER);
        }
    }

    /** An event that the copy took stands for all earlier events of its row, parked ones too. */
    private void markFromNewestToOldest(RowEvents row) {
        boolean hasParked = !parked.of(row.last().event).isEmpty();
        boolean newerArrived = false;
        for (int index = row.events.size() - 1; index >= 0; index--) {
            Delivery delivery = row.events.get(index);
            if (newerArrived) {
                marks.add(new Mark.Processed(delivery.event));
            } else {
                markOrHold(delivery);
                newerArrived = delivery.wentThrough();
                if (newerArrived && hasParked) {
                    change(delivery, Action.SUPERSEDE);
                }
            }
            // How many are released depends on how many went through, so each of them counts.
            if (newerArrived && hasParked) {
                change(delivery, Action.RELEASE);
            }
        }
    }

    private void markOrHold(Delivery delivery) {
        if (delivery.answer == null) {
            park(delivery, State.BEHIND_KEY, null, null);
        } else {
            markByAnswer(delivery, delivery.answer);
        }
    }

    private void markByAnswer(Delivery delivery, Answer answer) {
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
            Duration delay = Durations.max(secondTry, failure.retryAfter());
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
        // The row that it needs may be in the same claim, so its first wait is free and short.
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

    private void park(Delivery delivery, State state, @Nullable Failure failure, @Nullable Duration delay) {
        marks.add(new Mark.Parked(delivery.event, state, delivery.event.attempts(), failure, delivery.route, delay));
    }

    private void change(Delivery delivery, Action... actions) {
        for (Action action : actions) {
            marks.keyChanges()
                    .computeIfAbsent(action, first -> new ArrayList<>())
                    .add(delivery.event);
        }
    }
}
