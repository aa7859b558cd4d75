package dev.rowpost.worker.delivery;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Event;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.queue.Claim;
import dev.rowpost.queue.ClaimLostException;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.worker.flow.Deadline;
import dev.rowpost.worker.flow.SinkHealth;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes one claim's calls to the sink. Once an event hasn't gone through, it sends no other of that key. */
public final class SinkCaller {
    private final Sink sink;
    private final Claim claim;
    private final Deadline deadline;
    private final Outcomes outcomes;
    private final Function<ClaimedEvent, Event> decoder;
    private final Set<Long> stoppedKeys = new HashSet<>();
    private @Nullable SinkUnavailableException outage;
    private boolean works;
    private int failures;
    private int firstFailures;

    public SinkCaller(
            Sink sink, Claim claim, Deadline deadline, Outcomes outcomes, Function<ClaimedEvent, Event> decoder) {
        this.sink = sink;
        this.claim = claim;
        this.deadline = deadline;
        this.outcomes = outcomes;
        this.decoder = decoder;
    }

    /** The outcome of an event for which a sink or a handler threw. */
    public static Outcome outcomeOf(Throwable error) {
        return error instanceof EventRejectedException
                ? Outcome.rejected(Objects.requireNonNullElse(error.getMessage(), "rejected"))
                : Outcome.retry(error.toString());
    }

    public SinkHealth health() {
        return new SinkHealth(outage, works, failures, firstFailures);
    }

    /** Lets the event's key be tried again. */
    void resumeKey(ClaimedEvent event) {
        stoppedKeys.remove(event.keyHash());
    }

    /**
     * Sends these events, by rising id, as far as the time and the sink allow. If the sink throws, the unanswered events
     * are halved until the one at fault is alone.
     */
    void send(List<ClaimedEvent> wanted) {
        List<ClaimedEvent> events = stoppedKeys.isEmpty()
                ? wanted
                : wanted.stream()
                        .filter(event -> !stoppedKeys.contains(event.keyHash()))
                        .toList();
        if (events.isEmpty() || mustStop()) {
            return;
        }
        Throwable error = call(events);
        if (error != null && events.size() == 1 && !outcomes.has(events.get(0))) {
            outcomes.put(events.get(0), outcomeOf(error));
        }
        List<ClaimedEvent> unanswered = new ArrayList<>();
        for (ClaimedEvent event : events) {
            Outcome outcome = outcomes.of(event);
            if (outcome == null) {
                unanswered.add(event);
            } else {
                count(event, outcome);
            }
        }
        if (error == null) {
            unanswered.forEach(event -> stoppedKeys.add(event.keyHash()));
        } else {
            send(unanswered.subList(0, unanswered.size() / 2));
            send(unanswered.subList(unanswered.size() / 2, unanswered.size()));
        }
    }

    /** A claim that has had no answer yet goes on until its deadline, so that it marks at least one event. */
    private boolean mustStop() {
        return outage != null || deadline.hasPassed() || ((works || failures > 0) && deadline.shouldWrapUp());
    }

    private void count(ClaimedEvent event, Outcome outcome) {
        if (outcome.kind() != Outcome.Kind.DELIVERED) {
            stoppedKeys.add(event.keyHash());
        }
        if (outcome.kind() == Outcome.Kind.RETRY) {
            failures++;
            firstFailures += event.attempts() <= 0 ? 1 : 0;
        } else {
            works = true;
        }
    }

    /** Returns what the sink threw, unless that is an outage. */
    private @Nullable Throwable call(List<ClaimedEvent> events) {
        SinkBatch batch = new SinkBatch(events, events.stream().map(decoder).toList(), outcomes, claim, deadline);
        try {
            sink.deliver(batch);
        } catch (SinkUnavailableException e) {
            outage = e;
        } catch (ConfigurationException e) {
            outage = new SinkUnavailableException(String.valueOf(e.getMessage()), e);
        } catch (ClaimLostException e) {
            throw e;
        } catch (Throwable e) {
            if (claim.isLost()) {
                throw new ClaimLostException(e);
            }
            return e;
        } finally {
            batch.close();
        }
        return null;
    }
}
