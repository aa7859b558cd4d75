package dev.rowpost.worker.flow;

import dev.rowpost.queue.ClaimPlan;
import dev.rowpost.queue.Cut;
import java.time.Duration;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Decides how large the cuts of a backlog are, and what follows a claim of whole transactions that was rolled back. */
public final class CutPlanner {
    private static final int FIRST_EVENTS = 1000;
    private static final int BATCHES_IN_FIRST_CUT = 10;
    private static final int MAX_EVENTS = 1_000_000;
    private static final Duration CUT_TIME = Duration.ofSeconds(1);
    private static final int WORK_PER_SEARCH_TIME = 4;

    /** How far to look for a row that a deferred foreign key needs. */
    private static final int EVENTS_TO_ADD = 250_000;

    private static final int GROWTH = 4;

    /** A batch takes several round trips, however small it is. If those alone are slow, fewer events only slow the cut down. */
    private static final int MIN_BATCH = 100;

    private final int batchSize;
    private final BatchSize size;
    private long searchMillis;
    private int fewestEvents;
    private Cut.@Nullable Closed tooSmall;
    private OptionalLong lastWaiting = OptionalLong.empty();
    private long mostEvents;
    private OptionalLong lastFailure = OptionalLong.empty();
    private boolean trialWanted;
    private int batchLimit;

    public CutPlanner(int batchSize) {
        this.batchSize = batchSize;
        batchLimit = batchSize;
        size = new BatchSize(1, Math.min(FIRST_EVENTS, BATCHES_IN_FIRST_CUT * batchSize), MAX_EVENTS, CUT_TIME);
    }

    /** About a second's work. It is more while each claim has to step over the events of a large transaction that it leaves out. */
    public synchronized int events() {
        long times = Math.max(1, WORK_PER_SEARCH_TIME * searchMillis / CUT_TIME.toMillis());
        return (int) Math.min(Integer.MAX_VALUE, Math.max(fewestEvents, size.get() * times));
    }

    /**
     * Takes how long a committed claim searched for its first event, and how long its events took.
     *
     * @param hasFixedCost whether a batch may be slow however small it is. The next cut then fills its batches.
     */
    public synchronized void recordCut(Cut.Closed cut, Duration search, Duration took, boolean hasFixedCost) {
        fewestEvents = hasFixedCost ? batchSize : 0;
        searchMillis = search.toMillis();
        size.record(cut.events(), took);
    }

    /** Takes the first event that waits for a row. Returns whether to roll back for a larger cut. */
    public synchronized boolean shouldGrow(Cut.Closed cut, long waiting) {
        if (!lastWaiting.equals(OptionalLong.of(waiting))) {
            lastWaiting = OptionalLong.of(waiting);
            mostEvents = cut.events() + EVENTS_TO_ADD;
        }
        if (cut.isLast() || cut.events() >= mostEvents) {
            return false;
        }
        tooSmall = cut;
        return true;
    }

    /** How many events this cut must have, if it was rolled back as too small. It grows in steps, since the row is usually near. */
    public synchronized OptionalLong largerSize(Cut cut) {
        return tooSmall != null && tooSmall.equals(cut)
                ? OptionalLong.of(Math.min(mostEvents, GROWTH * tooSmall.events()))
                : OptionalLong.empty();
    }

    /** A claim has been rolled back after marking this many events. If the last one got about as far, the cause may last. */
    public synchronized void recordFailure(long marked) {
        trialWanted = lastFailure.isPresent() && Math.abs(marked - lastFailure.getAsLong()) < batchSize;
        lastFailure = OptionalLong.of(marked);
    }

    /**
     * Whether the next claim is a trial, which writes no history and is rolled back in any case. History isn't vacuumed, so
     * claims that fail late again and again would fill the source's disk.
     */
    public synchronized boolean wantsTrial() {
        return trialWanted;
    }

    /**
     * A claim has lost its connection or its lanes after its time was up. A batch's size follows only the sink's speed, so the
     * source may be too slow to read and mark one. Without a limit, each claim would grow its batches to that size again.
     */
    public synchronized void recordOverdueClaim() {
        batchLimit = Math.max(MIN_BATCH, batchLimit / 2);
    }

    /** Takes the batch that fits the sink's speed. The result is never tiny, and is smaller after overdue claims. */
    public synchronized ClaimPlan limit(ClaimPlan batch) {
        int fewest = Math.min(MIN_BATCH, (batchSize + 1) / 2);
        return ClaimPlan.batchOfCut(Math.max(fewest, Math.min(batch.maxEvents(), batchLimit)), batch.maxBytes());
    }

    /** A claim has committed, so the source has marked all its batches in time. */
    public synchronized void recordCommit() {
        batchLimit = (int) Math.min(batchSize, 2L * batchLimit);
        recordSuccess();
    }

    /** The sink has taken a whole cut. */
    public synchronized void recordSuccess() {
        lastFailure = OptionalLong.empty();
        trialWanted = false;
    }
}
