package dev.rowpost.worker.flow;

import dev.rowpost.queue.Claim;
import dev.rowpost.queue.ClaimPlan;
import dev.rowpost.queue.Marks;
import dev.rowpost.queue.State;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Follows the events that wait for another row, such as a child for its parent, and decides when to make a joint claim.
 * That takes all lanes, and these events with the pending ones. Together they lead to a state that the source had, so a
 * copy with the same constraints can take them at once.
 */
public final class RowWaits {
    private static final int MIN_EVENTS = 1000;
    private static final int MAX_EVENTS = 50_000;
    private static final int BYTES_PER_EVENT = 256;
    private static final Duration INTERVAL_WHILE_BUSY = Duration.ofSeconds(1);
    private static final Duration FREE_AFTER_PROGRESS = Duration.ofSeconds(5);

    /** A backfill brings the missing rows in its own time, and its end starts a joint claim. */
    private static final Duration DELAY_DURING_BACKFILL = Duration.ofSeconds(30);

    private final Clock clock;
    private final long maxBytes;
    private final BatchSize size;
    private final DutyCycle duty;
    private boolean anyWaited;
    private boolean backfilling;
    private Instant lastProgress = Instant.MIN;
    private Instant began = Instant.MIN;
    private boolean running;
    private boolean progressed;

    /** If the events are too many for one joint claim, they are cut into parts, and this says which is next. */
    private int turn;

    private int parts = 1;
    private int partsToTry;

    public RowWaits(Clock clock, int maxEvents, long maxBytes, Duration claimTimeout) {
        this.clock = clock;
        this.maxBytes = maxBytes;
        int most = (int) Math.min(Math.min(MAX_EVENTS, maxEvents), maxBytes / BYTES_PER_EVENT);
        size = new BatchSize(MIN_EVENTS, most, most, claimTimeout.dividedBy(2));
        duty = new DutyCycle(clock);
    }

    /** Learns from any claim. */
    public synchronized void record(ClaimPlan plan, Marks marks) {
        if (plan.kind() != ClaimPlan.Kind.JOINT
                && marks.parked().stream().anyMatch(mark -> mark.state() == State.MISSING_ROW)) {
            anyWaited = true;
            partsToTry = parts + (running ? 1 : 0);
        }
        if (anyWaited && marks.processed().stream().anyMatch(event -> event.parked() != null)) {
            recordProgress();
        }
    }

    public synchronized void setBackfilling(boolean now) {
        if (anyWaited && backfilling && !now) {
            recordProgress();
        }
        backfilling = now;
    }

    /** Whether waiting for a row costs no attempt in this claim. */
    public synchronized boolean isWaitFree(ClaimPlan plan) {
        return plan.kind() == ClaimPlan.Kind.JOINT
                || backfilling
                || !Durations.hasPassed(FREE_AFTER_PROGRESS, lastProgress, clock);
    }

    public synchronized Duration leastDelay() {
        return backfilling ? DELAY_DURING_BACKFILL : Duration.ZERO;
    }

    public synchronized boolean wantsJointClaim() {
        return partsToTry > 0 || running;
    }

    /** Whether this thread is to make a joint claim now. Then it calls {@link #end}, whatever happens. */
    public synchronized boolean tryBegin(boolean othersPending) {
        if (partsToTry == 0
                || running
                || duty.isPaused()
                || (othersPending && !Durations.hasPassed(INTERVAL_WHILE_BUSY, began, clock))) {
            return false;
        }
        running = true;
        progressed = false;
        began = clock.instant();
        return true;
    }

    /** Has the claim wait for all lanes. If they stay locked, the plan has none. */
    public ClaimPlan plan(Claim claim, int laneCount) {
        int events = Math.min(size.get(), laneCount * ClaimPlan.LANE_DEPTH);
        // A fifth is left for the pending events, which may bring the rows that the others wait for.
        int found = claim.beginJoint(turn, events * 4 / 5, maxBytes * 4 / 5);
        synchronized (this) {
            partsToTry += found == 0 ? 1 : Math.max(0, found - parts); // Without the lanes, it tries no part.
            parts = found == 0 ? parts : found;
        }
        List<Short> lanes =
                IntStream.range(0, laneCount).mapToObj(lane -> (short) lane).toList();
        int depth = ClaimPlan.LANE_DEPTH;
        return new ClaimPlan(
                ClaimPlan.Kind.JOINT, lanes, found == 0 ? 0 : laneCount, events, depth, depth, maxBytes, Set.of());
    }

    /** Joint claims go on until each part has been tried in vain. Those take little of the time, so that other keys go on. */
    public synchronized void end(boolean committed) {
        running = false;
        size.record(size.get(), Durations.since(began, clock));
        if (!progressed) {
            duty.pauseAfter(began);
            turn = (turn + 1) % parts;
            partsToTry -= committed ? 1 : 0;
        }
    }

    /** Events that waited have got through, so others may. */
    private void recordProgress() {
        progressed = true;
        lastProgress = clock.instant();
        partsToTry = parts;
    }
}
