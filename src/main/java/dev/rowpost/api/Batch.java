package dev.rowpost.api;

import java.time.Duration;
import java.util.List;

/** Events for one call of {@link Sink#deliver}, and the place for its answers. Any thread may use it during the call. */
public interface Batch {
    /** At least one event, by rising {@link Event#seq()}. */
    List<Event> events();

    /** Answers for the event at this position. One that gets no answer stays pending and spends no attempt. */
    void answer(int index, Outcome outcome);

    /** Gives every event the same answer. */
    default void answerAll(Outcome outcome) {
        for (int i = 0; i < events().size(); i++) {
            answer(i, outcome);
        }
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
}
