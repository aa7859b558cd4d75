package dev.rowpost.queue;

import java.util.List;
import java.util.Set;

/**
 * What a claim takes.
 *
 * @param laneOrder the lanes to try, in this order
 * @param maxLanes how many of them to lock
 * @param maxEvents in all lanes together
 * @param maxEventsPerLane at most {@link #LANE_DEPTH}, except in a cut
 * @param dueFirst how many of a lane's parked events that are due go before its pending ones. The rest go after them.
 * @param maxBytes after which no further event is read
 * @param failingCaptures the tables that get only a small share of a sample
 */
public record ClaimPlan(
        Kind kind,
        List<Short> laneOrder,
        int maxLanes,
        int maxEvents,
        int maxEventsPerLane,
        int dueFirst,
        long maxBytes,
        Set<Integer> failingCaptures) {
    /** No claim reads further into a lane, so this bounds what a crashed one may have delivered. */
    public static final int LANE_DEPTH = 10_000;

    /** An event is in memory once as it was read, and a sink may need as much again. A larger one is left unread. */
    public static final long MAX_EVENT_BYTES =
            Math.min(512L << 20, Runtime.getRuntime().maxMemory() / 3);

    /** Which events a claim takes. */
    public enum Kind {
        OLDEST,
        /** The first event of each of several keys, spread over the tables. */
        SAMPLE,
        /** Only those whose lease has ended, to mark their late answers. */
        ANSWERED,
        /** A batch of a {@link Cut}, or of the parked events that go with it. */
        CUT,
        /** The one that has killed each worker that took it. It is left unread. */
        FATAL
    }

    /** For one batch of a claim that has all lanes. */
    public static ClaimPlan batchOfCut(int maxEvents, long maxBytes) {
        return new ClaimPlan(Kind.CUT, List.of(), 0, maxEvents, maxEvents, 0, maxBytes, Set.of());
    }

    /** Whether it leaves some lanes to other claims. */
    public boolean leavesLanes() {
        return maxLanes < laneOrder.size();
    }

    long maxEventBytes() {
        return kind == Kind.FATAL ? 0 : MAX_EVENT_BYTES;
    }
}
