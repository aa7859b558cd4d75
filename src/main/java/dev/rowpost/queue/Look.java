package dev.rowpost.queue;

/**
 * What a queue has to do, as seen without a lock.
 *
 * @param paused whether an operator has stopped delivery
 * @param pending whether any event may be pending, claimed or not
 * @param due whether a retry is due
 * @param backfilling whether a backfill is running
 * @param outage whether some worker has noted an outage
 */
public record Look(boolean paused, boolean pending, boolean due, boolean backfilling, boolean outage) {
    /** Whether nothing is left for a worker until something changes. */
    public boolean isIdle() {
        return paused || !(pending || due || backfilling);
    }
}
