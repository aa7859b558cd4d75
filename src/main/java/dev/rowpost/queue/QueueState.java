package dev.rowpost.queue;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a queue has to do, as a poll finds it without taking a lock.
 *
 * @param paused whether an operator has stopped delivery
 * @param pending whether any event may be pending or due, claimed or not
 * @param undecided whether an event waits for an answer, or for the try that shows whose fault its failure was;
 *     false after a poll of several queues, which doesn't look
 * @param backfilling whether a backfill is running
 * @param outage whether some worker has noted an outage
 * @param unbuilt whether a view has documents to build
 * @param repairing whether a repair is running, or a check has a step due
 * @param timerDue whether a scheduled event is due
 * @param dueIn how long until the first parked or scheduled event is due, or null if that is over two seconds away
 * @param anySealed whether a segment is sealed; false after a poll of several queues, which doesn't look
 */
public record QueueState(
        boolean paused,
        boolean pending,
        boolean undecided,
        boolean backfilling,
        boolean outage,
        boolean unbuilt,
        boolean repairing,
        boolean timerDue,
        @Nullable Duration dueIn,
        boolean anySealed) {
    /** Before the first poll. */
    public static final QueueState IDLE =
            new QueueState(false, false, false, false, false, false, false, false, null, false);

    /** Whether nothing is left for a worker until something changes. */
    public boolean isIdle() {
        return paused || !(pending || backfilling || unbuilt || repairing || timerDue);
    }
}
