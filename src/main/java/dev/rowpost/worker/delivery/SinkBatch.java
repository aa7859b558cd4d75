package dev.rowpost.worker.delivery;

import dev.rowpost.api.Batch;
import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Ending;
import dev.rowpost.api.Event;
import dev.rowpost.api.Failure;
import dev.rowpost.api.FailureException;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkTransaction;
import dev.rowpost.api.SourceQuery;
import dev.rowpost.queue.Claim;
import dev.rowpost.queue.ClaimLostException;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.worker.flow.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The {@link Batch} that a sink gets in one call. It passes the sink's answers on to {@link Answers}. */
final class SinkBatch implements Batch {
    private final List<Delivery> deliveries;
    private final Messages messages;
    private final List<Event> events;
    private final Answers answers;
    private final Claim claim;
    private final Deadline deadline;
    private boolean closed;

    SinkBatch(List<Delivery> deliveries, Messages messages, Answers answers, Claim claim, Deadline deadline) {
        this.deliveries = deliveries;
        this.messages = messages;
        events = deliveries.stream().map(messages::of).toList();
        this.answers = answers;
        this.claim = claim;
        this.deadline = deadline;
    }

    /**
     * Calls the sink, and waits for the requests that it has started. Returns what the sink threw, or null if it threw
     * nothing or reported an outage.
     */
    @Nullable
    Throwable giveTo(Sink sink) {
        try {
            sink.deliver(this);
        } catch (ClaimLostException | SinkTransaction.RestartException e) {
            throw e;
        } catch (Throwable e) {
            if (e instanceof ConfigurationException || Failure.of(e).kind() == Failure.Kind.OUTAGE) {
                answers.addOutage(ErrorLog.asOutage(e));
            } else if (claim.isLost()) {
                throw new ClaimLostException(e);
            } else {
                return e;
            }
        } finally {
            ifOpen(() -> closed = true);
            answers.awaitRequests(deadline.isStopping());
        }
        return null;
    }

    /** An answer that a sink's thread gives after the call has returned is dropped. */
    private synchronized void ifOpen(Runnable answer) {
        if (!closed) {
            answer.run();
        }
    }

    @Override
    public List<Event> events() {
        return events;
    }

    @Override
    public long keyHash(int index) {
        return deliveries.get(index).key();
    }

    @Override
    public void answer(int index, Outcome outcome) {
        ifOpen(() -> answers.add(deliveries.get(index), Objects.requireNonNull(outcome)));
    }

    @Override
    public void fail(int index, Failure failure) {
        fail(index, new FailureException(failure));
    }

    @Override
    public void fail(int index, Throwable error) {
        ifOpen(() -> answers.add(deliveries.get(index), error));
    }

    @Override
    public void answerLater(int index, Supplier<CompletableFuture<Optional<Outcome>>> request, Duration limit) {
        answers.addRequest(deliveries.get(index), request, limit);
    }

    @Override
    public void putOff(int index, Duration delay) {
        ifOpen(() -> deliveries.get(index).answer = new Answer.PutOff(delay, null));
    }

    @Override
    public void putOff(int index, Failure why) {
        ifOpen(() -> deliveries.get(index).answer = new Answer.PutOff(why.retryAfter(), why));
    }

    @Override
    public Duration timeLeft() {
        return deadline.timeLeft();
    }

    @Override
    public boolean shouldWrapUp() {
        return deadline.shouldWrapUp() || answers.indicateOutage();
    }

    // Only some sinks call the methods below. Batch explains them.

    @Override
    public List<Long> fences() {
        return claim.fences();
    }

    @Override
    public void confirmClaim() {
        claim.confirm();
    }

    @Override
    public boolean isFollowedBy(int index, long seq) {
        return claim.isFollowedBy(deliveries.get(index).event, seq);
    }

    @Override
    public void forEachReplaced(List<Integer> positions, Consumer<List<Event>> action) {
        List<ClaimedEvent> last = new ArrayList<>();
        List<ClaimedEvent> earlier = new ArrayList<>();
        for (int position : positions) {
            Delivery delivery = deliveries.get(position);
            if (delivery.row != null) {
                last.add(delivery.event);
                delivery.row.events.stream()
                        .takeWhile(one -> !one.equals(delivery))
                        .forEach(one -> earlier.add(one.event));
            }
        }
        Consumer<List<ClaimedEvent>> give = some -> action.accept(some.stream()
                .filter(event -> event.raw() != null)
                .map(messages.decoder())
                .toList());
        give.accept(earlier);
        claim.readParkedBefore(last, earlier, give);
    }

    @Override
    public <T> T askSource(SourceQuery<T> query) {
        return claim.ask(query);
    }

    @Override
    public <T> T lendSource(SourceQuery<T> work) {
        return claim.lend(work);
    }

    @Override
    public void afterClaim(Consumer<Ending> action) {
        claim.afterEnd(action);
    }
}
