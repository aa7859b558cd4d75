package dev.rowpost.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Event;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Failure;
import dev.rowpost.api.FailureException;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.api.SourceQuery;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Hands events to a sink without a worker, and keeps its answers. With no evidence at hand, a failure's kind decides. */
public final class ScriptedBatch implements Batch {
    /** In {@link #kinds()}, for an event that stays pending. */
    public static final String UNANSWERED = "UNANSWERED";

    private final List<Event> events;
    private final Map<Integer, Outcome> answers = new ConcurrentHashMap<>();
    private final Map<Integer, Failure> failures = new ConcurrentHashMap<>();
    private long deadline = System.nanoTime() + Duration.ofMinutes(1).toNanos();
    private @Nullable Duration fixedTimeLeft;
    private final List<CompletableFuture<?>> requests = new ArrayList<>();
    private final List<SinkUnavailableException> outages = new CopyOnWriteArrayList<>();
    private Set<Long> laterEvents = Set.of();
    private volatile boolean wrapUp;

    private Runnable confirmation = () -> {};

    public ScriptedBatch(List<Event> events) {
        this.events = events;
    }

    public static ScriptedBatch of(Event... events) {
        return new ScriptedBatch(List.of(events));
    }

    public ScriptedBatch within(Duration time) {
        deadline = System.nanoTime() + time.toNanos();
        return this;
    }

    /** Stops the batch's clock, so that a request gets all of this time however late a busy machine starts it. */
    public ScriptedBatch alwaysLeft(Duration time) {
        fixedTimeLeft = time;
        return this;
    }

    /** Names the events that the queue holds behind these. */
    public ScriptedBatch followedBy(Long... seqs) {
        laterEvents = Set.of(seqs);
        return this;
    }

    /** Runs this step whenever the sink confirms its claim. */
    public ScriptedBatch onConfirm(Runnable step) {
        confirmation = step;
        return this;
    }

    public void wrapUp() {
        wrapUp = true;
    }

    public ScriptedBatch sendTo(Sink sink) throws Exception {
        try (Sink.Reservation unused = sink.beforeClaim(new EmptySource())) {
            sink.deliver(this);
        } catch (EventRejectedException | SinkUnavailableException e) {
            throw e;
        } catch (FailureException e) {
            IntStream.range(0, events.size()).forEach(index -> fail(index, e));
        }
        requests.forEach(CompletableFuture::join);
        Optional<SinkUnavailableException> outage =
                outages.stream().max(Comparator.comparing(SinkUnavailableException::retryAfter));
        if (outage.isPresent()) {
            throw outage.get();
        }
        return this;
    }

    public void assertDelivered() {
        assertThat(answers.values()).hasSameSizeAs(events).containsOnly(Outcome.DELIVERED);
    }

    /** The name of each answer's kind. */
    public List<String> kinds() {
        return IntStream.range(0, events.size())
                .mapToObj(i -> answers.containsKey(i) ? answers.get(i).kind().name() : UNANSWERED)
                .toList();
    }

    public Failure failure(int index) {
        return failures.get(index);
    }

    public String message(int index) {
        return answers.get(index).message();
    }

    @Override
    public List<Event> events() {
        return events;
    }

    @Override
    public long keyHash(int index) {
        return Objects.hash(events.get(index).table(), events.get(index).keyJson());
    }

    @Override
    public void answer(int index, Outcome outcome) {
        answers.put(index, outcome);
    }

    @Override
    public void fail(int index, Throwable error) {
        if (error instanceof SinkUnavailableException outage) {
            outages.add(outage);
        } else if (error instanceof FailureException known) {
            fail(index, known.failure());
        } else {
            answer(index, Outcome.rejected(error.getMessage()));
        }
    }

    @Override
    public void fail(int index, Failure failure) {
        failures.put(index, failure);
        switch (failure.kind()) {
            case OUTAGE, PROBABLY_OUTAGE -> outages.add(new SinkUnavailableException(failure));
            case RETRY -> answer(index, Outcome.retry(failure.message()));
            case AWAITS_ROW -> answer(index, Outcome.awaitsRow(failure.message()));
            case REJECTED, PROBABLY_REJECTED -> answer(index, Outcome.rejected(failure.message()));
        }
    }

    @Override
    public void answerLater(int index, Supplier<CompletableFuture<Optional<Outcome>>> request, Duration limit) {
        requests.add(request.get()
                .thenAccept(outcome -> outcome.ifPresent(given -> answer(index, given)))
                .exceptionally(error -> {
                    fail(index, error.getCause());
                    return null;
                }));
    }

    @Override
    public void putOff(int index, Duration delay) {
        answer(index, Outcome.retry("put off"));
    }

    @Override
    public void putOff(int index, Failure why) {
        answer(index, Outcome.retry("put off: " + why.summary()));
    }

    @Override
    public Duration timeLeft() {
        return fixedTimeLeft != null
                ? fixedTimeLeft
                : Duration.ofNanos(Math.max(1_000_000, deadline - System.nanoTime()));
    }

    @Override
    public boolean shouldWrapUp() {
        return wrapUp || timeLeft().toMillis() <= 1;
    }

    @Override
    public List<Long> fences() {
        return List.of(1L);
    }

    @Override
    public void confirmClaim() {
        confirmation.run();
    }

    @Override
    public <T> T askSource(SourceQuery<T> query) {
        return new EmptySource().transact(query);
    }

    @Override
    public boolean isFollowedBy(int index, long seq) {
        return laterEvents.contains(seq);
    }
}
