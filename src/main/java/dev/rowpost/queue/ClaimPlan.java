package dev.rowpost.queue;

import java.util.List;
import java.util.Set;

/**
 * How much a claim takes.
 *
 * @param laneOrder the lanes to try, in this order
 * @param maxLanes how many of them to lock
 * @param maxEvents in all lanes together
 * @param maxEventsPerLane at most {@link #LANE_DEPTH}
 * @param maxBytes after which no further event is read
 * @param maxEventBytes past which an event is read without its images
 * @param sample whether to take one event of each of several keys, spread over the tables, instead of the oldest
 * @param failingCaptures the tables that get only a small share of a sample
 */
public record ClaimPlan(
        List<Short> laneOrder,
        int maxLanes,
        int maxEvents,
        int maxEventsPerLane,
        long maxBytes,
        long maxEventBytes,
        boolean sample,
        Set<Integer> failingCaptures) {
    /** No claim reads further into a lane, so this bounds what a crashed one may have delivered. */
    public static final int LANE_DEPTH = 10_000;

    /** Whether it leaves some lanes to other claims. */
    public boolean leavesLanes() {
        return maxLanes < laneOrder.size();
    }
}
