package dev.rowpost.worker;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.queue.Claim;
import dev.rowpost.queue.ClaimLostException;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes one claim's calls to the sink. Once an event hasn't gone through, it sends no other of that key. */
final class Sender {
    private final Sink sink;
    private final Claim claim;
    private final Deadline deadline;
    private final Set<Long> stoppedKeys = new HashSet<>();
    private @Nullable SinkUnavailableException outage;
    private boolean anyAnswer;

    Sender(Sink sink, Claim claim, Deadline deadline) {
        this.sink = sink;
        this.claim = claim;
        this.deadline = deadline;
    }

    static Outcome outcomeOf(Throwable error) {
        return error instanceof EventRejectedException
                ? Outcome.rejected(Objects.requireNonNullElse(error.getMessage(), "rejected"))
                : Outcome.retry(error.toString());
    }

    @Nullable
    SinkUnavailableException outage() {
        return outage;
    }

    /** Lets a key be tried again, with another of its events. */
    void resume(long hash) {
        stoppedKeys.remove(hash);
    }

    /** Sends these events, by rising id, as far as the time and the sink allow. A throw is halved down to its event. */
    void send(List<Item> wanted) {
        if (outage != null || deadline.hasPassed() || (anyAnswer && deadline.shouldWrapUp())) {
            return;
        }
        List<Item> items = stoppedKeys.isEmpty()
                ? wanted
                : wanted.stream()
                        .filter(item -> !stoppedKeys.contains(item.hash()))
                        .toList();
        if (items.isEmpty()) {
            return;
        }
        Throwable error = call(items);
        if (error != null && items.size() == 1 && !items.get(0).isAnswered()) {
            items.get(0).answer(outcomeOf(error));
        }
        for (Item item : items) {
            anyAnswer |= item.isAnswered();
            if (!item.isDelivered() && (error == null || item.isAnswered())) {
                stoppedKeys.add(item.hash());
            }
        }
        if (error != null) {
            List<Item> open = items.stream().filter(item -> !item.isAnswered()).toList();
            send(open.subList(0, open.size() / 2));
            send(open.subList(open.size() / 2, open.size()));
        }
    }

    private @Nullable Throwable call(List<Item> items) {
        SinkBatch batch = new SinkBatch(items, claim, deadline);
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
            batch.end();
        }
        return null;
    }
}
