package dev.rowpost.queue;

/**
 * What a queue has to do, as a poll finds it without taking a lock.
 *
 * @param paused whether an operator has stopped delivery
 * @param pending whether any event may be pending or due, claimed or not
 * @param undecided whether an event waits for an answer, or for the try that shows whose fault its failure was
 * @param backfilling whether a backfill is running
 * @param outage whether some worker has noted an outage
 * @param unbuilt whether a view has documents to build
 * @param repairing whether a repair is running, or a check has a step due
 * @param timerDue whether a scheduled event is due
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
        boolean anySealed) {
    /** Before the first poll. */
    public static final QueueState IDLE = new QueueState(false, false, false, false, false, false, false, false, false);

    /** Whether nothing is left for a worker until something changes. */
    public boolean isIdle() {
        return paused || !(pending || backfilling || unbuilt || repairing || timerDue);
    }
}
