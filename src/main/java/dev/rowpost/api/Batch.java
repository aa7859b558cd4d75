package dev.rowpost.api;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Events for one call of {@link Sink#deliver}, and the place for its answers. Any thread may use it during the call.
 *
 * <p>The worker implements every method. The defaults are for a batch with no source behind it, as in a sink's unit test.
 */
public interface Batch {
    /** At least one event, by rising {@link Event#seq()}. */
    List<Event> events();

    /** Equal for the events of one key. */
    default long keyHash(int index) {
        return Objects.hash(events().get(index).source(), events().get(index).keyJson());
    }

    /** Answers for the event at this position. One that gets no answer stays pending and spends no attempt. */
    void answer(int index, Outcome outcome);

    /** Gives every event the same answer. */
    default void answerAll(Outcome outcome) {
        for (int i = 0; i < events().size(); i++) {
            answer(i, outcome);
        }
    }

    /** Answers that the event at this position didn't go through, and why. */
    default void fail(int index, Failure failure) {
        answer(
                index,
                switch (failure.kind()) {
                    case REJECTED, PROBABLY_REJECTED -> Outcome.rejected(failure.message());
                    case AWAITS_ROW -> Outcome.awaitsRow(failure.message());
                    case RETRY, PROBABLY_OUTAGE -> Outcome.retry(failure.message());
                    case OUTAGE -> throw new SinkUnavailableException(failure);
                });
    }

    /** Answers with {@link Failure#of(Throwable)}. The worker logs the stack trace of an unexpected exception. */
    default void fail(int index, Throwable error) {
        fail(index, Failure.of(error));
    }

    /**
     * Starts a request for the event at this position. The worker waits for it after the call returns. If it takes much
     * longer than others, the claim ends without it, and only this event's key waits.
     *
     * @param request is called at once, and must not block. Its result completes within the limit: with an outcome, with
     *     none to leave the event pending, or with an exception as for {@link #fail(int, Throwable)}
     */
    default void answerLater(int index, Supplier<CompletableFuture<Optional<Outcome>>> request, Duration limit) {
        try {
            request.get().join().ifPresent(outcome -> answer(index, outcome));
        } catch (CompletionException e) {
            fail(index, Objects.requireNonNullElse(e.getCause(), e));
        }
    }

    /** Parks the event at this position for a while, unsent and with no attempt spent, so that other keys can pass it. */
    default void putOff(int index, Duration delay) {}

    /** Puts the event off for the failure's {@code retryAfter}. If that has a fix, {@code rowpost.problems} shows it. */
    default void putOff(int index, Failure why) {
        putOff(index, why.retryAfter());
    }

    /** The time until the deadline, by which the call must have returned. It is at least a millisecond. */
    Duration timeLeft();

    /** Whether to finish what is in flight and start nothing more. Attempt at least one event regardless. */
    boolean shouldWrapUp();

    /** Names the locks under which these events were claimed, sorted, for a sink that fences out stale workers. */
    List<Long> fences();

    /**
     * Asks the source whether this worker still holds the events. A fencing sink calls it last before it commits.
     *
     * @throws RuntimeException if it doesn't: undo the writes, and let the exception through
     */
    void confirmClaim();

    /**
     * Asks the source whether {@code seq} is a later event of the key at this position, and isn't marked yet. A sink
     * that finds such a version in its destination knows that an attempt before a crash got further than this one.
     */
    default boolean isFollowedBy(int index, long seq) {
        return false;
    }

    /**
     * A copy sink is sent only a row's last event, and the row's earlier ones are marked with it. This gives those earlier
     * events to a sink that also keeps every change. They come in parts that fit in memory, and may come again with a later batch.
     *
     * @param positions of the events whose earlier ones are wanted
     */
    default void forEachReplaced(List<Integer> positions, Consumer<List<Event>> action) {}

    /**
     * Runs a small query in the claim's transaction, under the worker's planner settings.
     *
     * @throws RuntimeException if the query throws an {@code SQLException}, which ends the claim: let it through
     */
    default <T> T askSource(SourceQuery<T> query) {
        throw new UnsupportedOperationException("this batch has no source");
    }

    /**
     * As {@link #askSource}, for an application's statements. They get the database's usual settings, and their writes
     * commit durably with the claim's marks.
     */
    default <T> T lendSource(SourceQuery<T> work) {
        return askSource(work);
    }

    /** Runs the action on the claim's thread, once the claim has ended in any way. It must not throw. */
    default void afterClaim(Consumer<Ending> action) {
        throw new UnsupportedOperationException("this batch has no claim");
    }
}
