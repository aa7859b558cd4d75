package dev.rowpost.worker.flow;

import dev.rowpost.queue.ClaimPlan;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Decides when to make a joint claim, which takes all lanes and all events that wait for another row. Together with the
 * pending events they lead to a state that the source had, so a copy with the same constraints can take them at once.
 */
public final class JointClaims {
    private static final int MAX_EVENTS = 50_000;
    private static final int MIN_EVENTS = 1000;
    private static final int BYTES_PER_EVENT = 256;
    private static final Duration INTERVAL_WHILE_BUSY = Duration.ofSeconds(1);
    private static final int PAUSE_FACTOR = 4;

    private final Clock clock;
    private final long maxBytes;
    private int maxEvents = MAX_EVENTS;
    private boolean wanted;
    private boolean running;
    private boolean delivered;
    /** Which part to take, if the events are too many for one claim. */
    private int turn;

    private int partsTried;
    private Instant began = Instant.MIN;
    private Instant notBefore = Instant.MIN;

    public JointClaims(Clock clock, MemoryBudget memory) {
        this.clock = clock;
        maxBytes = memory.bytesPerClaim();
    }

    /** An event has begun to wait, or may no longer have to. */
    public synchronized void request() {
        wanted = true;
        partsTried = 0;
    }

    public synchronized boolean isWanted() {
        return wanted || running;
    }

    /** Whether this thread is to make one now. Then it calls {@link #end}, whatever happens. */
    public synchronized boolean tryBegin(boolean othersPending) {
        if (!wanted
                || running
                || clock.instant().isBefore(notBefore)
                || (othersPending && !Durations.hasPassed(INTERVAL_WHILE_BUSY, began, clock))) {
            return false;
        }
        running = true;
        delivered = false;
        began = clock.instant();
        return true;
    }

    public synchronized int turn() {
        return turn;
    }

    /** A claim has outlasted its timeout, and one of the same size would too. */
    public synchronized void recordOverdue() {
        maxEvents = Math.max(MIN_EVENTS, maxEvents / 2);
    }

    public synchronized ClaimPlan plan(int laneCount) {
        List<Short> lanes =
                IntStream.range(0, laneCount).mapToObj(lane -> (short) lane).toList();
        return new ClaimPlan(
                lanes,
                laneCount,
                (int) Math.min(maxEvents, maxBytes / BYTES_PER_EVENT),
                ClaimPlan.LANE_DEPTH,
                maxBytes,
                ClaimPlanner.MAX_EVENT_BYTES,
                false,
                Set.of());
    }

    /** Takes a claim's result. Claims go on until each part has been tried in vain. */
    public synchronized void record(int parts, boolean anyDelivered) {
        delivered = anyDelivered;
        if (anyDelivered) {
            partsTried = 0;
            wanted = parts > 1;
            maxEvents = wanted ? maxEvents : MAX_EVENTS;
        } else {
            turn = (turn + 1) % parts;
            wanted = ++partsTried < parts;
        }
    }

    /** Claims that get nowhere take at most a fifth of the time, so that other keys go on. */
    public synchronized void end() {
        running = false;
        notBefore = delivered
                ? Instant.MIN
                : clock.instant().plus(Durations.since(began, clock).multipliedBy(PAUSE_FACTOR));
    }
}
