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
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes one claim's calls to the sink. Once an event hasn't gone through, it sends no other of that key. */
public final class SinkCaller {
    private final Sink sink;
    private final Claim claim;
    private final Deadline deadline;
    private final Answers answers;
    private final Function<ClaimedEvent, Event> decoder;
    private final Set<Long> stoppedKeys = new HashSet<>();

    public SinkCaller(
            Sink sink, Claim claim, Deadline deadline, Answers answers, Function<ClaimedEvent, Event> decoder) {
        this.sink = sink;
        this.claim = claim;
        this.deadline = deadline;
        this.answers = answers;
        this.decoder = decoder;
    }

    /** Lets the event's key be tried again. */
    void resumeKey(ClaimedEvent event) {
        stoppedKeys.remove(event.keyHash());
    }

    /** Sends these events, by rising id, as far as the time and the sink allow. */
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
        if (error != null && events.size() == 1 && !answers.has(events.get(0))) {
            answers.add(events.get(0), error);
        }
        List<ClaimedEvent> toSendAgain = new ArrayList<>();
        for (ClaimedEvent event : events) {
            if (error != null && !answers.has(event)) {
                toSendAgain.add(event);
            } else if (!answers.is(event, Outcome.Kind.DELIVERED)) {
                stoppedKeys.add(event.keyHash());
            }
        }
        if (error != null) {
            findEventAtFault(toSendAgain, error);
        }
    }

    /**
     * Halves the events until the one at fault is alone. If the sink is down, that would take two calls for each event.
     * So single events go first, until one gets through or enough have failed to show an outage.
     */
    private void findEventAtFault(List<ClaimedEvent> events, Throwable error) {
        int next = 0;
        while (!(error instanceof EventRejectedException) && !answers.lastWasDelivered() && next < events.size()) {
            send(List.of(events.get(next++)));
        }
        int middle = (next + events.size()) / 2;
        send(events.subList(next, middle));
        send(events.subList(middle, events.size()));
    }

    /** A claim that has had no answer yet goes on until its deadline, so that it marks at least one event. */
    private boolean mustStop() {
        return deadline.hasPassed() || answers.showOutage() || (answers.any() && deadline.shouldWrapUp());
    }

    /** Returns what the sink threw, unless that is an outage. */
    private @Nullable Throwable call(List<ClaimedEvent> events) {
        SinkBatch batch = new SinkBatch(events, events.stream().map(decoder).toList(), answers, claim, deadline);
        try {
            sink.deliver(batch);
        } catch (SinkUnavailableException e) {
            answers.addOutage(e);
        } catch (ConfigurationException e) {
            answers.addOutage(new SinkUnavailableException(String.valueOf(e.getMessage()), e));
        } catch (ClaimLostException e) {
            throw e;
        } catch (Throwable e) {
            if (claim.isLost()) {
                throw new ClaimLostException(e);
            }
            return e;
        } finally {
            batch.close();
            answers.awaitRequests(deadline.isStopping());
        }
        return null;
    }
}
